package dev.gyre.client.net;

import java.time.Duration;

/** The moment at which a wait gives up. */
public record Deadline(long nanos, Duration timeout) {
  /** Longer timeouts are cut to this, so that sums of nanoseconds cannot overflow. */
  private static final Duration LONGEST = Duration.ofDays(36_500);

  public static Deadline after(Duration timeout) {
    Duration bounded = timeout.compareTo(LONGEST) > 0 ? LONGEST : timeout;
    return new Deadline(System.nanoTime() + bounded.toNanos(), bounded);
  }

  public long startNanos() {
    return nanos - timeout.toNanos();
  }

  public long remainingNanos() {
    return nanos - System.nanoTime();
  }

  /** Returns the timeout, or throws {@link IllegalArgumentException} unless it is above zero. */
  public static Duration checkPositive(String name, Duration timeout) {
    if (timeout.isNegative() || timeout.isZero()) {
      throw new IllegalArgumentException(
          "The " + name + " must be above zero, and is " + timeout + ".");
    }
    return timeout;
  }

  /** A timeout as users write it. */
  public static String format(Duration timeout) {
    long millis = timeout.toMillis();
    return millis % 1000 == 0 ? millis / 1000 + "s" : millis + "ms";
  }
}
