package dev.gyre.protocol.message;

/** Says that the broker will push no more on a stream, and why. */
public record StreamEnded(long stream, Failure failure) implements FromLeader {
  static StreamEnded read(FieldReader in) {
    return new StreamEnded(in.getLong(), Failure.read(in));
  }

  @Override
  public void write(FieldWriter out) {
    out.putLong(stream).put(failure);
  }
}
