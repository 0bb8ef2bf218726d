package dev.gyre.broker.simulation;

import dev.gyre.protocol.message.Bookmark;
import dev.gyre.protocol.message.Claim;
import java.util.BitSet;

/**
 * A member's work under one claim. It takes records straight from their leader's log, and knows
 * them only by offset.
 */
final class Holding {
  /** How far past its first unfinished record it works. */
  private static final int WINDOW = 8;

  Bookmark acknowledged = Bookmark.at(0);
  boolean revoked;

  private final World world;
  private final Claim claim;
  private final History source;

  /** Null until it knows where to begin. */
  private BitSet finished;

  Holding(World world, Claim claim) {
    this.world = world;
    this.claim = claim;
    source = world.historyOf(claim.partition());
  }

  boolean hasBegun() {
    return finished != null;
  }

  /** Only the first answer counts. */
  void beginAt(Bookmark stored) {
    if (!hasBegun()) {
      finished = Bookmarks.offsetsOf(stored);
      acknowledged = bookmark();
    }
  }

  Bookmark bookmark() {
    return Bookmarks.of(finished);
  }

  boolean isCommitted() {
    return !hasBegun() || acknowledged.equals(bookmark());
  }

  /** Whether it is kept, and committed to the partition's end. */
  boolean isSettled() {
    return !revoked && hasBegun() && acknowledged.offset() >= source.end();
  }

  void poll(boolean outOfOrder) {
    FakeBroker leader = source.leader();
    if (!hasBegun() || leader == null) {
      return;
    }
    int first = finished.nextClearBit(0);
    int start = (int) leader.logs.copy(source.partition).state.startOffset();
    if (first < start) {
      world.audit.onMissed(source, first, start);
      finished.set(first, start);
      return;
    }
    long end =
        Math.min(first + WINDOW, leader.replicator.term(source.partition).committed().offset());
    for (int offset = first; offset < end; offset++) {
      if (!finished.get(offset) && (!outOfOrder || world.dice.chance(0.8))) {
        world.audit.onHandled(claim, offset);
        finished.set(offset);
      }
    }
  }
}
