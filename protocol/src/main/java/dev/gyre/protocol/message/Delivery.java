package dev.gyre.protocol.message;

/**
 * Pushes committed batches, whole and back to back in the frame's payload. A stream's first batch
 * may begin before the offset that was asked for.
 */
public record Delivery(long stream) implements Control {
  /** The least credit that a delivery uses up, which bounds how many small ones can pile up. */
  private static final int MIN_COST = 512;

  /** The credit that a delivery with this payload uses up. */
  public static int cost(int payloadBytes) {
    return Math.max(MIN_COST, payloadBytes);
  }

  static Delivery read(FieldReader in) {
    return new Delivery(in.getLong());
  }

  @Override
  public void write(FieldWriter out) {
    out.putLong(stream);
  }
}
