package dev.gyre.producer;

import dev.gyre.client.net.ClusterLink;
import dev.gyre.client.net.Deadline;
import dev.gyre.client.net.EpochProbe;
import dev.gyre.client.net.Route;
import dev.gyre.client.net.RouteKeeper;
import dev.gyre.protocol.Compression;
import dev.gyre.protocol.GyreException;
import dev.gyre.protocol.batch.BatchValidator;
import dev.gyre.protocol.batch.BatchWriter;
import io.netty.buffer.ByteBuf;
import java.time.Duration;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** The application threads' side of the producer: it finds a record's partition and room for it. */
final class Accumulator {
  /** What a flush allows beyond the delivery timeout, by which every batch is settled. */
  private static final Duration CALLBACK_GRACE = Duration.ofSeconds(10);

  private final ClusterLink link;
  private final Duration deliveryTimeout;
  private final BufferBudget budget;
  private final Ledger ledger = new Ledger();
  private final Completer completer;
  private final Sender sender;
  private final Map<String, TopicQueues> topics = new ConcurrentHashMap<>();
  private final AtomicBoolean closed = new AtomicBoolean();

  Accumulator(
      ClusterLink link, Compression compression, long bufferBytes, Duration deliveryTimeout) {
    this.link = link;
    this.deliveryTimeout = deliveryTimeout;
    budget = new BufferBudget(bufferBytes);
    completer = new Completer(budget, ledger);
    sender =
        new Sender(link, compression, deliveryTimeout, completer, new BatchDivider(budget, ledger));
    EpochProbe.watch(link, () -> topics.values().stream().map(TopicQueues::keeper).toList());
  }

  /** The record comes as its parts, so that one which fits an open batch allocates nothing. */
  void add(
      String topic,
      int partition,
      long timestampMillis,
      byte @Nullable [] key,
      byte @Nullable [] value,
      byte[] @Nullable [] headers,
      Callback callback) {
    if (closed.get()) {
      throw ledger.refuseAfterClose();
    }
    ledger.noteSender();
    try {
      BatchValidator.checkHeaderCount(headers.length / 2);
      long contentBytes = BatchWriter.contentBytes(key, value, headers);
      long room = BatchWriter.roomFor(contentBytes, headers.length / 2);
      TopicQueues queues = topics.get(topic);
      if (queues == null || !queues.takes(contentBytes, key != null)) {
        queues = lookUp(topic, contentBytes, key != null);
      }
      if (!queues.has(partition)) {
        // It may have been added a moment ago.
        link.retry(Deadline.after(deliveryTimeout), queues.keeper()::confirm);
      }
      PartitionQueue queue = queues.choose(partition, key, room);
      if (!queue.tryAppend(room, timestampMillis, key, value, headers, callback)) {
        Consumer<Batch> writer =
            batch -> batch.append(timestampMillis, key, value, headers, callback);
        Deadline deadline = Deadline.after(deliveryTimeout);
        while (!appendWithMoreRoom(queue, room, writer, deadline)) {
          queue = queue.isRetired() ? queues.choose(partition, key, room) : queue;
        }
      }
    } catch (GyreException e) {
      var refusal = new SendException(e.code(), String.valueOf(e.getMessage()), false, e);
      ledger.failed(refusal, 1);
      Batch.tell(callback, null, refusal);
    }
  }

  void flush() {
    ledger.awaitAll(
        Deadline.after(deliveryTimeout.plus(CALLBACK_GRACE)), Completer.isCurrentThread());
  }

  void close() {
    if (closed.getAndSet(true)) {
      return;
    }
    try {
      // From here on no batch can begin, so the flush sees every record.
      ledger.close();
      flush();
    } finally {
      sender.close();
      link.close();
      completer.close();
    }
  }

  /** Also looks again before it refuses a record, since the topic's settings may have changed. */
  private TopicQueues lookUp(String topic, long contentBytes, boolean hasKey) {
    Route route = link.retry(Deadline.after(deliveryTimeout), () -> link.lookUp(topic, true));
    TopicQueues queues =
        topics.compute(
            topic,
            (name, current) ->
                current != null && current.isOf(route)
                    ? current
                    : new TopicQueues(new RouteKeeper(link, route), sender));
    try {
      queues.check(route.topic(), contentBytes, hasKey);
    } catch (GyreException perhapsOutdated) {
      Route confirmed = link.retry(Deadline.after(deliveryTimeout), queues.keeper()::confirm);
      queues.check(confirmed.topic(), contentBytes, hasKey);
    }
    return queues;
  }

  /** Waits for memory outside the partition's lock, which the I/O thread needs to free some. */
  private boolean appendWithMoreRoom(
      PartitionQueue queue, long room, Consumer<Batch> writer, Deadline deadline) {
    ByteBuf buffer =
        budget.allocate(queue.bufferWanted(room), deadline, Completer.isCurrentThread());
    return queue.append(room, writer, buffer, budget, ledger);
  }
}
