package dev.gyre.client.net;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import dev.gyre.protocol.GyreException;
import java.util.concurrent.ThreadLocalRandom;

/** Waits that double from try to try, with jitter so that clients do not return all at once. */
public final class Backoff {
  private static final long FIRST_MILLIS = 10;
  private static final long LONGEST_MILLIS = 250;

  private long ceilingMillis = FIRST_MILLIS;

  public long nextMillis() {
    long millis = ThreadLocalRandom.current().nextLong(ceilingMillis / 2, ceilingMillis + 1);
    ceilingMillis = Math.min(LONGEST_MILLIS, 2 * ceilingMillis);
    return millis;
  }

  public void reset() {
    ceilingMillis = FIRST_MILLIS;
  }

  /** Sleeps before the next try. Returns false, at once, if that would come after the deadline. */
  public boolean pause(Deadline deadline) {
    long millis = nextMillis();
    if (MILLISECONDS.toNanos(millis) >= deadline.remainingNanos()) {
      return false;
    }
    try {
      Thread.sleep(millis);
      return true;
    } catch (InterruptedException e) {
      throw GyreException.interrupted("the cluster", e);
    }
  }
}
