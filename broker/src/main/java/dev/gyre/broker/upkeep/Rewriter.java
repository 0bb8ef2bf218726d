package dev.gyre.broker.upkeep;

import dev.gyre.broker.log.BatchReader;
import dev.gyre.broker.log.PartitionLog;
import dev.gyre.broker.log.Segment;
import dev.gyre.broker.log.SegmentBuilder;
import dev.gyre.broker.replica.DamageReports;
import dev.gyre.broker.store.LogStore;
import dev.gyre.protocol.ErrorCode;
import dev.gyre.protocol.GyreException;
import dev.gyre.protocol.batch.RecordBatch;
import java.io.IOException;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import java.util.function.Predicate;

/** Reads and replaces one log's sealed segments, on the compactor's thread. */
final class Rewriter {
  private final LogStore store;
  private final PartitionLog log;
  private final DamageReports damage;
  private final BooleanSupplier wanted;

  /** The log or its settings have changed under the work, or the broker is stopping. */
  static final class Abandoned extends RuntimeException {
    Abandoned() {
      super(null, null, false, false);
    }
  }

  /** Writes the batches of a new segment. */
  interface Source {
    void writeTo(Consumer<RecordBatch> segment) throws IOException;
  }

  Rewriter(LogStore store, PartitionLog log, DamageReports damage, BooleanSupplier wanted) {
    this.store = store;
    this.log = log;
    this.damage = damage;
    this.wanted = wanted;
  }

  /** Hands over batches while the taker returns true. Returns whether it came to the end. */
  boolean read(long fromOffset, long toOffset, Predicate<RecordBatch> taker) throws IOException {
    var batches = new BatchReader(log, fromOffset, toOffset);
    try {
      for (RecordBatch batch; (batch = batches.next()) != null; ) {
        checkWanted();
        if (!taker.test(batch)) {
          return false;
        }
      }
      return true;
    } catch (IOException | GyreException fault) {
      Segment unreadable = batches.unreadable();
      if (unreadable != null && !unreadable.isDiscarded()) {
        throw damage.explain(log, unreadable, fault);
      }
      if (fault instanceof GyreException known && known.code() == ErrorCode.OFFSET_OUT_OF_RANGE) {
        throw new Abandoned();
      }
      throw fault;
    }
  }

  void readAll(long fromOffset, long toOffset, Consumer<RecordBatch> taker) throws IOException {
    read(
        fromOffset,
        toOffset,
        batch -> {
          taker.accept(batch);
          return true;
        });
  }

  /**
   * Builds a segment, and has the appender put it in the place of others.
   *
   * @param install runs on the appender, and says whether the log has taken it
   */
  void replace(long baseOffset, long maxBytes, Source source, Predicate<Segment> install)
      throws IOException {
    try (SegmentBuilder builder = store.rebuild(log, baseOffset, maxBytes)) {
      source.writeTo(builder::add);
      checkWanted();
      if (!store.install(log, builder, install)) {
        throw new Abandoned();
      }
    }
  }

  private void checkWanted() {
    if (!wanted.getAsBoolean()) {
      throw new Abandoned();
    }
  }
}
