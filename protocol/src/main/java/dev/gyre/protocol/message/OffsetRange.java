package dev.gyre.protocol.message;

/** The offsets from one up to another, which is left out. */
public record OffsetRange(long from, long to) implements Control {

  static OffsetRange read(FieldReader in) {
    return new OffsetRange(in.getLong(), in.getLong());
  }

  @Override
  public void write(FieldWriter out) {
    out.putLong(from).putLong(to);
  }

  public long count() {
    return to - from;
  }
}
