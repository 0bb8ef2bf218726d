package dev.gyre.broker.server;

import java.util.ArrayDeque;
import org.jspecify.annotations.Nullable;

/** Bytes that all connections share. Claims are granted in order. Thread-safe. */
public final class MemoryBudget {
  private final ArrayDeque<Claim> waiting = new ArrayDeque<>();
  private final long totalBytes;
  private long available;

  private record Claim(int bytes, Runnable onGranted) {}

  MemoryBudget(long bytes) {
    totalBytes = bytes;
    available = bytes;
  }

  /**
   * Returns true if the bytes are the caller's now. Otherwise {@code onGranted} runs once they are,
   * on any thread, and must not block. A connection has one claim waiting at most.
   */
  public synchronized boolean acquire(int bytes, Runnable onGranted) {
    boolean granted = tryAcquire(bytes);
    if (!granted) {
      waiting.add(new Claim(bytes, onGranted));
    }
    return granted;
  }

  synchronized boolean tryAcquire(int bytes) {
    boolean granted = waiting.isEmpty() && bytes <= available;
    if (granted) {
      available -= bytes;
    }
    return granted;
  }

  synchronized long usedBytes() {
    return totalBytes - available;
  }

  public void release(int bytes) {
    for (Claim granted = grantNext(bytes); granted != null; granted = grantNext(0)) {
      granted.onGranted.run();
    }
  }

  private synchronized @Nullable Claim grantNext(int released) {
    available += released;
    if (waiting.isEmpty() || waiting.getFirst().bytes > available) {
      return null;
    }
    available -= waiting.getFirst().bytes;
    return waiting.remove();
  }
}
