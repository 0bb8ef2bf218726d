package dev.gyre.producer;

import dev.gyre.client.TopicPartition;
import dev.gyre.protocol.batch.RecordBatch;
import io.netty.buffer.ByteBuf;
import java.util.ArrayDeque;
import java.util.Iterator;
import java.util.List;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * The batches of one partition that have not been sent yet. The last one is open for appends until
 * the I/O thread takes it. This is the only place where that thread meets the application's.
 */
final class PartitionQueue {
  /** A batch ends here, unless its one record is larger. */
  static final int FULL_BATCH_BYTES = 256 << 10;

  private static final int MIN_BUFFER_BYTES = 512;

  private final TopicQueues topic;
  private final TopicPartition name;
  private final Sender sender;

  private volatile @Nullable Lane lane;

  private final ArrayDeque<Batch> batches = new ArrayDeque<>(2);

  /** The last of {@link #batches}, unless that was inherited. */
  private @Nullable Batch open;

  /** The size of the last batch, which the next will probably have too. */
  private int expectedBytes;

  private volatile boolean retired;

  PartitionQueue(TopicQueues topic, int partition, Sender sender) {
    this.topic = topic;
    this.name = new TopicPartition(topic.keeper().route().topic().name(), partition);
    this.sender = sender;
  }

  TopicQueues topic() {
    return topic;
  }

  /** The lane to the partition's owner, if the I/O thread has one. */
  @Nullable Lane lane() {
    return lane;
  }

  void useLane(@Nullable Lane lane) {
    this.lane = lane;
  }

  TopicPartition name() {
    return name;
  }

  /** Returns false if the record needs a new buffer. */
  synchronized boolean tryAppend(
      long room,
      long timestampMillis,
      byte @Nullable [] key,
      byte @Nullable [] value,
      byte[] @Nullable [] headers,
      Callback callback) {
    if (open == null || !open.hasRoom(room)) {
      return false;
    }
    open.append(timestampMillis, key, value, headers, callback);
    return true;
  }

  /** The size of buffer that would take the record: the open batch's, doubled, or a new batch's. */
  synchronized int bufferWanted(long room) {
    long needed = RecordBatch.HEADER_BYTES + room;
    if (open != null && canGrow(open, room)) {
      needed = open.bytesNeededWith(room);
    } else if (needed > FULL_BATCH_BYTES) {
      return (int) needed;
    } else {
      needed = Math.max(needed, open != null ? FULL_BATCH_BYTES : expectedBytes);
    }
    return (int)
        Math.min(FULL_BATCH_BYTES, Math.max(MIN_BUFFER_BYTES, Long.highestOneBit(needed - 1) << 1));
  }

  /**
   * Appends the record, and keeps or frees the buffer. Returns false if other threads have changed
   * the queue so that the buffer does not help, or have retired it.
   */
  boolean append(
      long room, Consumer<Batch> writer, ByteBuf buffer, BufferBudget budget, Ledger ledger) {
    ByteBuf spare = buffer;
    int addedBytes = 0;
    try {
      synchronized (this) {
        if (open == null || !canGrow(open, room)) {
          if (retired || buffer.capacity() < RecordBatch.HEADER_BYTES + room) {
            return false;
          }
          var batch = new Batch(name, buffer);
          ledger.begin(batch);
          spare = null;
          addedBytes = buffer.capacity();
          batches.add(batch);
          open = batch;
        } else if (!open.hasRoom(room)) {
          if (buffer.capacity() < open.bytesNeededWith(room)) {
            return false;
          }
          spare = open.moveTo(buffer);
          addedBytes = buffer.capacity() - spare.capacity();
        }
        writer.accept(open);
        return true;
      }
    } finally {
      if (spare != null) {
        budget.free(spare);
      }
      if (addedBytes > 0) {
        sender.notice(this, addedBytes);
      }
    }
  }

  /** Adds a batch of an ancestor's. It takes no more records, which would share its deadline. */
  void inherit(Batch batch) {
    int bytes = batch.buffer().capacity();
    synchronized (this) {
      batches.add(batch);
      open = null;
    }
    sender.notice(this, bytes);
  }

  /**
   * Gives all its batches away, and takes no more records. Appends wait until the action has ended,
   * so none can overtake those batches by way of an heir.
   */
  synchronized void retire(Consumer<List<Batch>> bequeath) {
    bequeath.accept(List.copyOf(batches));
    batches.clear();
    open = null;
    retired = true;
  }

  boolean isSealed() {
    return topic.keeper().route().lineage().isSealed(name.partition());
  }

  boolean isRetired() {
    return retired;
  }

  /** The first batch, which takes no more records from now on. */
  synchronized @Nullable Batch take() {
    Batch batch = batches.poll();
    if (batch != null) {
      expectedBytes = batch.sizeInBytes();
      if (batches.isEmpty()) {
        open = null;
      }
    }
    return batch;
  }

  /** Whether the first batch was begun before the given time. */
  synchronized boolean hasBatchBefore(long nanos) {
    Batch first = batches.peek();
    return first != null && first.wasBegunBefore(nanos);
  }

  /** The first batch, unless it was begun before the given time. */
  synchronized @Nullable Batch takeUnlessBefore(long nanos) {
    return hasBatchBefore(nanos) ? null : take();
  }

  /** All that were begun before the given time. Inherited ones may stand behind younger ones. */
  synchronized List<Batch> takeAllBefore(long nanos) {
    List<Batch> old = batches.stream().filter(batch -> batch.wasBegunBefore(nanos)).toList();
    old.forEach(batches::remove);
    if (open != null && open.wasBegunBefore(nanos)) {
      open = null;
    }
    return old;
  }

  /** The size of the oldest batches, counting no more than {@code maxBatches}. */
  synchronized int waitingBytes(int maxBatches) {
    int bytes = 0;
    Iterator<Batch> oldest = batches.iterator();
    for (int i = 0; i < maxBatches && oldest.hasNext(); i++) {
      bytes += oldest.next().sizeInBytes();
    }
    return bytes;
  }

  private static boolean canGrow(Batch batch, long room) {
    return batch.bytesNeededWith(room) <= FULL_BATCH_BYTES;
  }
}
