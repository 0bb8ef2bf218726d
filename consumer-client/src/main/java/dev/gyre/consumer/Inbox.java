package dev.gyre.consumer;

import static java.util.concurrent.TimeUnit.NANOSECONDS;

import dev.gyre.client.net.Deadline;
import dev.gyre.protocol.GyreException;
import java.util.ArrayDeque;
import org.jspecify.annotations.Nullable;

/** The queue from the I/O thread to the polling thread. The brokers' credit bounds it. */
final class Inbox {
  private final ArrayDeque<Arrival> arrivals = new ArrayDeque<>();
  private boolean woken;

  synchronized void add(Arrival arrival) {
    arrivals.add(arrival);
    notifyAll();
  }

  synchronized void wakeup() {
    woken = true;
    notifyAll();
  }

  synchronized @Nullable Arrival poll() {
    return arrivals.poll();
  }

  /** Returns null after the deadline or a wakeup. */
  synchronized @Nullable Arrival take(Deadline deadline) {
    try {
      for (long nanos; arrivals.isEmpty() && !woken && (nanos = deadline.remainingNanos()) > 0; ) {
        NANOSECONDS.timedWait(this, nanos);
      }
    } catch (InterruptedException e) {
      throw GyreException.interrupted("records", e);
    }
    woken &= !arrivals.isEmpty();
    return arrivals.poll();
  }
}
