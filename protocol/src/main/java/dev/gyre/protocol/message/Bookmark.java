package dev.gyre.protocol.message;

import dev.gyre.protocol.Groups;
import java.util.List;

/**
 * How far a group has got in a partition.
 *
 * @param offset the first record that is not finished
 * @param finished what is finished above that: in order, none empty, and none touching another
 */
public record Bookmark(long offset, List<OffsetRange> finished) implements Control {

  static Bookmark read(FieldReader in) {
    return new Bookmark(in.getLong(), in.getList(OffsetRange::read));
  }

  @Override
  public void write(FieldWriter out) {
    out.putLong(offset).putList(finished, FieldWriter::put);
  }

  public static Bookmark at(long offset) {
    return new Bookmark(offset, List.of());
  }

  /** Whether it is as described above, and within the limit on ranges. */
  public boolean isSound() {
    long last = offset;
    for (OffsetRange range : finished) {
      if (range.from() <= last || range.to() <= range.from()) {
        return false;
      }
      last = range.to();
    }
    return offset >= 0 && finished.size() <= Groups.MAX_FINISHED_RANGES;
  }

  /** The offsets in the finished ranges. */
  public long finishedCount() {
    return finished.stream().mapToLong(OffsetRange::count).sum();
  }
}
