package dev.gyre.protocol.message;

import java.util.List;

/**
 * Changes a user, through any broker. A verifier is in the form of RFC 5803, or empty for a user
 * that logs in by certificate only. No password travels.
 */
public sealed interface UserChange extends Order<UserChange.Reply> {
  String user();

  @Override
  default Class<Reply> replyType() {
    return Reply.class;
  }

  /**
   * The change is stored.
   *
   * @param unconfirmed the running brokers that have not said that it is in force there
   */
  record Reply(List<Integer> unconfirmed) implements Control {
    static Reply read(FieldReader in) {
      return new Reply(in.getList(FieldReader::getInt));
    }

    @Override
    public void write(FieldWriter out) {
      out.putList(unconfirmed, FieldWriter::putInt);
    }
  }

  /** Makes a user with no rights and no quotas, or gives one that exists another password. */
  record SetLogin(String user, String verifier, boolean isNew) implements UserChange {
    static SetLogin read(FieldReader in) {
      return new SetLogin(in.getString(), in.getString(), in.getBoolean());
    }

    @Override
    public void write(FieldWriter out) {
      out.putString(user).putString(verifier).putBoolean(isNew);
    }

    @Override
    public String toString() {
      return (isNew ? "created user " : "changed the password of user ") + user;
    }
  }

  /** Deletes a user, with its rights. */
  record Delete(String user) implements UserChange {
    @Override
    public void write(FieldWriter out) {
      out.putString(user);
    }

    @Override
    public String toString() {
      return "deleted user " + user;
    }
  }

  /** Grants or revokes all of the rights, or none. */
  record SetAcls(String user, List<Acl> acls, boolean granted) implements UserChange {
    static SetAcls read(FieldReader in) {
      return new SetAcls(in.getString(), in.getList(Acl::read), in.getBoolean());
    }

    @Override
    public void write(FieldWriter out) {
      out.putString(user).putList(acls, FieldWriter::put).putBoolean(granted);
    }

    @Override
    public String toString() {
      return (granted ? "granted %s to user %s" : "revoked %s from user %s").formatted(acls, user);
    }
  }

  /** Sets the rates of {@link UserInfo}. One of 0 stays as it is. */
  record SetQuotas(String user, long produceRate, long consumeRate) implements UserChange {
    static SetQuotas read(FieldReader in) {
      return new SetQuotas(in.getString(), in.getLong(), in.getLong());
    }

    @Override
    public void write(FieldWriter out) {
      out.putString(user).putLong(produceRate).putLong(consumeRate);
    }

    @Override
    public String toString() {
      return "changed the quotas of user " + user;
    }
  }
}
