package dev.gyre.producer;

import static java.util.Objects.requireNonNull;
import static java.util.concurrent.TimeUnit.NANOSECONDS;
import static java.util.concurrent.TimeUnit.SECONDS;

import dev.gyre.client.net.Connection;
import dev.gyre.protocol.Address;
import dev.gyre.protocol.GyreException;
import dev.gyre.protocol.Limits;
import dev.gyre.protocol.message.Produce;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import io.netty.util.concurrent.DefaultThreadFactory;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.Executor;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.ScheduledThreadPoolExecutor;
import java.util.concurrent.atomic.AtomicInteger;
import org.jspecify.annotations.Nullable;

/**
 * The requests to one broker. An idle lane sends whatever there is. A busy one waits for more, the
 * more so the busier it is, which lets batches grow when the broker is the limit. Owned by the I/O
 * thread.
 */
final class Lane {
  /** A request takes no more batches once it has this much: two full ones. */
  private static final int REQUEST_BYTES = 2 * PartitionQueue.FULL_BATCH_BYTES - (32 << 10);

  private static final int MAX_IN_FLIGHT = 32;

  /** A busy lane sends once a request's worth waits for each one in flight, up to this many. */
  private static final int MAX_BACKLOG_REQUESTS = 8;

  /**
   * A steady trickle sends no more often than this. On a fast disk it would otherwise cost a sync
   * and ten thread switches for every few records, and the longest waits grow with that load.
   */
  private static final long MIN_CYCLE_NANOS = 550_000;

  /** How many replies in a row must find more to send before a trickle counts as steady. */
  private static final int STEADY_STREAK = 3;

  /** The event loop's own counts in whole milliseconds, and applications can block the JDK's. */
  private static final ScheduledExecutorService TIMER = newTimer();

  private final Connection connection;
  private final Executor loop;
  private final Runnable lookAtQueues;

  /** The partitions that may have something to send, longest waiting first. */
  private final Set<PartitionSender> waiting = new LinkedHashSet<>();

  private final AtomicInteger inFlight = new AtomicInteger();
  private volatile boolean resting;
  private boolean sendScheduled;
  private long lastSendNanos;
  private int streak;

  Lane(Connection connection, Executor loop, Runnable lookAtQueues) {
    this.connection = connection;
    this.loop = loop;
    this.lookAtQueues = lookAtQueues;
    connection.closed().thenRun(this::scheduleSend);
  }

  Address broker() {
    return connection.line().address();
  }

  boolean isOpen() {
    return !connection.closed().isDone();
  }

  private boolean isBusy() {
    return inFlight.get() > 0;
  }

  /** Whether it will look at the queues soon without being told. Any thread may ask. */
  boolean looksAgain() {
    return isBusy() || resting;
  }

  void close(String reason) {
    connection.close(reason);
  }

  void offer(PartitionSender partition) {
    if (partition.sendableBytes() > 0) {
      waiting.add(partition);
      scheduleSend();
    }
  }

  /** Sends once the current event is handled, so that all that it made ready goes together. */
  private void scheduleSend() {
    if (!sendScheduled) {
      sendScheduled = true;
      loop.execute(this::send);
    }
  }

  private void send() {
    long backlog = backlogBytes();
    long restNanos = lastSendNanos + MIN_CYCLE_NANOS - System.nanoTime();
    if (restNanos > 0 && streak == STEADY_STREAK && !isBusy() && backlog < REQUEST_BYTES) {
      resting = true;
      TIMER.schedule(() -> loop.execute(this::endRest), restNanos, NANOSECONDS);
      return;
    }
    sendScheduled = false;
    while (isOpen() && !waiting.isEmpty() && isWorthSending(backlog)) {
      backlog -= sendRequest();
    }
    if (!isOpen()) {
      var stranded = List.copyOf(waiting);
      waiting.clear();
      stranded.stream()
          .filter(partition -> partition.sendsOn(this))
          .forEach(PartitionSender::advance);
    }
  }

  private void endRest() {
    resting = false;
    lookAtQueues.run();
    send();
  }

  private long backlogBytes() {
    long bytes = 0;
    for (PartitionSender partition : waiting) {
      bytes += partition.sendableBytes();
    }
    return bytes;
  }

  private boolean isWorthSending(long backlogBytes) {
    int requests = inFlight.get();
    return requests == 0
        || (requests < MAX_IN_FLIGHT
            && backlogBytes >= (long) REQUEST_BYTES * Math.min(requests, MAX_BACKLOG_REQUESTS));
  }

  /** Returns how many bytes it took. */
  private int sendRequest() {
    var sent = new ArrayList<Sent>();
    long nowNanos = System.nanoTime();
    int bytes = 0;
    while (bytes < REQUEST_BYTES
        && sent.size() < Limits.MAX_PARTS_PER_REQUEST
        && !waiting.isEmpty()) {
      PartitionSender partition = waiting.iterator().next();
      SendWindow.Slot slot = partition.sendsOn(this) ? partition.next(nowNanos) : null;
      waiting.remove(partition);
      if (slot != null) {
        sent.add(new Sent(partition, slot));
        bytes += slot.batch.plainBytes();
        if (partition.sendableBytes() > 0) {
          waiting.add(partition);
        }
      }
    }
    if (sent.isEmpty()) {
      return 0;
    }
    var parts = new ArrayList<Produce.Part>(sent.size());
    var payload = new ByteBuf[sent.size()];
    for (Sent one : sent) {
      payload[parts.size()] = one.slot.batch.retainedBytes();
      parts.add(new Produce.Part(one.partition.ref(), one.slot.batch.sizeInBytes()));
    }
    inFlight.incrementAndGet();
    lastSendNanos = nowNanos;
    connection
        .request(new Produce(parts), Unpooled.wrappedUnmodifiableBuffer(payload))
        .whenComplete((reply, failure) -> onAnswer(sent, reply, failure));
    return bytes;
  }

  private void onAnswer(
      List<Sent> sent, Produce.@Nullable Reply reply, @Nullable Throwable failure) {
    inFlight.decrementAndGet();
    for (int i = 0; i < sent.size(); i++) {
      Sent one = sent.get(i);
      if (reply != null) {
        one.partition.onOutcome(one.slot, reply.outcomes().get(i));
      } else {
        one.partition.onLost(one.slot, GyreException.from(requireNonNull(failure)));
      }
    }
    lookAtQueues.run();
    streak = waiting.isEmpty() ? 0 : Math.min(STEADY_STREAK, streak + 1);
    scheduleSend();
  }

  private static ScheduledExecutorService newTimer() {
    var timer =
        new ScheduledThreadPoolExecutor(
            0, new DefaultThreadFactory("gyre-producer-timer", /* daemon= */ true));
    timer.setKeepAliveTime(10, SECONDS);
    return timer;
  }

  private record Sent(PartitionSender partition, SendWindow.Slot slot) {}
}
