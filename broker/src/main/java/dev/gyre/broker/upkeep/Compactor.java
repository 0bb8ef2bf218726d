package dev.gyre.broker.upkeep;

import dev.gyre.broker.log.Cleaning;
import dev.gyre.broker.log.LogState;
import dev.gyre.broker.log.PartitionLog;
import dev.gyre.broker.log.Segment;
import dev.gyre.broker.replica.DamageReports;
import dev.gyre.broker.replication.Replicator;
import dev.gyre.broker.settings.TopicSettings;
import dev.gyre.broker.store.LogStore;
import dev.gyre.protocol.batch.BatchThinner;
import dev.gyre.protocol.message.PartitionRef;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.WeakHashMap;
import java.util.concurrent.Callable;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BiPredicate;
import java.util.function.BooleanSupplier;
import java.util.function.LongSupplier;

/** Decides when a log is worth rewriting, and does so. It blocks, and is for one thread. */
public final class Compactor {
  private static final int MIN_SHED_BYTES = 1 << 20;

  private final LogStore store;
  private final DamageReports damage;
  private final BiPredicate<PartitionRef, Long> mayPurge;
  private final int keyBytes;
  private final LongSupplier wallClock;

  /**
   * The wait that each log was last sealed for. A pass that keeps failing must not leave a segment
   * for each try.
   */
  private final Map<PartitionLog, Long> sealedFor = new WeakHashMap<>();

  private final BatchThinner thinner = new BatchThinner();

  /**
   * {@code mayPurge} is asked on the appender thread whether tombstones before an offset can go.
   */
  public Compactor(
      LogStore store,
      DamageReports damage,
      BiPredicate<PartitionRef, Long> mayPurge,
      int keyBytes,
      LongSupplier wallClock) {
    this.wallClock = wallClock;
    this.store = store;
    this.damage = damage;
    this.mayPurge = mayPurge;
    this.keyBytes = keyBytes;
  }

  /**
   * Frees what lies before the log's start in its first segment, if that is most of the log. So no
   * more is copied than half of what is freed.
   */
  public void shed(PartitionLog log, BooleanSupplier wanted) throws IOException {
    long start = log.state().startOffset();
    Segment first = log.segments().stream().findFirst().orElse(null);
    if (first == null
        || first.baseOffset() >= start
        || first.isDiscarded()
        || !isMostly(first.sizeInBytes(), log)) {
      return;
    }
    long deadBytes = first.bytesBefore(start);
    if (isMostly(deadBytes, log) && first.endOffset() <= log.state().knownCommit()) {
      var rewriter = new Rewriter(store, log, damage, wanted);
      quietly(
          () ->
              rewriter.replace(
                  start,
                  first.sizeInBytes() - deadBytes,
                  out -> rewriter.readAll(start, first.endOffset(), out),
                  rebuilt -> log.replace(List.of(first), rebuilt)));
    }
  }

  /** Makes a pass if one is due. */
  public void compact(PartitionLog log, TopicSettings settings, BooleanSupplier wanted)
      throws IOException {
    long nowMillis = wallClock.getAsLong();
    LogState state = log.state();
    Cleaning cleaning = state.cleaning();
    TopicSettings.Upkeep upkeep = settings.upkeep();
    boolean dirty = Math.max(cleaning.cleanEnd(), state.startOffset()) < state.knownCommit();
    boolean overdue =
        dirty
            && cleaning.dirtySinceMillis() != 0
            && nowMillis - cleaning.dirtySinceMillis() >= upkeep.compactWithin().toMillis();
    boolean ripe =
        !log.segments().isEmpty()
            && cleaning.isRipe(upkeep.tombstoneRetention(), nowMillis)
            && ask(() -> purge(log, upkeep.tombstoneRetention(), nowMillis));
    if (overdue
        && !Objects.equals(
            sealedFor.put(log, cleaning.dirtySinceMillis()), cleaning.dirtySinceMillis())) {
      sealAll(log);
    } else if (dirty && cleaning.dirtySinceMillis() == 0) {
      change(() -> state.setCleaning(state.cleaning().dirtySince(nowMillis)));
    }
    if (overdue || ripe || hasDoubled(log)) {
      CompactionPass pass = ask(() -> new CompactionPass(log, overdue));
      quietly(
          () ->
              change(
                  pass.run(
                      new Rewriter(store, log, damage, wanted),
                      thinner,
                      settings.segmentBytes(),
                      keyBytes,
                      wallClock)));
    }
  }

  private boolean purge(PartitionLog log, Duration retention, long nowMillis) {
    Cleaning cleaning = log.state().cleaning();
    boolean allowed =
        cleaning.isRipe(retention, nowMillis)
            && mayPurge.test(log.name().partition(), cleaning.ripeningEnd());
    if (allowed) {
      log.state().setCleaning(cleaning.purging());
    }
    return allowed;
  }

  private void sealAll(PartitionLog log) {
    long end = log.state().endOffset();
    change(log::seal);
    if (log.state().knownCommit() < end) {
      // A follower hears of a commit a tick late.
      LockSupport.parkNanos(Replicator.TICK.multipliedBy(2).toNanos());
    }
  }

  /**
   * Whether the full segments that wait are as large as the clean ones, which bounds the rewriting
   * for each byte written.
   */
  private static boolean hasDoubled(PartitionLog log) {
    List<Segment> segments = log.segments();
    long cleanEnd = log.state().cleaning().cleanEnd();
    long cleanBytes = 0;
    long dirtyBytes = 0;
    for (Segment segment : segments.subList(0, Math.max(0, segments.size() - 1))) {
      if (segment.endOffset() <= cleanEnd) {
        cleanBytes += segment.sizeInBytes();
      } else if (segment.endOffset() <= log.state().knownCommit()) {
        dirtyBytes += segment.sizeInBytes();
      }
    }
    return dirtyBytes > 0 && dirtyBytes >= cleanBytes;
  }

  private static boolean isMostly(long bytes, PartitionLog log) {
    return bytes > MIN_SHED_BYTES + 2 * (log.sizeInBytes() - bytes);
  }

  private <T> T ask(Callable<T> task) {
    return store.tasks().call(task).join();
  }

  private void change(Runnable change) {
    ask(
        () -> {
          change.run();
          store.noteChange();
          return true;
        });
  }

  private interface Work {
    void run() throws IOException;
  }

  private static void quietly(Work work) throws IOException {
    try {
      work.run();
    } catch (Rewriter.Abandoned overtaken) {
      // The next sweep looks at the log as it then is.
    }
  }
}
