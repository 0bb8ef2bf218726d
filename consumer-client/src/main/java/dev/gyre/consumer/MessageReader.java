package dev.gyre.consumer;

import dev.gyre.client.Serde;
import dev.gyre.client.TopicPartition;
import dev.gyre.protocol.batch.RecordBatch;
import dev.gyre.protocol.batch.RecordCursor;
import java.util.ArrayList;
import java.util.List;
import java.util.Queue;
import org.jspecify.annotations.Nullable;

/**
 * Turns the inbox's batches into messages, and moves the positions. Owned by the polling thread.
 */
final class MessageReader<K, V> {
  // A poll ends at either, so that its messages are used while they are young and in cache.
  private static final int POLL_RECORDS = 512;
  private static final int POLL_BYTES = 128 << 10;

  /** The heap that a header takes besides its bytes. */
  private static final int HEADER_BYTES = 64;

  private final Inbox inbox;
  private final Assignment assignment;
  private final Serde<K> keys;
  private final Serde<V> values;
  private final RecordCursor cursor = new RecordCursor();

  /** Taken from the inbox and not used up. */
  private @Nullable Arrival current;

  /** Whether the cursor is in the first unread batch of {@link #current}. */
  private boolean midBatch;

  private ArrayList<Message<K, V>> messages = new ArrayList<>();
  private int polledBytes;

  MessageReader(Inbox inbox, Assignment assignment, Serde<K> keys, Serde<V> values) {
    this.inbox = inbox;
    this.assignment = assignment;
    this.keys = keys;
    this.values = values;
  }

  /** Takes from what has arrived, and does not wait. */
  List<Message<K, V>> read() {
    messages = new ArrayList<>();
    polledBytes = 0;
    while (hasRoom()) {
      if (current == null) {
        current = inbox.poll();
      }
      if (current == null || !readFrom(current)) {
        break;
      }
    }
    return messages;
  }

  /** Frees what was pushed ahead. The I/O thread has ended, so no credit goes back. */
  void close() {
    for (Arrival left = current == null ? inbox.poll() : current;
        left != null;
        left = inbox.poll()) {
      if (left instanceof Arrival.Batches batches) {
        batches.memory().release();
      }
    }
  }

  private boolean hasRoom() {
    return messages.size() < POLL_RECORDS && polledBytes < POLL_BYTES;
  }

  /** Takes one step. Returns false at a failure that has to wait until the messages are out. */
  private boolean readFrom(Arrival arrival) {
    Feed feed = arrival.feed();
    if (feed.cancelled) {
      finish(arrival);
      return true;
    }
    try {
      if (arrival instanceof Arrival.Ended ended) {
        throw ended.cause();
      }
      if (arrival instanceof Arrival.Sealed) {
        assignment.refetch(feed.partition);
        return true;
      }
      if (arrival instanceof Arrival.Overtaken overtaken) {
        if (messages.isEmpty()) {
          assignment.onOvertaken(feed, overtaken.start());
        }
        return messages.isEmpty();
      }
      Queue<RecordBatch> unread = ((Arrival.Batches) arrival).unread();
      if (!unread.isEmpty() && decode(feed.partition, unread.element())) {
        unread.remove();
      }
      if (unread.isEmpty()) {
        finish(arrival);
      }
      return true;
    } catch (RuntimeException | Error e) {
      midBatch = false;
      // The positions have moved past the messages, so nothing may keep those from the caller.
      if (!messages.isEmpty()) {
        return false;
      }
      // Going to the back of the queue lets the other partitions move meanwhile.
      assignment.refetch(feed.partition);
      throw e;
    }
  }

  private void finish(Arrival arrival) {
    current = null;
    midBatch = false;
    arrival.release();
  }

  /** Returns whether it came to the batch's end. */
  private boolean decode(TopicPartition partition, RecordBatch batch) {
    Place place = assignment.place(partition);
    long position = place.position;
    long handedOut = 0;
    boolean hasFinished = !place.finished.ranges().isEmpty();
    try {
      if (!midBatch) {
        cursor.open(batch);
      }
      midBatch = true;
      messages.ensureCapacity(Math.min(POLL_RECORDS, batch.recordCount()));
      while (hasRoom() && (midBatch = cursor.next())) {
        long offset = cursor.offset();
        if (offset >= position && !(hasFinished && place.finished.skip(offset) > offset)) {
          // An unreadable record leaves the position on itself.
          position = offset;
          messages.add(message(partition));
          polledBytes += cursor.contentBytes() + HEADER_BYTES * cursor.headerCount();
          handedOut = ++position;
        }
      }
      if (!midBatch) {
        // Compaction may have removed the batch's last records.
        position = Math.max(position, batch.endOffset());
      }
      return !midBatch;
    } finally {
      place.advance(position);
      place.handedOut = Math.max(place.handedOut, handedOut);
    }
  }

  private Message<K, V> message(TopicPartition partition) {
    byte[] key = cursor.key();
    byte[] value = cursor.value();
    try {
      return messageOf(
          partition,
          key == null ? null : keys.deserialize(key),
          value == null ? null : values.deserialize(value));
    } catch (Exception | StackOverflowError e) {
      // Other languages on the JVM throw checked ones undeclared, and a record can nest too deeply.
      throw new UnreadableRecordException(
          messageOf(partition, cursor.key(), cursor.value()),
          e,
          " Pass this exception to skip(...) to step over the record.");
    }
  }

  private <A, B> Message<A, B> messageOf(
      TopicPartition partition, @Nullable A key, @Nullable B value) {
    return new Message<>(
        partition.topic(),
        partition.partition(),
        cursor.offset(),
        cursor.timestamp(),
        key,
        value,
        cursor.headers());
  }
}
