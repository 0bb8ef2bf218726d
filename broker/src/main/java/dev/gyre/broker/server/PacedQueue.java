package dev.gyre.broker.server;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.TreeSet;

/**
 * The streams that copy for moves, and the allowance that they share. The oldest is served first,
 * so copies end one after another. Rounds are small and evenly spaced, so a commit never waits
 * behind much.
 */
final class PacedQueue<T> {
  private static final int ROUNDS_PER_SECOND = 400;
  private static final int MIN_ROUND_BYTES = 4 << 10;

  /** How much lateness can be made up for. */
  private static final double MAX_SAVED_SECONDS = 0.02;

  private final TreeSet<T> ready;
  private double bytesPerSecond;

  /** What may be sent now. A batch is never split, so this can go far below zero. */
  private double allowanceBytes;

  private long lastNanos;

  PacedQueue(Comparator<T> age, long nowNanos) {
    ready = new TreeSet<>(age);
    lastNanos = nowNanos;
  }

  void setRate(long rate, long nowNanos) {
    earn(nowNanos);
    bytesPerSecond = (double) rate;
  }

  void add(T stream) {
    ready.add(stream);
  }

  boolean remove(T stream) {
    return ready.remove(stream);
  }

  boolean isEmpty() {
    return ready.isEmpty();
  }

  /** The streams of the next round, or none if that has to wait. */
  List<T> take(int max, long nowNanos) {
    var round = new ArrayList<T>();
    if (delayNanos(nowNanos) == 0) {
      for (T stream; round.size() < max && (stream = ready.pollFirst()) != null; ) {
        round.add(stream);
      }
    }
    return round;
  }

  /** Rounds that come late are larger, so that the rate holds. */
  int roundBytes() {
    return (int)
        Math.max(Math.max(MIN_ROUND_BYTES, bytesPerSecond / ROUNDS_PER_SECOND), allowanceBytes);
  }

  void spend(int bytes) {
    allowanceBytes -= bytes;
  }

  /** How long until a round may start, at the present rate. */
  long delayNanos(long nowNanos) {
    earn(nowNanos);
    return allowanceBytes >= 0 ? 0 : (long) Math.ceil(-allowanceBytes / bytesPerSecond * 1e9);
  }

  private void earn(long nowNanos) {
    allowanceBytes =
        Math.min(
            bytesPerSecond * MAX_SAVED_SECONDS,
            allowanceBytes + bytesPerSecond * (nowNanos - lastNanos) / 1e9);
    lastNanos = nowNanos;
  }
}
