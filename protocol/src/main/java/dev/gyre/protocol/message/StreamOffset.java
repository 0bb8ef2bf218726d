package dev.gyre.protocol.message;

/** An offset in the partition of a replication stream. */
public record StreamOffset(long stream, long offset) implements Control {
  static StreamOffset read(FieldReader in) {
    return new StreamOffset(in.getLong(), in.getLong());
  }

  @Override
  public void write(FieldWriter out) {
    out.putLong(stream).putLong(offset);
  }
}
