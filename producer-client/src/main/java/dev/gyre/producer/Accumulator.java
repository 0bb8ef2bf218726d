package dev.gyre.producer;

import dev.gyre.client.net.ClusterLink;
import dev.gyre.client.net.Deadline;
import dev.gyre.client.net.Route;
import dev.gyre.client.net.RouteKeeper;
import dev.gyre.protocol.Compression;
import dev.gyre.protocol.GyreException;
import dev.gyre.protocol.batch.BatchValidator;
import io.netty.buffer.ByteBuf;
import java.time.Duration;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicBoolean;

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
    sender = new Sender(link, compression, deliveryTimeout, completer);
  }

  void add(String topic, int partition, RawRecord record, Callback callback) {
    if (closed.get()) {
      throw ledger.refuseAfterClose();
    }
    ledger.noteSender();
    try {
      BatchValidator.checkHeaderCount(record.headerCount());
      TopicQueues queues = topics.get(topic);
      if (queues == null || !queues.takes(record)) {
        queues = lookUp(topic, record);
      }
      PartitionQueue queue = queues.choose(partition, record);
      if (!queue.tryAppend(record, callback)) {
        appendWithMoreRoom(queue, record, callback);
      }
    } catch (GyreException e) {
      var refusal = new GyreException(e.code(), e.getMessage() + " Nothing was stored.", e);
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

  /** Also looks again before it calls a record too large, since the limit may have been raised. */
  private TopicQueues lookUp(String topic, RawRecord record) {
    Route route = link.retry(Deadline.after(deliveryTimeout), () -> link.lookUp(topic, true));
    TopicQueues queues =
        topics.compute(
            topic,
            (name, current) ->
                current != null && current.isOf(route)
                    ? current
                    : new TopicQueues(new RouteKeeper(link, route), sender));
    queues.limitTo(route.topic().maxRecordBytes());
    if (record.contentBytes > route.topic().maxRecordBytes()) {
      throw BatchValidator.tooLarge(record.contentBytes, route.topic().maxRecordBytes());
    }
    return queues;
  }

  /** Waits for memory outside the partition's lock, which the I/O thread needs to free some. */
  private void appendWithMoreRoom(PartitionQueue queue, RawRecord record, Callback callback) {
    Deadline deadline = Deadline.after(deliveryTimeout);
    ByteBuf buffer;
    do {
      buffer = budget.allocate(queue.bufferWanted(record), deadline, Completer.isCurrentThread());
    } while (!queue.append(record, callback, buffer, budget, ledger));
  }
}
