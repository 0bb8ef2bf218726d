package dev.gyre.cli.bench;

import java.nio.ByteBuffer;
import java.util.concurrent.locks.LockSupport;

/**
 * Hands out records at a steady rate, and catches up after a delay. A value's first eight bytes are
 * the time when it was due. One thread at a time runs it, and any may stop it.
 */
final class Schedule {
  private static final double NANOS_PER_SECOND = 1e9;

  /** Sends one record. */
  interface Send {
    void accept(byte[] key, byte[] value, long dueNanos);
  }

  /** Owned by the thread that runs the schedule, while it does. */
  final Tally sent = new Tally();

  private final Load load;
  private final Records records;
  private volatile boolean stopped;

  Schedule(Load load) {
    this.load = load;
    records = new Records(load.valueBytes());
  }

  /** How many of the load's records fall due in that time; one at least. */
  long recordsIn(long timeNanos) {
    long paced = (long) ((double) timeNanos * load.perSecond() / NANOS_PER_SECOND);
    return Math.max(1, Math.min(load.records(), paced));
  }

  void run(long count, Send send) {
    double intervalNanos = NANOS_PER_SECOND / load.perSecond();
    long start = System.nanoTime();
    for (long i = 0; i < count && !stopped; i++) {
      long due = start + (long) (i * intervalNanos);
      for (long early = due - System.nanoTime(); early > 0; early = due - System.nanoTime()) {
        LockSupport.parkNanos(early);
      }
      byte[] key = records.keys[(int) (i % Records.KEYS)];
      byte[] value = records.values[(int) (i % records.values.length)];
      ByteBuffer.wrap(value).putLong(due);
      send.accept(key, value, due);
      sent.accept(key, value);
    }
  }

  /** Ends the current run, and all later ones. */
  void stop() {
    stopped = true;
  }
}
