package dev.gyre.broker.peer;

import dev.gyre.broker.disk.FileOps;
import dev.gyre.broker.log.BatchReader;
import dev.gyre.broker.log.PartitionLog;
import dev.gyre.broker.log.Segment;
import dev.gyre.broker.log.SegmentBuilder;
import dev.gyre.broker.replication.Replicator;
import dev.gyre.broker.store.LogStore;
import dev.gyre.protocol.ErrorCode;
import dev.gyre.protocol.GyreException;
import dev.gyre.protocol.batch.BatchThinner;
import dev.gyre.protocol.batch.RecordBatch;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BooleanSupplier;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * Builds one segment anew, taking each batch from any copy that has it whole, the damaged one
 * included. The old segment stays until the new one is complete, so a repair that fails loses
 * nothing.
 */
final class SegmentRepair {

  private final LogStore store;
  private final PartitionLog log;
  private final Segment damaged;
  private final BooleanSupplier stopping;

  /** What the other copies are chosen for. */
  private final long purgedEnd;

  private long firstOffset;
  private long nextOffset;
  private long endOffset;

  SegmentRepair(
      LogStore store, PartitionLog log, Segment damaged, long purgedEnd, BooleanSupplier stopping) {
    this.purgedEnd = purgedEnd;
    this.store = store;
    this.log = log;
    this.damaged = damaged;
    this.stopping = stopping;
  }

  /** Throws {@code CORRUPT_BATCH} if some batch is damaged in every copy. */
  void run(List<? extends CopySource> others) throws IOException {
    boolean wasActive = store.tasks().call(this::seal).join();
    endOffset = damaged.endOffset();
    if (wasActive) {
      // Followers hear of a commit a tick late, and serve only what they know to be committed.
      LockSupport.parkNanos(Replicator.TICK.multipliedBy(2).toNanos());
    }
    // Other copies may no longer have what lies before the start.
    firstOffset =
        Math.min(endOffset - 1, Math.max(damaged.baseOffset(), log.state().startOffset()));
    nextOffset = firstOffset;
    List<CopySource> sources =
        Stream.<CopySource>concat(Stream.of(this::readOwn), others.stream()).toList();
    try (SegmentBuilder builder = store.rebuild(log, nextOffset, damaged.sizeInBytes())) {
      while (nextOffset < endOffset) {
        takeTurns(sources, builder);
      }
      if (!store.install(
          log,
          builder,
          rebuilt ->
              log.state().cleaning().purgedEnd() == purgedEnd && log.mend(damaged, rebuilt))) {
        throw new IOException("The segment has changed meanwhile, or is not all committed.");
      }
    }
    store.checkpoint().join();
  }

  private boolean seal() {
    boolean active = !log.isSealed(damaged);
    if (active) {
      log.seal();
    }
    return active;
  }

  /** Reads from each source as far as it gets. */
  private void takeTurns(List<CopySource> sources, SegmentBuilder builder) {
    long before = nextOffset;
    var faults = new ArrayList<GyreException>();
    for (int i = 0; i < sources.size() && nextOffset < endOffset; i++) {
      checkNotStopping();
      try {
        sources.get(i).read(nextOffset, batch -> take(batch, builder));
      } catch (GyreException e) {
        faults.add(e);
      } catch (IOException e) {
        faults.add(new GyreException(ErrorCode.CORRUPT_BATCH, FileOps.describe(e) + "."));
      }
    }
    if (nextOffset == before) {
      throw new GyreException(
          faults.stream().allMatch(fault -> fault.code() == ErrorCode.CORRUPT_BATCH)
              ? ErrorCode.CORRUPT_BATCH
              : ErrorCode.UNAVAILABLE,
          "No copy gives offset "
              + nextOffset
              + ". "
              + faults.stream().map(GyreException::getMessage).collect(Collectors.joining(" ")));
    }
  }

  private boolean take(RecordBatch offered, SegmentBuilder builder) {
    checkNotStopping();
    // The same offset in the same epoch is the same batch on every replica, less what compaction
    // took.
    log.verify(offered);
    RecordBatch batch = BatchThinner.clip(offered, nextOffset, endOffset);
    if (batch.baseOffset() > nextOffset
        || (batch.baseOffset() < nextOffset && nextOffset > firstOffset)) {
      throw new GyreException(ErrorCode.CORRUPT_BATCH, "The copy has no batch that starts there.");
    }
    builder.add(batch);
    nextOffset = batch.endOffset();
    return nextOffset < endOffset;
  }

  private void checkNotStopping() {
    if (stopping.getAsBoolean()) {
      throw new IllegalStateException("The broker is stopping.");
    }
  }

  private void readOwn(long offset, Predicate<RecordBatch> taker) throws IOException {
    var batches = new BatchReader(log, offset, endOffset);
    RecordBatch batch;
    do {
      batch = batches.next();
    } while (batch != null && taker.test(batch));
  }
}
