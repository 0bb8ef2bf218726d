package dev.gyre.protocol.batch;

import dev.gyre.protocol.Compression;
import dev.gyre.protocol.ErrorCode;
import dev.gyre.protocol.GyreException;
import dev.gyre.protocol.Limits;
import java.nio.ByteBuffer;

/** Decides whether a producer's bytes may enter a log. What it accepts, any consumer can read. */
public final class BatchValidator {
  private final RecordCursor cursor = new RecordCursor();

  /**
   * Checks that the buffer holds exactly one well-formed batch within the limits.
   *
   * @throws GyreException with the reason if it does not
   */
  public RecordBatch validate(ByteBuffer bytes, int maxRecordBytes) {
    return validate(bytes, maxRecordBytes, false);
  }

  /** The same, and with {@code needsKeys} also that every record has a key. */
  public RecordBatch validate(ByteBuffer bytes, int maxRecordBytes, boolean needsKeys) {
    if (bytes.remaining() > Limits.MAX_BATCH_BYTES) {
      throw new GyreException(
          ErrorCode.RECORD_TOO_LARGE,
          "The batch has %d bytes, and the limit is %d."
              .formatted(bytes.remaining(), Limits.MAX_BATCH_BYTES));
    }
    RecordBatch batch = RecordBatch.at(bytes, bytes.position());
    if (batch.sizeInBytes() != bytes.remaining()) {
      throw RecordBatch.corrupt(
          (bytes.remaining() - batch.sizeInBytes()) + " bytes follow its end");
    }
    batch.verifyChecksum();
    checkHeader(batch);
    if (batch.compression() != Compression.NONE || !PlainRecords.areValid(batch, maxRecordBytes)) {
      checkRecords(batch, maxRecordBytes, needsKeys);
    }
    return batch;
  }

  /**
   * Checks a batch that compaction has taken records from. Throws {@link GyreException} if it is
   * damaged.
   */
  public void validateThinned(RecordBatch batch) {
    batch.verifyChecksum();
    long least = batch.baseOffset();
    for (cursor.open(batch); cursor.next(); least = cursor.offset() + 1) {
      if (cursor.offset() < least || cursor.offset() >= batch.endOffset()) {
        throw RecordBatch.corrupt("its records are out of order");
      }
    }
  }

  /** The refusal of a record that is over its topic's limit. Producers give it before sending. */
  public static GyreException tooLarge(long contentBytes, int maxRecordBytes) {
    return new GyreException(
        ErrorCode.RECORD_TOO_LARGE,
        "The record has %d bytes, and the topic's max-record-size is %d. `gyre topic alter` can raise it to 15MB."
            .formatted(contentBytes, maxRecordBytes));
  }

  /** The refusal of a record without a key, by a compacted topic. */
  public static GyreException missingKey() {
    return new GyreException(
        ErrorCode.MISSING_KEY, "The record has no key, and the topic is compacted by key.");
  }

  /** Throws {@link GyreException} if a record cannot have this many headers. */
  public static void checkHeaderCount(int count) {
    if (count > Limits.MAX_HEADERS) {
      throw new GyreException(
          ErrorCode.RECORD_TOO_LARGE,
          "The record has %d headers, and the limit is %d.".formatted(count, Limits.MAX_HEADERS));
    }
  }

  /** How many bytes it has decompressed in all, which is a measure of the time that took. */
  public long expandedBytes() {
    return cursor.expandedBytes();
  }

  private static void checkHeader(RecordBatch batch) {
    if ((batch.attributes() & ~RecordBatch.COMPRESSION_MASK) != 0) {
      throw new GyreException(
          ErrorCode.INVALID_REQUEST,
          "The batch has attributes 0x%04x. Transactions, control records and broker timestamps are not served."
              .formatted(batch.attributes()));
    }
    if (batch.recordCount() < 1 || batch.recordCount() - 1 != batch.lastOffsetDelta()) {
      throw RecordBatch.corrupt(
          "its record count is %d, and its last offset delta is %d"
              .formatted(batch.recordCount(), batch.lastOffsetDelta()));
    }
    if (batch.producerId() != RecordBatch.NO_PRODUCER
        && (batch.producerId() < 0 || batch.producerEpoch() < 0 || batch.baseSequence() < 0)) {
      throw RecordBatch.corrupt("its producer id, epoch or sequence is negative");
    }
  }

  void checkRecords(RecordBatch batch, int maxRecordBytes, boolean needsKeys) {
    long expectedOffset = batch.baseOffset();
    long maxTimestamp = Long.MIN_VALUE;
    cursor.open(batch);
    while (cursor.next()) {
      if (cursor.offset() != expectedOffset++) {
        throw RecordBatch.corrupt("its records are not numbered consecutively");
      }
      if (cursor.contentBytes() > maxRecordBytes) {
        throw tooLarge(cursor.contentBytes(), maxRecordBytes);
      }
      if (needsKeys && !cursor.hasKey()) {
        throw missingKey();
      }
      checkHeaderCount(cursor.headerCount());
      maxTimestamp = Math.max(maxTimestamp, cursor.timestamp());
    }
    if (batch.maxTimestamp() == -1) {
      // Kafka's brokers fill it in, so a producer may leave it unset.
      batch.stampMaxTimestamp(maxTimestamp);
    }
    // Lookup by time trusts this field.
    if (maxTimestamp != batch.maxTimestamp()) {
      throw RecordBatch.corrupt(
          "its max timestamp is %d, and its latest record has %d"
              .formatted(batch.maxTimestamp(), maxTimestamp));
    }
  }
}
