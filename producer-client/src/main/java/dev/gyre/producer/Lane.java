package dev.gyre.producer;

import static java.util.Objects.requireNonNull;

import dev.gyre.client.net.Connection;
import dev.gyre.protocol.GyreException;
import dev.gyre.protocol.Limits;
import dev.gyre.protocol.message.Produce;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.concurrent.Executor;
import org.jspecify.annotations.Nullable;

/**
 * The requests to one broker. An idle lane sends whatever there is. A busy one sends only requests
 * that are large already, and so lets the other batches grow. Owned by the I/O thread.
 */
final class Lane {
  private static final int LARGE_REQUEST_BYTES = 2 * PartitionQueue.FULL_BATCH_BYTES - (32 << 10);
  private static final int MAX_IN_FLIGHT = 8;

  private final Connection connection;
  private final Executor loop;

  /** The partitions that may have something to send, longest waiting first. */
  private final LinkedHashSet<PartitionSender> waiting = new LinkedHashSet<>();

  private int inFlight;
  private boolean sendScheduled;

  Lane(Connection connection, Executor loop) {
    this.connection = connection;
    this.loop = loop;
    connection.closed().thenRun(this::scheduleSend);
  }

  boolean isOpen() {
    return !connection.closed().isDone();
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
    sendScheduled = false;
    while (isOpen()
        && !waiting.isEmpty()
        && (inFlight == 0 || (inFlight < MAX_IN_FLIGHT && hasLargeRequest()))) {
      sendRequest();
    }
    if (!isOpen()) {
      var stranded = List.copyOf(waiting);
      waiting.clear();
      stranded.stream()
          .filter(partition -> partition.sendsOn(this))
          .forEach(PartitionSender::advance);
    }
  }

  private boolean hasLargeRequest() {
    int bytes = 0;
    for (Iterator<PartitionSender> next = waiting.iterator();
        next.hasNext() && bytes < LARGE_REQUEST_BYTES; ) {
      bytes += next.next().sendableBytes();
    }
    return bytes >= LARGE_REQUEST_BYTES;
  }

  private void sendRequest() {
    var sent = new ArrayList<Sent>();
    long nowNanos = System.nanoTime();
    for (int bytes = 0;
        bytes < LARGE_REQUEST_BYTES
            && sent.size() < Limits.MAX_PARTS_PER_REQUEST
            && !waiting.isEmpty(); ) {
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
      return;
    }
    var parts = new ArrayList<Produce.Part>(sent.size());
    var payload = new ByteBuf[sent.size()];
    for (Sent one : sent) {
      payload[parts.size()] = one.slot.batch.retainedBytes();
      parts.add(new Produce.Part(one.partition.ref(), one.slot.batch.sizeInBytes()));
    }
    inFlight++;
    connection
        .request(new Produce(parts), Unpooled.wrappedUnmodifiableBuffer(payload))
        .whenComplete((reply, failure) -> onAnswer(sent, reply, failure));
  }

  private void onAnswer(
      List<Sent> sent, Produce.@Nullable Reply reply, @Nullable Throwable failure) {
    inFlight--;
    for (int i = 0; i < sent.size(); i++) {
      Sent one = sent.get(i);
      if (reply != null) {
        one.partition.onOutcome(one.slot, reply.outcomes().get(i));
      } else {
        one.partition.onLost(one.slot, GyreException.from(requireNonNull(failure)));
      }
    }
    scheduleSend();
  }

  private record Sent(PartitionSender partition, SendWindow.Slot slot) {}
}
