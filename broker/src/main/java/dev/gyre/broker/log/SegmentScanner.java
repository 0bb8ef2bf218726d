package dev.gyre.broker.log;

import dev.gyre.broker.disk.FileOps;
import dev.gyre.protocol.batch.RecordBatch;
import dev.gyre.protocol.batch.RecordCursor;
import java.io.Closeable;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.util.OptionalLong;
import org.jspecify.annotations.Nullable;

/** Reads a segment's batches one by one, up to where it ended at the start. Not thread-safe. */
public final class SegmentScanner implements Closeable {
  private final FileChannel file;
  private final long endPosition;
  private final long endOffset;
  private ByteBuffer window = ByteBuffer.allocate(2 * SegmentIndex.INTERVAL_BYTES).flip();
  private long windowPosition;
  private long nextOffset;
  private long position;

  /** Starts at the segment's first batch. */
  public SegmentScanner(Segment segment) throws IOException {
    this(segment, segment.start());
  }

  SegmentScanner(Segment segment, SegmentIndex.Place from) throws IOException {
    Segment.Extent extent = segment.extent();
    endPosition = extent.endPosition();
    endOffset = extent.endOffset();
    windowPosition = from.position();
    nextOffset = from.offset();
    file = FileChannel.open(segment.file());
  }

  /**
   * The next batch, valid until the call after, or null at the end. Its checksum is not verified.
   *
   * @throws GyreException if the file does not hold what it should
   */
  public @Nullable RecordBatch next() throws IOException {
    if (nextOffset >= endOffset) {
      return null;
    }
    RecordBatch batch;
    while ((batch = Excerpts.next(window, nextOffset)) == null) {
      slide();
    }
    nextOffset = batch.endOffset();
    position = windowPosition + window.position() - Excerpts.footprint(batch.sizeInBytes());
    return batch;
  }

  /**
   * Reads on to the first record, from an offset on, with this timestamp or a later one, if there
   * is one.
   */
  OptionalLong findTime(long timestamp, long fromOffset, boolean orGap) throws IOException {
    var records = new RecordCursor();
    for (RecordBatch batch; (batch = next()) != null; ) {
      batch.verifyChecksum();
      if (batch.maxTimestamp() >= timestamp && batch.endOffset() > fromOffset) {
        if (orGap && batch.isThinned()) {
          return OptionalLong.of(Math.max(fromOffset, batch.baseOffset()));
        }
        for (records.open(batch); records.next(); ) {
          if (records.timestamp() >= timestamp && records.offset() >= fromOffset) {
            return OptionalLong.of(records.offset());
          }
        }
      }
    }
    return OptionalLong.empty();
  }

  /** Where in the file the last batch is. */
  long position() {
    return position;
  }

  @Override
  public void close() throws IOException {
    file.close();
  }

  private void slide() throws IOException {
    int partial = window.remaining();
    windowPosition += window.position();
    if (partial == window.capacity()) {
      window = ByteBuffer.allocate(2 * partial);
    }
    window.clear().limit((int) Math.min(window.capacity(), endPosition - windowPosition));
    if (FileOps.read(file, window, windowPosition).limit() == partial) {
      throw Excerpts.corrupt("it ends before offset " + nextOffset + " is complete");
    }
  }
}
