package dev.gyre.client;

/**
 * One replica that is to be copied.
 *
 * @param from the broker that gives its replica up, or the leader where the count grows
 * @param bytes the size of the leader's copy, or {@link #UNKNOWN} while no leader answers
 * @param copied how much of that the target has, or {@link #UNKNOWN} while it does not answer
 * @param problem why it cannot go on, with the remedy; else empty
 */
public record Move(
    String topic, int partition, int from, int to, long bytes, long copied, String problem) {
  public static final long UNKNOWN = -1;

  /** The bytes that are known to be left to copy. */
  public long remaining() {
    return Math.max(0, bytes - Math.max(0, copied));
  }
}
