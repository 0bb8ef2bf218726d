package dev.gyre.broker.log;

import static java.util.Objects.requireNonNull;

import dev.gyre.broker.disk.FileOps;
import dev.gyre.protocol.GyreException;
import dev.gyre.protocol.batch.RecordBatch;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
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

  /** Where the planned read ends. */
  private SegmentIndex.Place planned = new SegmentIndex.Place(0, 0);

  private boolean hasRead;

  public LogCursor(PartitionLog log, long offset) {
    this.log = log;
    this.offset = offset;
  }

  /** The segment that the last read was planned in. */
  public @Nullable Segment segment() {
    return segment;
  }

  public long offset() {
    return offset;
  }

  /**
   * Whether the rest of the log is this short, and in the segment that it is reading. It does not
   * block.
   */
  public boolean isWithin(int bytes) {
    long endOffset = log.state().endOffset();
    return segment != null
        && segment.extent().endOffset() >= endOffset
        && segment.extent().endPosition() - position <= bytes;
  }

  /** Whether the next read is of a recent segment, and so waits for no disk. It does not block. */
  public boolean isInRecentSegment() {
    return hasRead
        && segment != null
        && segment.extent().endOffset() > offset
        && segment.isTrustedFrom(position);
  }

  /**
   * The size of buffer for the next read: about {@code maxBytes} at most, unless one batch is
   * larger. The log must reach beyond the cursor.
   */
  public int plan(int maxBytes) throws IOException {
    try {
      if (segment == null || segment.isDiscarded() || segment.extent().endOffset() <= offset) {
        segment = log.segmentOf(offset);
        SegmentIndex.Place place = segment.index().before(offset);
        position = place.position();
        positionOffset = place.offset();
      }
      planned = segment.index().boundary(position, maxBytes, segment.extent().end());
    } catch (NoSuchFileException e) {
      checkDiscarded(e);
      return plan(maxBytes);
    }
    return (int) Math.min(planned.position() - position, Excerpts.MAX_SPAN_BYTES);
  }

  /**
   * Takes the planned batches without reading them, if they are below {@code endOffset} and were
   * verified and written only a while ago. Otherwise it returns null, and {@link #read} is next.
   *
   * <p>A cursor's first batches are always read. So when a consumer's own check finds damage and it
   * subscribes again from there, the broker finds it too.
   */
  public @Nullable Span skipReading(long endOffset) {
    if (!hasRead
        || positionOffset != offset
        || planned.offset() > endOffset
        || !requireNonNull(segment).isTrustedFrom(position)) {
      return null;
    }
    long start = position + Excerpts.HEADER_BYTES;
    position = planned.position();
    positionOffset = planned.offset();
    offset = planned.offset();
    return new Span(segment.file(), start, 0, (int) (position - start));
  }

  /**
   * Reads into a buffer of the planned size, and verifies the batches below {@code endOffset}.
   * Returns null if it has only come closer to the offset.
   *
   * @throws GyreException if the very next batch is corrupt
   */
  public @Nullable Span read(ByteBuffer buffer, long endOffset) throws IOException {
    Path file = requireNonNull(segment).file();
    try (var channel = FileChannel.open(file)) {
      FileOps.read(channel, buffer, position);
    } catch (NoSuchFileException e) {
      checkDiscarded(e);
      return null;
    }
    long bufferPosition = position;
    int from = -1;
    int to = -1;
    try {
      long limit = Math.min(endOffset, segment.endOffset());
      while (positionOffset < limit) {
        int before = buffer.position();
        RecordBatch batch = Excerpts.next(buffer, positionOffset);
        int start =
            buffer.position() - (batch == null ? 0 : Excerpts.footprint(batch.sizeInBytes()));
        if (batch == null || (from >= 0 && start != before)) {
          // One of Chronicle's index pages ends a span, and may be all that the buffer holds.
          position = bufferPosition + start;
          break;
        }
        // A damaged header could make a wanted batch look like one to pass over.
        if (batch.endOffset() > offset || positionOffset == offset) {
          log.verify(batch);
          from = from < 0 ? start + Excerpts.HEADER_BYTES : from;
          to = start + Excerpts.HEADER_BYTES + batch.sizeInBytes();
          offset = batch.endOffset();
        }
        positionOffset = batch.endOffset();
        position = bufferPosition + buffer.position();
      }
    } catch (GyreException damage) {
      if (from < 0) {
        throw damage;
      }
    }
    if (position == bufferPosition) {
      throw Excerpts.corrupt("it ends before offset " + positionOffset + " is complete");
    }
    hasRead |= from >= 0;
    return from < 0 ? null : new Span(file, bufferPosition + from, from, to - from);
  }

  /**
   * Retention and compaction take segments from under a cursor, which then finds its place again.
   */
  private void checkDiscarded(NoSuchFileException missing) throws NoSuchFileException {
    if (!requireNonNull(segment).isDiscarded()) {
      throw missing;
    }
  }
}
