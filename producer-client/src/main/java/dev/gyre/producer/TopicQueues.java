package dev.gyre.producer;

import dev.gyre.client.net.Route;
import dev.gyre.client.net.RouteKeeper;
import dev.gyre.protocol.batch.BatchValidator;
import dev.gyre.protocol.message.TopicInfo;
import dev.gyre.ring.KeyPartitioner;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.ThreadLocalRandom;
import org.jspecify.annotations.Nullable;

/** A topic's partition queues, and the choice among them. Used by all application threads. */
final class TopicQueues {
  private static final int TURN_BYTES = 16 << 10;

  private final RouteKeeper keeper;
  private final Sender sender;

  /** Replaced by a longer one when partitions are added. */
  private volatile List<PartitionQueue> queues = List.of();

  private volatile int maxRecordBytes;
  private volatile boolean needsKey;
  private volatile boolean deleted;

  // Whose turn it is for records without a key. A lost update only makes a turn longer.
  private int turn;
  private long turnBytes = TURN_BYTES;

  TopicQueues(RouteKeeper keeper, Sender sender) {
    this.keeper = keeper;
    this.sender = sender;
    grow();
    turn = ThreadLocalRandom.current().nextInt(queues.size());
    keeper.onNewOwners(this::grow);
  }

  RouteKeeper keeper() {
    return keeper;
  }

  boolean isOf(Route route) {
    return !deleted && keeper.route().topic().id().equals(route.topic().id());
  }

  boolean has(int partition) {
    return partition < queues.size();
  }

  boolean takes(long contentBytes, boolean hasKey) {
    return contentBytes <= maxRecordBytes && (hasKey || !needsKey) && !deleted;
  }

  /** Adopts the topic's rules for records, and throws if this record breaks one. */
  void check(TopicInfo topic, long contentBytes, boolean hasKey) {
    boolean compacted = Boolean.parseBoolean(topic.settings().get("compact"));
    needsKey = compacted;
    maxRecordBytes = topic.maxRecordBytes();
    if (contentBytes > topic.maxRecordBytes()) {
      throw BatchValidator.tooLarge(contentBytes, topic.maxRecordBytes());
    }
    if (compacted && !hasKey) {
      throw BatchValidator.missingKey();
    }
  }

  /** Makes the next send look the rules up again. */
  void forgetRules() {
    maxRecordBytes = -1;
  }

  /** Makes later sends look the name up again. */
  void markDeleted() {
    deleted = true;
  }

  PartitionQueue choose(int partition, byte @Nullable [] key, long room) {
    if (partition != Outgoing.ANY_PARTITION) {
      keeper.route().checkPartition(partition);
      if (!has(partition)) {
        // The route is a moment ahead.
        grow();
      }
      return queues.get(partition);
    }
    List<PartitionQueue> all = queues;
    if (key != null) {
      return all.get(KeyPartitioner.partition(key, all.size()));
    }
    if (turnBytes >= TURN_BYTES) {
      turnBytes = 0;
      turn = nextOnline(turn, all.size());
    }
    turnBytes += room;
    // Another thread may have seen more partitions.
    return all.get(Math.min(turn, all.size() - 1));
  }

  private synchronized void grow() {
    int count = keeper.route().partitionCount();
    if (queues.size() < count) {
      var all = new ArrayList<>(queues);
      while (all.size() < count) {
        all.add(new PartitionQueue(this, all.size(), sender));
      }
      queues = all;
    }
  }

  private int nextOnline(int after, int count) {
    Route route = keeper.route();
    for (int step = 1; step < count; step++) {
      int partition = (after + step) % count;
      if (route.isOnline(partition)) {
        return partition;
      }
      // No send to it will fail, so nothing else would find out that it is back.
      keeper.refreshNowAndThen();
    }
    return after;
  }
}
