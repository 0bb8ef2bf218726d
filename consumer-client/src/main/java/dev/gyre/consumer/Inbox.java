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
  private boolean nudged;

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

  /** Has the poll that is waiting, or else the next, look at its partitions again. */
  synchronized void nudge() {
    nudged = true;
    notifyAll();
  }

  /** Waits for a nudge, or an arrival if it is wanted. False after the deadline or a wakeup. */
  synchronized boolean await(Deadline deadline, boolean wantsArrivals) {
    try {
      while (!wantsArrivals || arrivals.isEmpty()) {
        long nanos = deadline.remainingNanos();
        if (woken || nanos <= 0) {
          woken = false;
          return false;
        }
        if (nudged) {
          break;
        }
        NANOSECONDS.timedWait(this, nanos);
      }
    } catch (InterruptedException e) {
      throw GyreException.interrupted("records", e);
    }
    nudged = false;
    return true;
  }
}
