package dev.gyre.protocol.message;

/**
 * Lets the broker push more, on any of the connection's streams. The broker starts a delivery only
 * while it has credit, and may overdraw by that one. It has no reply.
 */
public record Credit(int bytes) implements Control {
  /** A follower grants again whenever it has stored this much, which paces the copies of moves. */
  public static final int FOLLOWER_GRANT_BYTES = 256 << 10;

  static Credit read(FieldReader in) {
    return new Credit(in.getInt());
  }

  @Override
  public void write(FieldWriter out) {
    out.putInt(bytes);
  }
}
