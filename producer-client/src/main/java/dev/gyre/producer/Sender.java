package dev.gyre.producer;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import dev.gyre.client.net.ClusterLink;
import dev.gyre.client.net.Connection;
import dev.gyre.client.net.EpochProbe;
import dev.gyre.client.net.RouteKeeper;
import dev.gyre.protocol.Compression;
import dev.gyre.protocol.ErrorCode;
import dev.gyre.protocol.GyreException;
import java.security.SecureRandom;
import java.time.Duration;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.Set;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.Collectors;

/** The I/O thread's side of the producer: it sets partitions going, and keeps the time for them. */
final class Sender {
  private static final long TICK_MILLIS = 100;

  /** A batch that waits this long raises the question whether its leader has been replaced. */
  static final long SUSPICION_NANOS = MILLISECONDS.toNanos(200);

  private static final int WAKE_BYTES = PartitionQueue.FULL_BATCH_BYTES;
  private static final SecureRandom RANDOM = new SecureRandom();

  private final ClusterLink link;
  private final Compression compression;
  private final Duration deliveryTimeout;
  private final Completer completer;
  private final BatchDivider divider;

  /** Queues that have taken a buffer, which the producer's budget bounds. */
  private final Queue<PartitionQueue> noticed = new ConcurrentLinkedQueue<>();

  private final AtomicLong noticedBytes = new AtomicLong();
  private final AtomicBoolean wakeScheduled = new AtomicBoolean();

  private final Map<PartitionQueue, PartitionSender> partitions = new HashMap<>();
  private final Set<PartitionSender> busy = new HashSet<>();
  private final Map<Connection, Lane> lanes = new HashMap<>();
  private boolean tickScheduled;
  private long lastProbeNanos = System.nanoTime();

  Sender(
      ClusterLink link,
      Compression compression,
      Duration deliveryTimeout,
      Completer completer,
      BatchDivider divider) {
    this.link = link;
    this.compression = compression;
    this.deliveryTimeout = deliveryTimeout;
    this.completer = completer;
    this.divider = divider;
  }

  /**
   * Says that the queue has a new or larger buffer. Any thread may call it. A busy lane looks at
   * the queues again after each reply, and until then only has use for a large request.
   */
  void notice(PartitionQueue queue, int addedBytes) {
    noticed.add(queue);
    Lane lane = queue.lane();
    boolean canWait =
        noticedBytes.addAndGet(addedBytes) < WAKE_BYTES && lane != null && lane.looksAgain();
    if (!canWait && !wakeScheduled.getAndSet(true)) {
      link.loop().execute(this::wake);
    }
  }

  /** Acts on a topic's new route. Its queues come in the order of their partitions. */
  void followRoute(List<PartitionQueue> queues) {
    // Children first, so that records pass over the sealed ones among them in one move.
    for (int i = queues.size() - 1; i >= 0; i--) {
      PartitionQueue queue = queues.get(i);
      if (!queue.isRetired() && (queue.isSealed() || partitions.containsKey(queue))) {
        senderOf(queue).followRoute();
      }
    }
  }

  /** Fails whatever is left, which is nothing after a flush that ran to its end. */
  void close() {
    link.loop()
        .execute(
            () -> {
              wake();
              var cause = new GyreException(ErrorCode.CLOSED, "The producer was closed.");
              List.copyOf(busy).forEach(partition -> partition.failAll(cause));
            });
  }

  private void wake() {
    wakeScheduled.set(false);
    takeNotices();
    scheduleTick();
  }

  private void takeNotices() {
    noticedBytes.set(0);
    for (PartitionQueue queue; (queue = noticed.poll()) != null; ) {
      if (!queue.isRetired()) {
        PartitionSender partition = senderOf(queue);
        busy.add(partition);
        partition.advance();
      }
    }
  }

  private PartitionSender senderOf(PartitionQueue queue) {
    return partitions.computeIfAbsent(queue, this::newPartitionSender);
  }

  private PartitionSender newPartitionSender(PartitionQueue queue) {
    // Ids are random, so that no broker has to hand them out. 63 bits do not collide.
    var window = new SendWindow(compression, () -> RANDOM.nextLong() >>> 1, completer::settle);
    return new PartitionSender(
        queue, window, this::laneOf, completer::settle, unstored -> retire(queue, unstored));
  }

  private void retire(PartitionQueue queue, List<Batch> unstored) {
    busy.remove(partitions.remove(queue));
    queue.topic().retire(queue, unstored, divider);
  }

  private Lane laneOf(Connection connection) {
    lanes.values().removeIf(lane -> !lane.isOpen());
    return lanes.computeIfAbsent(
        connection, unused -> new Lane(connection, link.loop(), this::wake));
  }

  /** An idle producer has no timer running. */
  private void scheduleTick() {
    if (!tickScheduled) {
      tickScheduled = true;
      link.loop().schedule(this::tick, TICK_MILLIS, MILLISECONDS);
    }
  }

  private void tick() {
    tickScheduled = false;
    // Some are left for a lane's next reply, which a silent broker never sends.
    takeNotices();
    long nowNanos = System.nanoTime();
    for (PartitionSender partition : List.copyOf(busy)) {
      partition.expire(nowNanos, deliveryTimeout);
      partition.followRoute();
    }
    busy.removeIf(PartitionSender::isIdle);
    probeIfHeldUp(nowNanos);
    if (completer.watch(nowNanos) || !busy.isEmpty()) {
      scheduleTick();
    }
  }

  private void probeIfHeldUp(long nowNanos) {
    if (nowNanos - lastProbeNanos < SUSPICION_NANOS) {
      return;
    }
    Set<RouteKeeper> suspect =
        busy.stream()
            .filter(partition -> partition.isHeldUpSince(nowNanos - SUSPICION_NANOS))
            .map(PartitionSender::keeper)
            .collect(Collectors.toSet());
    if (!suspect.isEmpty()) {
      lastProbeNanos = nowNanos;
      EpochProbe.send(link, suspect);
    }
  }
}
