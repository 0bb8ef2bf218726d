package dev.gyre.producer;

import static java.util.Objects.requireNonNull;

import dev.gyre.client.TopicPartition;
import dev.gyre.protocol.Compression;
import dev.gyre.protocol.GyreException;
import dev.gyre.protocol.batch.BatchWriter;
import dev.gyre.protocol.batch.RecordBatch;
import io.netty.buffer.ByteBuf;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Records that are stored or refused together, with their callbacks. It passes from its partition's
 * queue to the I/O thread, and from there to the completer.
 */
final class Batch {
  /**
   * The heap that a record's future takes. A batch holds no more of that than its buffer's size.
   */
  static final int FUTURE_BYTES = 32;

  private static final Logger LOG = LoggerFactory.getLogger(Batch.class);
  private static final VarHandle CALLBACKS = MethodHandles.arrayElementVarHandle(Object[].class);

  private TopicPartition partition;
  private final long begunNanos;
  private final BatchWriter writer;

  /** Its place in the {@link Ledger}. */
  private long number;

  /** Not a {@code Callback[]}, whose every store would have its type checked. */
  private @Nullable Object[] callbacks;

  private ByteBuf buffer;
  private int capacity;
  private @Nullable RecordBatch finished;
  private int plainBytes;

  private long baseOffset;
  private @Nullable SendException failure;

  Batch(TopicPartition partition, ByteBuf buffer) {
    this(partition, buffer, System.nanoTime());
  }

  private Batch(TopicPartition partition, ByteBuf buffer, long begunNanos) {
    this.partition = partition;
    this.begunNanos = begunNanos;
    this.buffer = buffer;
    capacity = buffer.capacity();
    callbacks = new Object[1 + capacity / 112];
    writer = new BatchWriter(buffer.nioBuffer(0, capacity));
  }

  /** A batch for some of these records, with the same age and number. */
  Batch emptyPart(int heir, ByteBuf buffer) {
    var part = new Batch(new TopicPartition(partition.topic(), heir), buffer, begunNanos);
    part.number = number;
    return part;
  }

  int partition() {
    return partition.partition();
  }

  void redirect(int heir) {
    partition = new TopicPartition(partition.topic(), heir);
  }

  long number() {
    return number;
  }

  void numbered(long number) {
    this.number = number;
  }

  /** That of a record in an unsettled batch. */
  Callback callback(int index) {
    return (Callback) requireNonNull(callbacks[index]);
  }

  boolean wasBegunBefore(long nanos) {
    return begunNanos - nanos < 0;
  }

  long begunNanos() {
    return begunNanos;
  }

  int sizeInBytes() {
    return writer.sizeInBytes();
  }

  /** The size that a finished batch had before it was compressed. */
  int plainBytes() {
    return plainBytes;
  }

  int recordCount() {
    return writer.recordCount();
  }

  long bytesNeededWith(long room) {
    return Math.max(writer.sizeInBytes() + room, (recordCount() + 1L) * FUTURE_BYTES);
  }

  boolean hasRoom(long room) {
    return bytesNeededWith(room) <= capacity;
  }

  void append(
      long timestampMillis,
      byte @Nullable [] key,
      byte @Nullable [] value,
      byte[] @Nullable [] headers,
      Callback callback) {
    int index = recordCount();
    if (index == callbacks.length) {
      callbacks = Arrays.copyOf(callbacks, 2 * index);
    }
    callbacks[index] = callback;
    writer.append(timestampMillis, key, value, headers);
  }

  /** Goes on in another buffer, and returns the old one. */
  ByteBuf moveTo(ByteBuf other) {
    ByteBuf old = buffer;
    buffer = other;
    capacity = other.capacity();
    writer.moveTo(other.nioBuffer(0, capacity));
    return old;
  }

  /** Ends the batch, the first time that it is called. */
  RecordBatch finish(Compression compression) {
    if (finished == null) {
      plainBytes = writer.sizeInBytes();
      finished = writer.finish(compression);
    }
    return finished;
  }

  /** The bytes to send. The caller releases them. */
  ByteBuf retainedBytes() {
    return buffer.retainedSlice(0, sizeInBytes());
  }

  ByteBuf buffer() {
    return buffer;
  }

  void storedAt(long baseOffset) {
    this.baseOffset = baseOffset;
  }

  void failed(GyreException cause, boolean mayBeStored) {
    failure =
        new SendException(
            cause.code(),
            "Cannot write to " + partition + ". " + cause.getMessage(),
            mayBeStored,
            cause);
  }

  @Nullable SendException failure() {
    return failure;
  }

  /** Runs one record's callback, unless another thread has come for it first. */
  void complete(int index) {
    var callback = (Callback) (Object) CALLBACKS.getAndSet(callbacks, index, (Object) null);
    if (callback == null) {
      return;
    }
    if (failure == null) {
      tell(
          callback,
          new Receipt(partition.topic(), partition.partition(), baseOffset + index),
          null);
    } else {
      tell(callback, null, failure);
    }
  }

  static void tell(Callback callback, @Nullable Receipt receipt, @Nullable SendException failure) {
    try {
      callback.onOutcome(receipt, failure);
    } catch (Throwable e) {
      LOG.error("The callback of a send has thrown.", e);
    }
  }
}
