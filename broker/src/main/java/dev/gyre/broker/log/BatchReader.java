package dev.gyre.broker.log;

import dev.gyre.protocol.batch.RecordBatch;
import dev.gyre.protocol.message.Delivery;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.Collections;
import java.util.Iterator;
import org.jspecify.annotations.Nullable;

/**
 * Reads a stretch of a log one verified batch at a time, in direct memory. It blocks, and is for
 * one thread.
 */
public final class BatchReader {
  private static final int READ_BYTES = 1 << 20;

  /** Direct memory comes back only when the heap is collected, so each thread keeps what it has. */
  private static final ThreadLocal<ByteBuffer> BUFFERS =
      ThreadLocal.withInitial(() -> ByteBuffer.allocateDirect(READ_BYTES));

  private final LogCursor cursor;
  private final long endOffset;
  private Iterator<RecordBatch> unread = Collections.emptyIterator();
  private boolean failed;

  /**
   * Starts at the batch that holds {@code offset}, and stops before the first that starts at {@code
   * endOffset} or later.
   */
  public BatchReader(PartitionLog log, long offset, long endOffset) {
    cursor = new LogCursor(log, offset);
    this.endOffset = endOffset;
  }

  /**
   * The next batch, or null at the end. It is valid until this thread reads again, with any reader.
   *
   * @throws GyreException if it is corrupt
   */
  public @Nullable RecordBatch next() throws IOException {
    failed = true;
    while (!unread.hasNext() && cursor.offset() < endOffset) {
      int bytes = cursor.plan(READ_BYTES);
      if (bytes > BUFFERS.get().capacity()) {
        BUFFERS.set(ByteBuffer.allocateDirect(Math.min(Excerpts.MAX_SPAN_BYTES, 2 * bytes)));
      }
      ByteBuffer buffer = BUFFERS.get().clear().limit(bytes);
      Span span = cursor.read(buffer, endOffset);
      if (span != null) {
        unread = Delivery.batchesOf(buffer.slice(span.index(), span.length())).iterator();
      }
    }
    failed = false;
    return unread.hasNext() ? unread.next() : null;
  }

  /** The segment that the last call could not read, if it threw for that. */
  public @Nullable Segment unreadable() {
    return failed ? cursor.segment() : null;
  }
}
