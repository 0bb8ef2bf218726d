package dev.gyre.consumer;

import dev.gyre.client.net.RouteKeeper;
import dev.gyre.protocol.message.Bookmark;
import dev.gyre.ring.Lineage;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Where a consumer stands in one of its partitions. Owned by the polling thread. */
final class Place {
  final RouteKeeper keeper;
  private final int id;

  /** Never inside a finished range. */
  long position;

  Finished finished = Finished.NONE;

  /**
   * Whether the position stands for "the earliest record" and nothing has been read from it. It
   * then follows the partition's start, and misses nothing by that.
   */
  boolean floating;

  boolean paused;

  /** Whether an ancestor has to be read first. */
  boolean waiting;

  /** Whether it is sealed, and polls have returned all of it. */
  boolean ended;

  /** Whether a member has acted on that. */
  boolean endHeeded;

  /** The offset after the highest record that a poll has returned. */
  long handedOut;

  /** Delivers from the position on. There is one only while the partition {@link #isWanted}. */
  @Nullable Feed feed;

  /** The offset that a member last committed, or was granted. */
  private long committed;

  Place(RouteKeeper keeper, int id) {
    this.keeper = keeper;
    this.id = id;
  }

  boolean isChild() {
    return !keeper.route().lineage().parents(id).isEmpty();
  }

  boolean isWanted() {
    return !paused && !waiting && !ended;
  }

  void resumeAt(Bookmark bookmark, boolean floats) {
    moveTo(bookmark.offset(), floats);
    finished = new Finished(bookmark.finished());
    handedOut = position;
    committed = position;
  }

  void moveTo(long offset, boolean floats) {
    position = offset;
    finished = Finished.NONE;
    floating = floats;
    ended = false;
    endHeeded = false;
  }

  /** The partitions that continue it, once the position is at its seal. */
  List<Integer> successors() {
    Lineage lineage = keeper.route().lineage();
    return lineage.isFinished(id, position) ? lineage.children(id) : List.of();
  }

  /** Returns whether it has just ended. It does not while it is paused, so its children wait. */
  boolean noteEnd() {
    boolean ends = !ended && !paused && keeper.route().lineage().isFinished(id, position);
    ended |= ends;
    return ends;
  }

  /** Whether only offsets without a record to commit keep the group from the partition's end. */
  boolean owesEnd() {
    return reachesEnd(committed);
  }

  /** Returns what to store for a commit: the end, if no record that was returned lies before it. */
  Bookmark commit(Bookmark asked) {
    Bookmark stored = reachesEnd(asked.offset()) ? Bookmark.at(position) : asked;
    committed = stored.offset();
    return stored;
  }

  void advance(long offset) {
    position = finished.ranges().isEmpty() ? offset : finished.skip(offset);
    floating = false;
  }

  private boolean reachesEnd(long offset) {
    return ended && handedOut <= offset && offset < position;
  }
}
