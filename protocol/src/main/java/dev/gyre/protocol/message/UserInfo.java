package dev.gyre.protocol.message;

import java.util.List;

/**
 * A user, and what it may do.
 *
 * @param hasPassword if not, it logs in by certificate only
 * @param produceRate bytes a second at each broker, or {@link #UNLIMITED}
 */
public record UserInfo(
    String name, boolean hasPassword, List<Acl> acls, long produceRate, long consumeRate)
    implements Control {
  public static final long UNLIMITED = Long.MAX_VALUE;

  static UserInfo read(FieldReader in) {
    return new UserInfo(
        in.getString(), in.getBoolean(), in.getList(Acl::read), in.getLong(), in.getLong());
  }

  @Override
  public void write(FieldWriter out) {
    out.putString(name)
        .putBoolean(hasPassword)
        .putList(acls, FieldWriter::put)
        .putLong(produceRate)
        .putLong(consumeRate);
  }
}
