package dev.gyre.producer;

import static java.util.concurrent.TimeUnit.NANOSECONDS;

import dev.gyre.client.net.Deadline;
import dev.gyre.protocol.ErrorCode;
import dev.gyre.protocol.GyreException;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Knows which batches are unfinished and which failures are unreported, for flush and close. */
final class Ledger {
  /** Each with its number, oldest first. */
  private final LinkedHashMap<Batch, Long> unfinished = new LinkedHashMap<>();

  private long begun;
  private boolean closed;

  /** What no flush has reported. Each flush that is waiting has a tally of its own as well. */
  private Tally unreported = new Tally();

  private final List<Tally> flushes = new ArrayList<>();

  synchronized void begin(Batch batch) {
    if (closed) {
      throw new IllegalStateException("The producer is closed.");
    }
    unfinished.put(batch, begun++);
  }

  synchronized void finish(Batch batch) {
    unfinished.remove(batch);
    notifyAll();
  }

  synchronized void failed(GyreException cause, int records) {
    unreported.add(cause, records);
    flushes.forEach(flush -> flush.add(cause, records));
  }

  synchronized void close() {
    closed = true;
  }

  /** Waits for the batches begun so far, and throws if there is a failure to report. */
  synchronized void awaitAll(Deadline deadline) {
    long end = begun;
    Tally tally = unreported.copy();
    flushes.add(tally);
    try {
      while (!unfinished.isEmpty() && unfinished.values().iterator().next() < end) {
        long nanos = deadline.remainingNanos();
        if (nanos <= 0) {
          throw new GyreException(
              ErrorCode.TIMED_OUT, "Blocked callbacks keep earlier sends from completing.");
        }
        NANOSECONDS.timedWait(this, nanos);
      }
    } catch (InterruptedException e) {
      throw GyreException.interrupted("sends that may yet be stored", e);
    } finally {
      flushes.remove(tally);
    }
    unreported = new Tally();
    tally.throwIfAny();
  }

  private static final class Tally {
    private @Nullable GyreException first;
    private long records;

    void add(GyreException cause, int count) {
      first = first == null ? cause : first;
      records += count;
    }

    Tally copy() {
      var copy = new Tally();
      copy.first = first;
      copy.records = records;
      return copy;
    }

    void throwIfAny() {
      if (first != null) {
        String count = records == 1 ? "A send failed: " : records + " sends failed. The first: ";
        throw new GyreException(first.code(), count + first.getMessage(), first);
      }
    }
  }
}
