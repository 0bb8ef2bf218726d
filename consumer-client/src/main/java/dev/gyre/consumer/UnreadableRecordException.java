package dev.gyre.consumer;

/**
 * A serde could not read a record. The partition stays at that record, so every poll that reaches
 * it throws again, until the application {@linkplain Consumer#skip skips} it, seeks or pauses the
 * partition.
 */
public final class UnreadableRecordException extends RuntimeException {
  private final transient Message<byte[], byte[]> raw;

  UnreadableRecordException(Message<byte[], byte[]> raw, Throwable cause, String remedy) {
    super(
        "Cannot deserialize the record at offset %d of %s: %s%s"
            .formatted(
                raw.offset(),
                raw.topicPartition(),
                cause.getMessage() == null ? cause + "." : cause.getMessage(),
                remedy),
        cause);
    this.raw = raw;
  }

  /** The record's position and bytes. */
  public Message<byte[], byte[]> raw() {
    return raw;
  }
}
