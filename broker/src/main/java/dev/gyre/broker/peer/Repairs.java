package dev.gyre.broker.peer;

import static java.util.concurrent.TimeUnit.SECONDS;

import dev.gyre.broker.cluster.Cluster;
import dev.gyre.broker.log.Cleaning;
import dev.gyre.broker.log.PartitionLog;
import dev.gyre.broker.log.Segment;
import dev.gyre.broker.replica.DamageReports;
import dev.gyre.broker.replica.Workers;
import dev.gyre.broker.store.LogStore;
import dev.gyre.protocol.ErrorCode;
import dev.gyre.protocol.GyreException;
import dev.gyre.zookeeper.BindingNode;
import java.io.IOException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Rebuilds the segments that readers find damaged, from the other replicas. Thread-safe. */
public final class Repairs implements DamageReports, AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(Repairs.class);
  private static final int MAX_KNOWN = 1024;

  /** After a failed repair, how long until a reader sets off another. */
  private static final long RETRY_NANOS = SECONDS.toNanos(2);

  private final int self;
  private final LogStore store;
  private final Cluster cluster;
  private final Peers peers;
  private final ExecutorService thread =
      Executors.newSingleThreadExecutor(task -> new Thread(task, "gyre-repair"));

  /** The latest attempt at each damaged segment. Guarded by this. */
  private final Map<Segment, CompletableFuture<Attempt>> attempts = new HashMap<>();

  /** How an attempt ended. It was hopeless if every other replica answered, and none could help. */
  private record Attempt(long endNanos, boolean hopeless) {
    boolean isOld() {
      return System.nanoTime() - endNanos > RETRY_NANOS;
    }
  }

  public Repairs(int self, LogStore store, Cluster cluster, Peers peers) {
    this.self = self;
    this.store = store;
    this.cluster = cluster;
    this.peers = peers;
  }

  @Override
  public boolean report(PartitionLog log, Segment segment, GyreException cause) {
    // A reader may still be in a segment that has been replaced.
    return !log.segments().contains(segment) || !isHopeless(log, segment, cause);
  }

  /** Waits for a repair that is under way to give up, since it writes to the data directory. */
  @Override
  public void close() throws IOException {
    synchronized (this) {
      thread.shutdown();
    }
    Workers.awaitEnd(List.of(thread), "a repair");
  }

  private synchronized boolean isHopeless(PartitionLog log, Segment segment, GyreException cause) {
    List<BindingNode> others = cluster.view().otherReplicas(log.name().partition(), self);
    CompletableFuture<Attempt> last = attempts.get(segment);
    Attempt ended = last == null ? null : last.getNow(null);
    attempts.values().removeIf(attempt -> attempt.isDone() && attempt.join().isOld());
    if (!attempts.containsKey(segment) && attempts.size() < MAX_KNOWN && !thread.isShutdown()) {
      LOG.error("Cannot read {} of {}. {}", segment.file(), log.name(), cause.getMessage());
      attempts.put(
          segment, CompletableFuture.supplyAsync(() -> repair(log, segment, others), thread));
    }
    return others.isEmpty() || (ended != null && ended.hopeless);
  }

  private Attempt repair(PartitionLog log, Segment segment, List<BindingNode> others) {
    boolean hopeless = others.isEmpty();
    try {
      if (!hopeless && !thread.isShutdown()) {
        Cleaning cleaning = log.state().cleaning();
        // If the segment's tombstones have all done their work here, a copy may lack any of them.
        long cleanEnd =
            segment.endOffset() <= Math.max(cleaning.cleanEnd(), cleaning.purgedEnd())
                ? Long.MAX_VALUE
                : cleaning.cleanEnd();
        new SegmentRepair(store, log, segment, cleaning.purgedEnd(), thread::isShutdown)
            .run(
                others.stream()
                    .map(
                        other ->
                            new RemoteCopy(
                                peers,
                                Peers.lineTo(other),
                                log.name().partition(),
                                cleanEnd,
                                cleaning.purgedEnd()))
                    .toList());
        LOG.warn(
            "Repaired {} from offset {} to {}.",
            log.name(),
            segment.baseOffset(),
            segment.endOffset());
      }
    } catch (IOException | RuntimeException | Error e) {
      hopeless = e instanceof GyreException known && known.code() == ErrorCode.CORRUPT_BATCH;
      LOG.error("Cannot repair {} yet: {}", segment.file(), e.getMessage());
    }
    return new Attempt(System.nanoTime(), hopeless);
  }
}
