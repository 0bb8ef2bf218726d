package dev.gyre.broker.upkeep;

import dev.gyre.protocol.batch.BatchThinner;
import dev.gyre.protocol.batch.RecordBatch;
import dev.gyre.protocol.batch.RecordCursor;
import java.util.Arrays;
import java.util.function.Consumer;

/**
 * Turns a log's batches into their compacted form. The result has no gaps: a run of emptied batches
 * becomes one filler. So offsets, epochs and the detection of damage work as in any log.
 */
public final class Sieve {
  private final BatchThinner thinner;
  private final BatchThinner fillers = new BatchThinner();
  private final KeyMap keys;
  private final long purgedEnd;
  private final long[] remembered;
  private long tombstoneEnd;

  // The run of emptied batches that has not been handed on.
  private long runStart;
  private long runEnd;
  private int runEpoch;
  private long runMaxTimestamp;

  /**
   * Takes what a pass knows when it begins.
   *
   * @param remembered in order, where the batches start that their producers may yet repeat. Each
   *     keeps its header, so that a replica filled from this one remembers it too.
   */
  public Sieve(BatchThinner thinner, KeyMap keys, long purgedEnd, long[] remembered) {
    this.thinner = thinner;
    this.keys = keys;
    this.purgedEnd = purgedEnd;
    this.remembered = remembered;
  }

  /** The offset after the last tombstone that it has kept and whose work is done, or 0. */
  public long tombstoneEnd() {
    return tombstoneEnd;
  }

  /** Whether the batch would lose a record. */
  boolean catches(RecordBatch batch) {
    return thinner.thin(batch, this::stays).recordCount() < batch.recordCount();
  }

  /** Takes the next batch. What it hands on is valid during the call. */
  public void pass(RecordBatch batch, Consumer<RecordBatch> out) {
    RecordBatch thinned = thinner.thin(batch, this::stays);
    if (thinned.recordCount() > 0 || Arrays.binarySearch(remembered, batch.baseOffset()) >= 0) {
      finish(out);
      out.accept(thinned);
      return;
    }
    if (runStart == runEnd
        || batch.leaderEpoch() != runEpoch
        || batch.endOffset() - runStart > Integer.MAX_VALUE) {
      finish(out);
      runStart = batch.baseOffset();
      runEpoch = batch.leaderEpoch();
      runMaxTimestamp = Long.MIN_VALUE;
    }
    runMaxTimestamp = Math.max(runMaxTimestamp, batch.maxTimestamp());
    runEnd = batch.endOffset();
  }

  /** Hands on what it has held back. */
  public void finish(Consumer<RecordBatch> out) {
    if (runStart < runEnd) {
      out.accept(fillers.filler(runStart, runEnd, runEpoch, runMaxTimestamp));
      runStart = runEnd;
    }
  }

  /** A record without a key is from before the topic was compacted, and nothing supersedes it. */
  private boolean stays(RecordCursor record) {
    long offset = record.offset();
    byte[] key = offset < keys.endOffset() ? record.key() : null;
    if (key == null) {
      return true;
    }
    if (keys.latest(key) > offset || (!record.hasValue() && offset < purgedEnd)) {
      return false;
    }
    if (!record.hasValue()) {
      tombstoneEnd = Math.max(tombstoneEnd, offset + 1);
    }
    return true;
  }
}
