package dev.gyre.broker.log;

import static java.util.Objects.requireNonNull;

import dev.gyre.broker.disk.FileOps;
import dev.gyre.protocol.GyreException;
import dev.gyre.protocol.batch.RecordBatch;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import org.jspecify.annotations.Nullable;

/**
 * Reads a log onward from an offset, many batches at a time. Each read comes in two steps, so that
 * the caller can find the memory in between. Both block. One thread at a time may use it.
 */
public final class LogCursor {
  private final PartitionLog log;

  /** The first offset not yet handed out. */
  private long offset;

  // The next batch in the file. After a seek it lies somewhat before the offset.
  private @Nullable Segment segment;
  private long position;
  private long positionOffset;

  public LogCursor(PartitionLog log, long offset) {
    this.log = log;
    this.offset = offset;
  }

  public long offset() {
    return offset;
  }

  /**
   * The size of buffer for the next read: about {@code maxBytes} at most, unless one batch is
   * larger. The log must reach beyond the cursor.
   */
  public int plan(int maxBytes) throws IOException {
    if (segment == null || segment.extent().endOffset() <= offset) {
      segment = log.segmentOf(offset);
      SegmentIndex.Place place = segment.index().before(offset);
      position = place.position();
      positionOffset = place.offset();
    }
    long end = segment.index().boundary(position, maxBytes, segment.extent().endPosition());
    return (int) Math.min(end - position, Excerpts.MAX_SPAN_BYTES);
  }

  /**
   * Fills a buffer of the planned size with the batches below {@code endOffset}, verified and back
   * to back from index 0. Returns their size, which is 0 if it has only come closer to the offset.
   *
   * @throws GyreException if the very next batch is corrupt
   */
  public int read(ByteBuffer buffer, long endOffset) throws IOException {
    try (var file = FileChannel.open(requireNonNull(segment).file())) {
      FileOps.read(file, buffer, position);
    }
    long start = position;
    int size = 0;
    try {
      for (RecordBatch batch;
          positionOffset < endOffset && (batch = Excerpts.next(buffer, positionOffset)) != null; ) {
        long batchEnd = batch.endOffset();
        // A damaged header could make a wanted batch look like one to pass over.
        if (batchEnd > offset || positionOffset == offset) {
          batch.verifyChecksum();
          // Closes the gap that Chronicle's headers leave. It overwrites the batch's old place.
          buffer.put(size, batch.bytes(), 0, batch.sizeInBytes());
          size += batch.sizeInBytes();
          offset = batchEnd;
        }
        positionOffset = batchEnd;
        position = start + buffer.position();
      }
      if (positionOffset < endOffset) {
        // The buffer may have ended with one of Chronicle's index pages, or held nothing else.
        position = start + buffer.position();
      }
    } catch (GyreException damage) {
      if (size == 0) {
        throw damage;
      }
    }
    if (position == start) {
      throw Excerpts.corrupt("it ends before offset " + positionOffset + " is complete");
    }
    return size;
  }
}
