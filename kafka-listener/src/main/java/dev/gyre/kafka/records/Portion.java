package dev.gyre.kafka.records;

import dev.gyre.broker.access.GuardedReads;
import dev.gyre.broker.log.Span;
import dev.gyre.broker.replica.Bounds;
import dev.gyre.broker.replica.PartitionReader;
import dev.gyre.kafka.wire.Batches;
import dev.gyre.kafka.wire.Codes;
import dev.gyre.protocol.GyreException;
import dev.gyre.protocol.batch.RecordBatch;
import dev.gyre.protocol.message.Delivery;
import dev.gyre.protocol.message.PartitionRef;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufAllocator;
import java.nio.ByteBuffer;
import org.apache.kafka.common.message.FetchResponseData.PartitionData;
import org.apache.kafka.common.record.internal.MemoryRecords;
import org.jspecify.annotations.Nullable;

/**
 * One partition's part of a {@link Fetch}. Every batch is read and verified here, since not every
 * client checks.
 */
final class Portion {
  final PartitionReader reader;
  private final PartitionRef partition;
  private final int maxBytes;
  private final PartitionData answer;
  private int plannedBytes;
  private @Nullable ByteBuf memory;
  private long endOffset;

  Portion(PartitionRef partition, PartitionReader reader, int maxBytes, PartitionData answer) {
    this.partition = partition;
    this.reader = reader;
    this.maxBytes = maxBytes;
    this.answer = answer;
  }

  /** The memory that its read needs. It blocks. */
  int plan(int roomBytes) {
    plannedBytes = 0;
    try {
      plannedBytes = reader.plan(Math.max(1, Math.min(maxBytes, roomBytes)));
    } catch (RuntimeException | Error e) {
      answer.setErrorCode(Codes.of(e));
    }
    return plannedBytes;
  }

  boolean hasFailed() {
    return answer.errorCode() != 0;
  }

  /** Whether waiting would bring it no more: it has failed, or has a backlog beyond this read. */
  boolean isUrgent() {
    return hasFailed() || (plannedBytes > 0 && !reader.isWithin(plannedBytes));
  }

  /** Returns the bytes that it has put in the answer. It blocks. */
  int read(ByteBufAllocator allocator, int roomBytes, boolean isFirst) {
    try {
      if (plannedBytes == 0) {
        return 0;
      }
      ByteBuf buffer = allocator.directBuffer(plannedBytes, plannedBytes).writerIndex(plannedBytes);
      memory = buffer;
      Span span = reader.read(buffer.nioBuffer());
      if (span == null) {
        return 0;
      }
      int bytes =
          pack(
              buffer.nioBuffer(span.index(), span.length()),
              Math.min(maxBytes, roomBytes),
              isFirst);
      answer.setRecords(new Batches(buffer.slice(span.index(), bytes)));
      return bytes;
    } catch (RuntimeException | Error e) {
      answer.setErrorCode(Codes.of(e));
      return 0;
    }
  }

  /** Adds the partition's offsets as they are now, which is past all that was read. */
  void finish(GuardedReads reads) {
    try {
      if (!hasFailed()) {
        Bounds bounds = reads.bounds(partition);
        long end = Math.max(endOffset, bounds.committed());
        answer.setHighWatermark(end).setLastStableOffset(end).setLogStartOffset(bounds.start());
      }
    } catch (GyreException deposed) {
      answer.setErrorCode(Codes.of(deposed));
    }
    if (hasFailed()) {
      answer.setRecords(MemoryRecords.EMPTY);
    }
  }

  void release() {
    if (memory != null) {
      memory.release();
      memory = null;
    }
  }

  /**
   * Closes the gaps that lie between batches in a segment, and returns the length of those that
   * fit.
   */
  private int pack(ByteBuffer span, int limitBytes, boolean isFirst) {
    int packed = 0;
    for (int at = 0; at < span.limit(); ) {
      RecordBatch batch = RecordBatch.at(span, at);
      int size = batch.sizeInBytes();
      if (packed + size > limitBytes && !(isFirst && packed == 0)) {
        break;
      }
      endOffset = batch.endOffset();
      if (at > packed) {
        span.put(packed, span, at, size);
      }
      packed += size;
      at = Delivery.nextBatch(at, size);
    }
    return packed;
  }
}
