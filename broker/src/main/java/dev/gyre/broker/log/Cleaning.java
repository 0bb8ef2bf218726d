package dev.gyre.broker.log;

import java.io.DataInput;
import java.io.DataOutput;
import java.io.IOException;
import java.time.Duration;

/**
 * How far one copy has been compacted. Each replica compacts by itself.
 *
 * @param cleanEnd the log has no record that one before this offset supersedes
 * @param purgedEnd tombstones before this offset may be gone, and all that they superseded is. A
 *     copy that is being filled has this from its leader, and so may end before it.
 * @param ripeningEnd the tombstones before this offset go next; 0 if none wait
 * @param ripeningSinceMillis when those were found to have done their work, by the broker's clock
 * @param dirtySinceMillis since when records have waited for a pass, or 0
 */
public record Cleaning(
    long cleanEnd,
    long purgedEnd,
    long ripeningEnd,
    long ripeningSinceMillis,
    long dirtySinceMillis) {
  public static final Cleaning NONE = new Cleaning(0, 0, 0, 0, 0);

  /** Whether tombstones have been kept for as long as they have to be. */
  public boolean isRipe(Duration retention, long nowMillis) {
    return ripeningEnd > 0 && nowMillis - ripeningSinceMillis >= retention.toMillis();
  }

  /** Gives the ripe tombstones up. That has to be known before the first of them goes. */
  public Cleaning purging() {
    return new Cleaning(
        cleanEnd,
        Math.max(purgedEnd, ripeningEnd),
        ripeningEnd,
        ripeningSinceMillis,
        dirtySinceMillis);
  }

  public Cleaning dirtySince(long millis) {
    return new Cleaning(cleanEnd, purgedEnd, ripeningEnd, ripeningSinceMillis, millis);
  }

  /**
   * After a pass over all the log before {@code end}.
   *
   * @param tombstoneEnd the offset after the last tombstone that it kept, or 0
   */
  public Cleaning cleanedTo(long end, long tombstoneEnd, long nowMillis) {
    return ripeningEnd > purgedEnd
        ? new Cleaning(end, purgedEnd, ripeningEnd, ripeningSinceMillis, dirtySinceMillis)
        : new Cleaning(end, purgedEnd, tombstoneEnd, nowMillis, dirtySinceMillis);
  }

  /**
   * Whether a follower can go on from its end. If it has missed a tombstone, what it holds must
   * have been copied after that tombstone did its work.
   */
  public boolean canFill(long followersEnd, long followersPurgedEnd) {
    return followersPurgedEnd == purgedEnd
        || followersEnd >= Math.max(purgedEnd, followersPurgedEnd);
  }

  /** Whether this copy's batches can stand in another without bringing a deleted key back. */
  public boolean canMend(long othersCleanEnd, long othersPurgedEnd) {
    return othersPurgedEnd <= Math.max(cleanEnd, purgedEnd)
        && purgedEnd <= Math.max(othersCleanEnd, othersPurgedEnd);
  }

  /** The batches from this offset on may have come from a copy that is compacted less. */
  Cleaning mendedFrom(long offset) {
    return new Cleaning(
        Math.min(cleanEnd, offset),
        purgedEnd,
        ripeningEnd > offset ? 0 : ripeningEnd,
        ripeningSinceMillis,
        dirtySinceMillis);
  }

  Cleaning before(long offset) {
    Cleaning rest = mendedFrom(offset);
    return new Cleaning(
        rest.cleanEnd,
        Math.min(purgedEnd, offset),
        rest.ripeningEnd,
        ripeningSinceMillis,
        dirtySinceMillis);
  }

  void write(DataOutput out) throws IOException {
    out.writeLong(cleanEnd);
    out.writeLong(purgedEnd);
    out.writeLong(ripeningEnd);
    out.writeLong(ripeningSinceMillis);
    out.writeLong(dirtySinceMillis);
  }

  static Cleaning read(DataInput in) throws IOException {
    return new Cleaning(in.readLong(), in.readLong(), in.readLong(), in.readLong(), in.readLong());
  }
}
