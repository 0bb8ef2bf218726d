package dev.gyre.protocol.message;

/** Ends a stream. It has no reply, and deliveries may still be on their way. */
public record Unsubscribe(long stream) implements Control {
  static Unsubscribe read(FieldReader in) {
    return new Unsubscribe(in.getLong());
  }

  @Override
  public void write(FieldWriter out) {
    out.putLong(stream);
  }
}
