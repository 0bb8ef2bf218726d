package dev.gyre.protocol.message;

/** Asks any broker for one user. */
public record FetchUser(String name) implements Request<UserInfo> {
  @Override
  public Class<UserInfo> replyType() {
    return UserInfo.class;
  }

  @Override
  public void write(FieldWriter out) {
    out.putString(name);
  }
}
