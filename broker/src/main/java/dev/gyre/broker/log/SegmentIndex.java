package dev.gyre.broker.log;

import dev.gyre.broker.disk.CheckedFile;
import java.io.DataInput;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Arrays;

/**
 * Some of a segment's batches, by file position, offset and time. One thread adds while others
 * search. On disk it is only a cache: when it is missing or damaged, the segment is read instead.
 */
final class SegmentIndex {
  static final int INTERVAL_BYTES = 64 << 10;

  private static final int FORMAT = 1;

  // The columns of an entry. None ever decreases from one entry to the next.
  private static final int POSITION = 0;
  private static final int OFFSET = 1;
  private static final int MAX_TIMESTAMP_BEFORE = 2;
  private static final int COLUMNS = 3;

  private long[] entries = new long[4 * COLUMNS];
  private int count;

  /** Where a batch starts. */
  record Place(long position, long offset) {}

  /** Notes the batch if it is the first, or far enough from the last one noted. */
  synchronized void offer(long position, long baseOffset, long maxTimestampBefore) {
    if (count > 0 && position - get(count - 1, POSITION) < INTERVAL_BYTES) {
      return;
    }
    if (entries.length == count * COLUMNS) {
      entries = Arrays.copyOf(entries, 2 * entries.length);
    }
    entries[count * COLUMNS + POSITION] = position;
    entries[count * COLUMNS + OFFSET] = baseOffset;
    entries[count * COLUMNS + MAX_TIMESTAMP_BEFORE] = maxTimestampBefore;
    count++;
  }

  /** A place shortly before the offset, or at it. */
  synchronized Place before(long offset) {
    return place(lastAtMost(OFFSET, offset));
  }

  synchronized Place beforePosition(long position) {
    return place(lastAtMost(POSITION, position));
  }

  /** A place shortly before the first record with this timestamp or a later one. */
  synchronized Place beforeTime(long timestamp) {
    return place(timestamp == Long.MIN_VALUE ? 0 : lastAtMost(MAX_TIMESTAMP_BEFORE, timestamp - 1));
  }

  /**
   * The start of a batch after {@code from}, or else the end: the furthest within {@code maxBytes},
   * or the nearest if there is none that near.
   */
  synchronized Place boundary(long from, int maxBytes, Place end) {
    if (end.position - from <= maxBytes) {
      return end;
    }
    int entry = lastAtMost(POSITION, from + maxBytes);
    if (get(entry, POSITION) <= from) {
      entry++;
    }
    return entry < count && get(entry, POSITION) < end.position ? place(entry) : end;
  }

  synchronized byte[] encode(long endPosition) throws IOException {
    return CheckedFile.encode(
        FORMAT,
        out -> {
          out.writeLong(endPosition);
          out.writeInt(count);
          for (int i = 0; i < count * COLUMNS; i++) {
            out.writeLong(entries[i]);
          }
        });
  }

  /** Throws unless the file is a whole index of a segment with this start and end. */
  static SegmentIndex read(Path file, Place start, long endPosition) throws IOException {
    DataInput in = CheckedFile.read(file, FORMAT);
    if (in.readLong() != endPosition) {
      throw new IOException(file + " is from when the segment had another length");
    }
    var index = new SegmentIndex();
    index.offer(start.position, start.offset, Long.MIN_VALUE);
    for (int i = in.readInt(); i > 0; i--) {
      var next = new Place(in.readLong(), in.readLong());
      Place last = index.place(index.count - 1);
      if (next.position < last.position
          || next.position >= endPosition
          || next.offset < last.offset) {
        throw new IOException(file + " is out of order");
      }
      index.offer(next.position, next.offset, in.readLong());
    }
    return index;
  }

  /** The first entry, if none is that low. */
  private int lastAtMost(int column, long value) {
    int low = 0;
    int high = count - 1;
    while (low < high) {
      int middle = (low + high + 1) >>> 1;
      if (get(middle, column) <= value) {
        low = middle;
      } else {
        high = middle - 1;
      }
    }
    return low;
  }

  private Place place(int entry) {
    return new Place(get(entry, POSITION), get(entry, OFFSET));
  }

  private long get(int entry, int column) {
    return entries[entry * COLUMNS + column];
  }
}
