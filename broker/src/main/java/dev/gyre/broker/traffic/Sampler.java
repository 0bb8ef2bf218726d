package dev.gyre.broker.traffic;

import dev.gyre.protocol.batch.RecordBatch;
import dev.gyre.protocol.batch.RecordCursor;
import java.time.Duration;
import java.util.concurrent.ThreadLocalRandom;

/**
 * Picks one thread's batches at random, as many as it can afford. So a quiet broker looks at every
 * key, and a busy one spends no more on that.
 */
final class Sampler {
  /** A second's work, in small records. */
  private static final double BUDGET = 10_000;

  /** What costs as much as a small record, where a batch has to be decompressed or a key copied. */
  private static final int RECORD_BYTES = 256;

  private static final long SECOND_NANOS = Duration.ofSeconds(1).toNanos();

  private final RecordCursor records = new RecordCursor();
  private long secondNanos;
  private long lastWork;
  private long work;

  Sampler(long nowNanos) {
    secondNanos = nowNanos;
  }

  void offer(RecordBatch batch, Meter meter, long nowNanos) {
    if (nowNanos - secondNanos >= SECOND_NANOS) {
      lastWork = nowNanos - secondNanos < 2 * SECOND_NANOS ? work : 0;
      work = 0;
      secondNanos = nowNanos;
    }
    work += Math.max(batch.recordCount(), batch.sizeInBytes() / RECORD_BYTES);
    double scale = Math.max(1, Math.max(lastWork, work) / BUDGET);
    if (ThreadLocalRandom.current().nextDouble(scale) < 1) {
      records.open(batch);
      meter.sample(records, scale);
    }
  }
}
