package dev.gyre.consumer;

import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Lets one thread at a time into a consumer, and refuses any other. Batches live in pooled memory,
 * so a race would show other bytes instead of just failing. A poll's callbacks may come in again,
 * except to poll or close.
 */
final class Turnstile {
  private final AtomicReference<@Nullable Thread> user = new AtomicReference<>();
  private boolean polling;
  private volatile boolean closed;

  <T> T get(Supplier<T> action) {
    Thread holder = user.compareAndExchange(null, Thread.currentThread());
    if (holder != null && !holder.equals(Thread.currentThread())) {
      throw new IllegalStateException(
          "Another thread is using the consumer. Only wakeup() is thread-safe.");
    }
    try {
      if (closed) {
        throw new IllegalStateException("The consumer is closed.");
      }
      return action.get();
    } finally {
      if (holder == null) {
        user.set(null);
      }
    }
  }

  void run(Runnable action) {
    get(
        () -> {
          action.run();
          return this;
        });
  }

  <T> T poll(Supplier<T> poll) {
    return get(
        () -> {
          checkNotPolling();
          polling = true;
          try {
            return poll.get();
          } finally {
            polling = false;
          }
        });
  }

  /** Runs the action the first time, and lets nobody in afterwards. */
  void close(Runnable action) {
    if (!closed) {
      run(
          () -> {
            checkNotPolling();
            closed = true;
            action.run();
          });
    }
  }

  private void checkNotPolling() {
    if (polling) {
      throw new IllegalStateException("A callback cannot poll or close the consumer.");
    }
  }
}
