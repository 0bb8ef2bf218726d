package dev.gyre.broker.server;

import dev.gyre.protocol.message.Credit;
import java.util.ArrayDeque;

/**
 * Bounds what a follower has been sent for moves and has not stored yet. One that is slower than
 * the throttle would otherwise queue all of its credit, and the records that commits wait for would
 * queue behind that. It stores deliveries in order, so its grants tell how far it is.
 */
final class CopyWindow {
  /** More than a follower keeps back from its grants, or each would wait for the other. */
  private static final int MIN_BYTES = 2 * Credit.FOLLOWER_GRANT_BYTES;

  /** The longest round trip at which copies still reach the throttle. */
  private static final int MILLIS = 20;

  /** A paced delivery, and where it ends among all the connection's. */
  private record Unstored(int bytes, long end) {}

  private final ArrayDeque<Unstored> unstored = new ArrayDeque<>();
  private long unstoredBytes;
  private long sentBytes;
  private long storedBytes;
  private long limitBytes = MIN_BYTES;

  void setRate(long bytesPerSecond) {
    limitBytes = Math.max(MIN_BYTES, bytesPerSecond / 1000 * MILLIS);
  }

  /** Takes the cost of every delivery. */
  void onSent(int bytes, boolean isPaced) {
    sentBytes += bytes;
    if (isPaced) {
      unstored.add(new Unstored(bytes, sentBytes));
      unstoredBytes += bytes;
    }
  }

  /** The first grant comes before anything is sent, and stands for nothing stored. */
  void onGranted(int bytes) {
    storedBytes = Math.min(sentBytes, storedBytes + bytes);
    while (!unstored.isEmpty() && unstored.getFirst().end <= storedBytes) {
      unstoredBytes -= unstored.remove().bytes;
    }
  }

  boolean isOpen() {
    return unstoredBytes < limitBytes;
  }
}
