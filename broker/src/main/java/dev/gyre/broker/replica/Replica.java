package dev.gyre.broker.replica;

import dev.gyre.broker.cluster.Led;
import dev.gyre.broker.log.PartitionLog;
import dev.gyre.protocol.ErrorCode;
import dev.gyre.protocol.GyreException;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;

/** This broker's copy of a partition: its log, whether it leads, and how much is committed. */
final class Replica {
  private final PartitionLog log;
  private final Set<Runnable> watchers = ConcurrentHashMap.newKeySet();

  /** With one replica a record is committed once this broker has synced it. It never goes back. */
  private final AtomicLong commitOffset;

  private volatile @Nullable Led leadership;

  /** All that the log holds must be durable. */
  Replica(PartitionLog log) {
    this.log = log;
    commitOffset = new AtomicLong(log.endOffset());
  }

  PartitionLog log() {
    return log;
  }

  long commitOffset() {
    return commitOffset.get();
  }

  boolean isLeader() {
    return leadership != null;
  }

  /** Throws {@link GyreException} unless this broker leads the partition. */
  Led leadership() {
    Led current = leadership;
    if (current == null) {
      throw notLeader();
    }
    return current;
  }

  void lead(Led led) {
    leadership = led;
  }

  void resign() {
    if (leadership != null) {
      leadership = null;
      watchers.forEach(Runnable::run);
    }
  }

  void onSynced(long endOffset) {
    if (commitOffset.getAndAccumulate(endOffset, Math::max) < endOffset) {
      watchers.forEach(Runnable::run);
    }
  }

  /** The watcher runs after each commit and on resigning, on any thread. It must not block. */
  void watch(Runnable watcher) {
    watchers.add(watcher);
  }

  boolean unwatch(Runnable watcher) {
    return watchers.remove(watcher);
  }

  static GyreException notLeader() {
    return new GyreException(ErrorCode.NOT_LEADER, "The broker that was asked does not lead it.");
  }
}
