package dev.gyre.protocol.message;

/**
 * Opens a stream of {@link Delivery} messages from an offset. It has no reply; a refusal comes as
 * {@link StreamEnded}.
 *
 * @param stream chosen by the client and never used again, so that late deliveries are known
 */
public record Subscribe(long stream, PartitionRef partition, long offset) implements Control {
  static Subscribe read(FieldReader in) {
    return new Subscribe(in.getLong(), PartitionRef.read(in), in.getLong());
  }

  @Override
  public void write(FieldWriter out) {
    out.putLong(stream).put(partition).putLong(offset);
  }
}
