package dev.gyre.cli.bench;

import dev.gyre.cli.shell.CommandException;
import java.time.Duration;
import java.util.concurrent.atomic.AtomicReference;
import java.util.concurrent.atomic.LongAdder;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;

/** Counts the completions of one producer's records, on whichever threads they arrive. */
public final class Acks {
  private static final long RECHECK_NANOS = 100_000;

  private final LongAdder stored = new LongAdder();
  private final AtomicReference<@Nullable Throwable> firstFailure = new AtomicReference<>();

  /** Notes one record's outcome: null if it was stored. */
  public void add(@Nullable Throwable failure) {
    if (failure == null) {
      stored.increment();
    } else {
      firstFailure.compareAndSet(null, failure);
    }
  }

  void checkNoneFailed() {
    Throwable failure = firstFailure.get();
    if (failure != null) {
      throw new CommandException("A send failed: " + failure.getMessage(), failure);
    }
  }

  /** Waits for the callbacks that are still running after a flush. */
  void await(long sent, Duration patience) {
    long start = System.nanoTime();
    while (stored.sum() < sent && System.nanoTime() - start < patience.toNanos()) {
      checkNoneFailed();
      LockSupport.parkNanos(RECHECK_NANOS);
    }
    checkNoneFailed();
    if (stored.sum() != sent) {
      throw new CommandException(
          "%d records were sent, and %d acknowledged.".formatted(sent, stored.sum()));
    }
  }
}
