package dev.gyre.cli.bench;

import dev.gyre.ring.KeyPartitioner;
import java.util.Arrays;

/** What all the members of a group have received, and how long a partition has had to wait. */
final class Deliveries {
  private final Tally received = new Tally();
  private final long[] lastNanos;
  private long longestGapNanos;

  Deliveries(int partitions, long nowNanos) {
    lastNanos = new long[partitions];
    Arrays.fill(lastNanos, nowNanos);
  }

  synchronized void add(byte[] key, byte[] value, long nowNanos) {
    // Both systems choose a key's partition alike.
    int partition = KeyPartitioner.partition(key, lastNanos.length);
    longestGapNanos = Math.max(longestGapNanos, nowNanos - lastNanos[partition]);
    lastNanos[partition] = nowNanos;
    received.accept(key, value);
  }

  /** The longest gap since the last call, those that are still open included. */
  synchronized long takeLongestGapNanos(long nowNanos) {
    long open = Arrays.stream(lastNanos).map(last -> nowNanos - last).max().orElseThrow();
    long longest = Math.max(longestGapNanos, open);
    longestGapNanos = 0;
    return longest;
  }

  /** Whether every partition has delivered after that time. */
  synchronized boolean allFlowSince(long nanos) {
    return Arrays.stream(lastNanos).allMatch(last -> last - nanos > 0);
  }

  synchronized long count() {
    return received.count();
  }

  synchronized void checkMatches(Tally sent) {
    received.checkMatches(sent);
  }
}
