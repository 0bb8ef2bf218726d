package dev.gyre.protocol.batch;

import dev.gyre.protocol.Compression;
import dev.gyre.protocol.Limits;
import java.nio.ByteBuffer;
import java.util.BitSet;
import java.util.function.Predicate;

/**
 * Takes records out of batches. A batch keeps its offsets, its epoch, its latest time and its
 * producer, and the records that stay keep their bytes. What it returns is in direct memory, and
 * valid until the next call.
 */
public final class BatchThinner {
  private final RecordCursor records = new RecordCursor();
  private final BitSet kept = new BitSet();
  private ByteBuffer buffer = ByteBuffer.allocateDirect(RecordBatch.HEADER_BYTES);

  /** The batch itself, if every record stays. */
  public RecordBatch thin(RecordBatch batch, Predicate<RecordCursor> stays) {
    kept.clear();
    int bytes = RecordBatch.HEADER_BYTES;

    records.open(batch);
    for (int index = 0; records.next(); index++) {
      if (stays.test(records)) {
        kept.set(index);
        bytes += records.sizeInBytes();
      }
    }
    if (kept.cardinality() == batch.recordCount()) {
      return batch;
    }
    if (bytes > buffer.capacity()) {
      buffer = ByteBuffer.allocateDirect(Math.min(Limits.MAX_BATCH_BYTES, 2 * bytes));
    }
    buffer.clear().put(batch.bytes().limit(RecordBatch.HEADER_BYTES));
    records.rewind(batch);
    for (int index = 0; index < kept.length() && records.next(); index++) {
      if (kept.get(index)) {
        records.copyTo(buffer);
      }
    }
    RecordBatch thinned =
        BatchWriter.close(
            buffer,
            bytes,
            kept.isEmpty() ? Compression.NONE : batch.compression(),
            kept.cardinality(),
            batch.maxTimestamp());
    thinned.stampProducer(batch.producerId(), batch.producerEpoch(), batch.baseSequence());
    return thinned;
  }

  /** A batch without records or producer, which stands for offsets whose records are gone. */
  public RecordBatch filler(long baseOffset, long endOffset, int leaderEpoch, long maxTimestamp) {
    buffer
        .clear()
        .putInt(RecordBatch.LAST_OFFSET_DELTA, Math.toIntExact(endOffset - baseOffset - 1))
        .putLong(RecordBatch.BASE_TIMESTAMP, maxTimestamp);
    RecordBatch filler =
        BatchWriter.close(buffer, RecordBatch.HEADER_BYTES, Compression.NONE, 0, maxTimestamp);
    filler.stampOffset(baseOffset, leaderEpoch);
    filler.stampProducer(RecordBatch.NO_PRODUCER, (short) -1, -1);
    return filler;
  }

  /**
   * The part of a filler that lies between two offsets, or any other batch as it is. Replicas
   * compact apart, so one's filler can span the edges of another's batches.
   */
  public static RecordBatch clip(RecordBatch batch, long fromOffset, long toOffset) {
    long from = Math.max(fromOffset, batch.baseOffset());
    long to = Math.min(toOffset, batch.endOffset());
    return batch.recordCount() > 0
            || from >= to
            || to - from == batch.endOffset() - batch.baseOffset()
        ? batch
        : new BatchThinner().filler(from, to, batch.leaderEpoch(), batch.maxTimestamp());
  }
}
