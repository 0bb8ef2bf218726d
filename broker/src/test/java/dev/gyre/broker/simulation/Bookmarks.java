package dev.gyre.broker.simulation;

import dev.gyre.protocol.message.Bookmark;
import dev.gyre.protocol.message.OffsetRange;
import java.util.ArrayList;
import java.util.BitSet;

/** Bookmarks as the sets of offsets that they call finished. */
final class Bookmarks {
  private Bookmarks() {}

  static BitSet offsetsOf(Bookmark bookmark) {
    var offsets = new BitSet();
    offsets.set(0, (int) Math.max(0, bookmark.offset()));
    bookmark.finished().forEach(range -> offsets.set((int) range.from(), (int) range.to()));
    return offsets;
  }

  static Bookmark of(BitSet offsets) {
    int first = offsets.nextClearBit(0);
    var finished = new ArrayList<OffsetRange>();
    for (int from, to = first; (from = offsets.nextSetBit(to)) >= 0; ) {
      to = offsets.nextClearBit(from);
      finished.add(new OffsetRange(from, to));
    }
    return new Bookmark(first, finished);
  }

  static boolean covers(Bookmark one, Bookmark other) {
    BitSet rest = offsetsOf(other);
    rest.andNot(offsetsOf(one));
    return rest.isEmpty();
  }
}
