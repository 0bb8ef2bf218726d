package dev.gyre.producer;

import static java.util.Objects.requireNonNull;
import static java.util.concurrent.TimeUnit.NANOSECONDS;

import dev.gyre.client.net.Deadline;
import dev.gyre.protocol.ErrorCode;
import dev.gyre.protocol.GyreException;
import java.util.LinkedHashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Knows which batches are unfinished and which failures are unreported, for flush and close. */
final class Ledger {
  /**
   * By number, oldest first: how many batches have no outcome yet. Several have one number when a
   * batch has been divided.
   */
  private final Map<Long, Integer> unsettled = new LinkedHashMap<>();

  /** The same, and those whose futures are still being completed. */
  private final Map<Long, Integer> unfinished = new LinkedHashMap<>();

  private long begun;
  private boolean closed;

  /** How many sends have ever failed, and how many of those some flush has reported. */
  private volatile long failures;

  private long reported;

  /** The first of the latest run of failures. */
  private @Nullable GyreException example;

  /** {@link #failures} as it was at the thread's first send since its last flush. */
  private final ThreadLocal<Long> failuresBeforeOwnSends = ThreadLocal.withInitial(() -> failures);

  /**
   * A thread that has its value there, and need not look. Only that thread's own writes matter to
   * it.
   */
  private @Nullable Thread noted;

  /** Makes this thread's next flush report later failures, even if another's has done so. */
  void noteSender() {
    Thread self = Thread.currentThread();
    if (!self.equals(noted)) {
      failuresBeforeOwnSends.get();
      if (noted == null) {
        noted = self;
      }
    }
  }

  synchronized void begin(Batch batch) {
    if (closed) {
      throw refuseAfterClose();
    }
    batch.numbered(begun++);
    count(unsettled, batch, 1);
    count(unfinished, batch, 1);
  }

  /** A flush that waits for the batch now waits for all its parts. */
  synchronized void divide(Batch batch, int parts) {
    count(unsettled, batch, parts - 1);
    count(unfinished, batch, parts - 1);
  }

  synchronized void settle(Batch batch) {
    GyreException failure = batch.failure();
    if (failure != null) {
      failed(failure, batch.recordCount());
    }
    count(unsettled, batch, -1);
    notifyAll();
  }

  synchronized void finish(Batch batch) {
    count(unfinished, batch, -1);
    notifyAll();
  }

  synchronized void failed(GyreException cause, int records) {
    example = failures == reported ? cause : example;
    failures += records;
  }

  /**
   * It counts as a failure too, since a callback that sends during close has nobody to throw to.
   */
  IllegalStateException refuseAfterClose() {
    failed(new SendException(ErrorCode.CLOSED, "The producer was being closed.", false, null), 1);
    return new IllegalStateException("The producer is closed.");
  }

  synchronized void close() {
    closed = true;
  }

  /**
   * Waits for the batches begun so far, and throws if there is a failure to report.
   *
   * @param inCallback whether the caller is what completes futures, and so cannot wait for that
   */
  synchronized void awaitAll(Deadline deadline, boolean inCallback) {
    long known = Math.min(reported, failuresBeforeOwnSends.get());
    long end = begun;
    Map<Long, Integer> awaited = inCallback ? unsettled : unfinished;
    try {
      while (!awaited.isEmpty() && awaited.keySet().iterator().next() < end) {
        long nanos = deadline.remainingNanos();
        if (nanos <= 0) {
          throw new GyreException(
              ErrorCode.TIMED_OUT, "Blocked callbacks keep earlier sends from completing.");
        }
        NANOSECONDS.timedWait(this, nanos);
      }
    } catch (InterruptedException e) {
      throw GyreException.interrupted("sends that may yet be stored", e);
    }
    failuresBeforeOwnSends.remove();
    noted = null;
    reported = failures;
    long count = failures - known;
    if (count > 0) {
      GyreException cause = requireNonNull(example);
      String prefix = count == 1 ? "A send failed: " : count + " sends failed, such as: ";
      throw new GyreException(cause.code(), prefix + cause.getMessage(), cause);
    }
  }

  private static void count(Map<Long, Integer> counts, Batch batch, int change) {
    counts.merge(batch.number(), change, (had, more) -> had + more == 0 ? null : had + more);
  }
}
