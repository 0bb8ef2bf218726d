package dev.gyre.producer;

import dev.gyre.client.net.Route;
import dev.gyre.client.net.RouteKeeper;
import dev.gyre.protocol.batch.BatchValidator;
import dev.gyre.protocol.message.TopicInfo;
import dev.gyre.ring.KeyPartitioner;
import java.util.Arrays;
import java.util.concurrent.ThreadLocalRandom;
import org.jspecify.annotations.Nullable;

/** A topic's partition queues, and the choice among them. Used by all application threads. */
final class TopicQueues {
  private static final int TURN_BYTES = 16 << 10;

  private final RouteKeeper keeper;
  private final PartitionQueue[] queues;
  private volatile int maxRecordBytes;
  private volatile boolean needsKey;
  private volatile boolean deleted;

  // Whose turn it is for records without a key. A lost update only makes a turn longer.
  private int turn;
  private long turnBytes = TURN_BYTES;

  TopicQueues(RouteKeeper keeper, Sender sender) {
    this.keeper = keeper;
    queues = new PartitionQueue[keeper.route().partitionCount()];
    Arrays.setAll(queues, partition -> new PartitionQueue(this, partition, sender));
    turn = ThreadLocalRandom.current().nextInt(queues.length);
  }

  RouteKeeper keeper() {
    return keeper;
  }

  boolean isOf(Route route) {
    return !deleted && keeper.route().topic().id().equals(route.topic().id());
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
      return queues[partition];
    }
    if (key != null) {
      return queues[KeyPartitioner.partition(key, queues.length)];
    }
    if (turnBytes >= TURN_BYTES) {
      turnBytes = 0;
      turn = nextOnline(turn);
    }
    turnBytes += room;
    return queues[turn];
  }

  private int nextOnline(int after) {
    Route route = keeper.route();
    for (int step = 1; step < queues.length; step++) {
      int partition = (after + step) % queues.length;
      if (route.isOnline(partition)) {
        return partition;
      }
      // No send to it will fail, so nothing else would find out that it is back.
      keeper.refreshNowAndThen();
    }
    return after;
  }
}
