package dev.gyre.producer;

import dev.gyre.client.TopicPartition;
import dev.gyre.protocol.Compression;
import dev.gyre.protocol.GyreException;
import dev.gyre.protocol.batch.BatchWriter;
import dev.gyre.protocol.batch.RecordBatch;
import io.netty.buffer.ByteBuf;
import java.util.ArrayList;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/**
 * Records that are stored or refused together, with their futures. It passes from its partition's
 * queue to the I/O thread, and from there to the completer.
 */
final class Batch {
  /**
   * The heap that a record's future takes. A batch holds no more of that than its buffer's size.
   */
  static final int FUTURE_BYTES = 32;

  private final TopicPartition partition;
  private final long begunNanos = System.nanoTime();
  private final BatchWriter writer;
  private final ArrayList<CompletableFuture<Receipt>> receipts = new ArrayList<>();
  private ByteBuf buffer;
  private int capacity;
  private @Nullable RecordBatch finished;
  private int plainBytes;

  private long baseOffset;
  private @Nullable GyreException failure;

  Batch(TopicPartition partition, ByteBuf buffer) {
    this.partition = partition;
    this.buffer = buffer;
    capacity = buffer.capacity();
    writer = new BatchWriter(buffer.nioBuffer(0, capacity));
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
    return receipts.size();
  }

  long bytesNeededWith(RawRecord record) {
    return Math.max(writer.sizeInBytes() + record.room(), (receipts.size() + 1L) * FUTURE_BYTES);
  }

  boolean hasRoom(RawRecord record) {
    return bytesNeededWith(record) <= capacity;
  }

  CompletableFuture<Receipt> append(RawRecord record) {
    writer.append(record.timestampMillis, record.key, record.value, record.headers);
    var receipt = new CompletableFuture<Receipt>();
    receipts.add(receipt);
    return receipt;
  }

  /** Goes on in a larger buffer, and returns the old one. */
  ByteBuf moveTo(ByteBuf larger) {
    ByteBuf old = buffer;
    buffer = larger;
    capacity = larger.capacity();
    writer.moveTo(larger.nioBuffer(0, capacity));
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
        new GyreException(
            cause.code(),
            "Cannot write to %s. %s %s"
                .formatted(
                    partition,
                    cause.getMessage(),
                    mayBeStored ? "The record may have been stored." : "Nothing was stored."),
            cause);
  }

  @Nullable GyreException failure() {
    return failure;
  }

  /** Completes one record's future, which runs its callbacks. Doing it twice does no harm. */
  void complete(int index) {
    if (failure == null) {
      receipts
          .get(index)
          .complete(new Receipt(partition.topic(), partition.partition(), baseOffset + index));
    } else {
      receipts.get(index).completeExceptionally(failure);
    }
  }
}
