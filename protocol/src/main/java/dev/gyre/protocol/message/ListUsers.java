package dev.gyre.protocol.message;

import java.util.List;

/** Asks any broker for the next few users whose names sort after this one. */
public record ListUsers(String after) implements Request<ListUsers.Reply> {
  @Override
  public Class<Reply> replyType() {
    return Reply.class;
  }

  @Override
  public void write(FieldWriter out) {
    out.putString(after);
  }

  /** By name. It is empty after the last. */
  public record Reply(List<UserInfo> users) implements Control {
    static Reply read(FieldReader in) {
      return new Reply(in.getList(UserInfo::read));
    }

    @Override
    public void write(FieldWriter out) {
      out.putList(users, FieldWriter::put);
    }
  }
}
