package dev.gyre.producer;

import dev.gyre.client.net.Route;
import dev.gyre.client.net.RouteKeeper;
import dev.gyre.protocol.batch.BatchValidator;
import dev.gyre.protocol.message.TopicInfo;
import dev.gyre.ring.KeyPartitioner;
import dev.gyre.ring.Lineage;
import java.util.List;
import java.util.concurrent.ThreadLocalRandom;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A topic's partition queues, and the choice among them. Used by all application threads. */
final class TopicQueues {
  private static final int TURN_BYTES = 16 << 10;

  private final RouteKeeper keeper;
  private final Sender sender;

  /** Replaced, under this object's lock, when partitions are added, sealed or retired. */
  private volatile Layout layout = Layout.EMPTY;

  private volatile int maxRecordBytes;
  private volatile boolean needsKey;
  private volatile boolean deleted;

  // Which writable partition has the records without a key. A lost update only makes a turn longer.
  private int turn;
  private long turnBytes = TURN_BYTES;

  TopicQueues(RouteKeeper keeper, Sender sender) {
    this.keeper = keeper;
    this.sender = sender;
    turn = ThreadLocalRandom.current().nextInt(catchUp().writable().length);
    keeper.onNewOwners(() -> sender.followRoute(catchUp().queues()));
  }

  RouteKeeper keeper() {
    return keeper;
  }

  boolean isOf(Route route) {
    return !deleted && keeper.route().topic().id().equals(route.topic().id());
  }

  boolean has(int partition) {
    return partition < layout.lineage().size();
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

  /** The queue may be retired by the time that it is used. Then choose again. */
  PartitionQueue choose(int partition, byte @Nullable [] key, long room) {
    if (partition != Outgoing.ANY_PARTITION) {
      keeper.route().checkPartition(partition);
      // The route may be a moment ahead.
      return (has(partition) ? layout : catchUp()).queueFor(partition, key);
    }
    Layout now = layout;
    if (key != null) {
      return now.queueFor(KeyPartitioner.partition(key, now.lineage().roots()), key);
    }
    int[] writable = now.writable();
    if (turnBytes >= TURN_BYTES) {
      turnBytes = 0;
      turn = nextOnline(turn, writable);
    }
    turnBytes += room;
    // Another thread may have seen more partitions.
    return now.queueOf(writable[Math.min(turn, writable.length - 1)]);
  }

  /**
   * Moves a sealed partition's records to its heirs, and sends later ones there too. Only the I/O
   * thread retires, so the heirs stay as they are meanwhile.
   *
   * @param unstored the batches that have left the queue, and are certainly not stored
   */
  void retire(PartitionQueue parent, List<Batch> unstored, BatchDivider divider) {
    int partition = parent.name().partition();
    Layout after = catchUp().without(partition);
    parent.retire(
        queued -> {
          for (Batch batch : Stream.concat(unstored.stream(), queued.stream()).toList()) {
            for (Batch part : divider.divide(batch, after.heirsOf(partition))) {
              after.queueOf(part.partition()).inherit(part);
            }
          }
          synchronized (this) {
            layout = layout.without(partition);
          }
        });
  }

  private synchronized Layout catchUp() {
    Lineage lineage = keeper.route().lineage();
    if (!lineage.equals(layout.lineage())) {
      layout = layout.grownTo(lineage, partition -> new PartitionQueue(this, partition, sender));
    }
    return layout;
  }

  private int nextOnline(int after, int[] writable) {
    Route route = keeper.route();
    for (int step = 1; step < writable.length; step++) {
      int index = (after + step) % writable.length;
      if (route.isOnline(writable[index])) {
        return index;
      }
      // No send to it will fail, so nothing else would find out that it is back.
      keeper.refreshNowAndThen();
    }
    return after;
  }
}
