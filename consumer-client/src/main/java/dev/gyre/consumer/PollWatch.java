package dev.gyre.consumer;

import java.time.Duration;
import java.util.function.Supplier;

/**
 * Knows when the application's code has had the polling thread for too long, between polls or in a
 * callback. The polling thread tells it, and any thread may ask.
 */
final class PollWatch {
  private final long timeoutNanos;
  private volatile boolean waiting;
  private volatile long sinceNanos = System.nanoTime();

  PollWatch(Duration timeout) {
    timeoutNanos = timeout.toNanos();
  }

  void restart() {
    sinceNanos = System.nanoTime();
  }

  /** For a wait in which none of the application's code runs. */
  <T> T excuse(Supplier<T> wait) {
    waiting = true;
    try {
      return wait.get();
    } finally {
      restart();
      waiting = false;
    }
  }

  boolean isOverdue(long nowNanos) {
    return !waiting && nowNanos - sinceNanos > timeoutNanos;
  }
}
