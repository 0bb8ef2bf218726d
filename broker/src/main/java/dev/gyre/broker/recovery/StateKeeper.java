package dev.gyre.broker.recovery;

import dev.gyre.broker.cluster.Cluster;
import dev.gyre.broker.controller.ReconcileLoop;
import dev.gyre.broker.disk.Disk;
import dev.gyre.broker.disk.FileOps;
import dev.gyre.broker.store.DataDirectory;
import dev.gyre.zookeeper.FormatVersion;
import dev.gyre.zookeeper.Snapshot;
import java.io.IOException;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.OptionalLong;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Keeps the directory's copy of the cluster's state, and its format, in step with ZooKeeper.
 * Nothing waits for it, since a disk that hangs or is full must not hold up elections or deletions.
 */
public final class StateKeeper implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(StateKeeper.class);

  /** How long leaders and in-sync sets may be out of date. The logs themselves know better. */
  private static final Duration LEISURE = Duration.ofSeconds(5);

  /** It rests this many times as long as it has worked. */
  private static final int REST = 4;

  private final int broker;
  private final DataDirectory directory;
  private final Disk disk;
  private final Cluster cluster;
  private final ReconcileLoop loop;

  // Guarded by this.
  private Snapshot saved;
  private long savedNanos = System.nanoTime();
  private Duration rest = Duration.ZERO;
  private OptionalLong staleSinceNanos = OptionalLong.empty();
  private boolean started;
  private boolean failing;

  /** Changes nothing. It throws if the directory knows more than ZooKeeper does. */
  public StateKeeper(int broker, DataDirectory directory, Disk disk, Cluster cluster)
      throws IOException {
    this.broker = broker;
    this.directory = directory;
    this.disk = disk;
    this.cluster = cluster;
    saved = ClusterFile.read(directory.clusterFile());
    cluster.requireIncludes(saved);
    loop = new ReconcileLoop("gyre-keeper-" + broker, this::step);
  }

  /** Saves the state that names this run, and from then on whatever {@link #wake} announces. */
  public synchronized void start() {
    started = true;
    save(cluster.snapshot());
    loop.start();
  }

  public void wake() {
    loop.wake();
  }

  /** Saves what was last read. */
  @Override
  public void close() {
    loop.stop();
    synchronized (this) {
      if (started) {
        started = false;
        save(cluster.snapshot());
      }
    }
  }

  private synchronized Duration step() {
    Snapshot seen = cluster.snapshot();
    if (!started) {
      return ReconcileLoop.IDLE;
    }
    if (!seen.equals(saved)) {
      Duration left = timeUntilSaving(seen);
      if (left.compareTo(Duration.ZERO) > 0) {
        return left;
      }
      if (!save(seen)) {
        return LEISURE;
      }
    }
    return (isMarked() || cluster.markKept(broker, saved)) ? ReconcileLoop.IDLE : LEISURE;
  }

  /** What can wait does so from its first change, so that no save competes with a failover. */
  private Duration timeUntilSaving(Snapshot seen) {
    long nowNanos = System.nanoTime();
    long sinceNanos = staleSinceNanos.orElse(nowNanos);
    staleSinceNanos = OptionalLong.of(sinceNanos);
    Duration pause = (isUrgent(seen) && !failing) ? Duration.ZERO : LEISURE;
    return Collections.max(
        List.of(pause.minusNanos(nowNanos - sinceNanos), rest.minusNanos(nowNanos - savedNanos)));
  }

  /**
   * Whether what is saved has its own mark. A read can catch the count of a transaction and miss
   * its writes, but not one that came after that count was marked.
   */
  private boolean isMarked() {
    return saved.keptBy(broker).equals(saved.stamp());
  }

  private boolean isUrgent(Snapshot seen) {
    return !seen.stamp().equals(saved.stamp())
        || !isMarked()
        || seen.partitionCount() != saved.partitionCount()
        || !seen.declared().equals(saved.declared());
  }

  private boolean save(Snapshot next) {
    // Gyre counts each of its own deletions. Others are the loss that the copy is kept for.
    if (isMarked()
        && next.stamp().equals(saved.stamp())
        && !next.declared().keySet().containsAll(saved.declared().keySet())) {
      return false;
    }
    long startNanos = System.nanoTime();
    try {
      if (!next.equals(saved)) {
        ClusterFile.write(disk, directory.clusterFile(), next);
      }
      int version = Report.formatVersionOf(next);
      // Beyond what this build supports, it is about to stop.
      if (version <= FormatVersion.newest()) {
        directory.raiseFormat(version);
      }
      saved = next;
      failing = false;
    } catch (IOException e) {
      if (!failing) {
        LOG.warn(
            "Cannot save the copy of the cluster's state, and will keep trying: {}",
            FileOps.describe(e));
      }
      failing = true;
    }
    staleSinceNanos = OptionalLong.empty();
    savedNanos = System.nanoTime();
    rest = Duration.ofNanos(savedNanos - startNanos).multipliedBy(REST);
    return !failing;
  }
}
