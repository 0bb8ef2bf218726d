package dev.gyre.consumer;

import dev.gyre.protocol.message.Bookmark;
import dev.gyre.protocol.message.OffsetRange;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;

/** The ranges of a partition that its group had finished out of order, as in a {@link Bookmark}. */
record Finished(List<OffsetRange> ranges) {
  static final Finished NONE = new Finished(List.of());

  /** The first offset from this one on that is not finished. */
  long skip(long offset) {
    int next = firstEndingAfter(offset);
    return next < ranges.size() && ranges.get(next).from() <= offset
        ? ranges.get(next).to()
        : offset;
  }

  /** The bookmark of a reader that has finished all below the offset. */
  Bookmark bookmarkAt(long offset) {
    long unfinished = skip(offset);
    return new Bookmark(unfinished, ranges.subList(firstEndingAfter(unfinished), ranges.size()));
  }

  long countBetween(long from, long to) {
    return ranges.stream()
        .mapToLong(range -> Math.max(0, Math.min(to, range.to()) - Math.max(from, range.from())))
        .sum();
  }

  private int firstEndingAfter(long offset) {
    int found =
        Collections.binarySearch(
            ranges, new OffsetRange(offset, offset), Comparator.comparingLong(OffsetRange::to));
    return found < 0 ? -found - 1 : found + 1;
  }
}
