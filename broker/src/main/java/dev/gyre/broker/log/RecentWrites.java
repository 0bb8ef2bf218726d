package dev.gyre.broker.log;

import com.sun.management.OperatingSystemMXBean;
import java.lang.management.ManagementFactory;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.BooleanSupplier;

/**
 * Judges whether a segment is still in the page cache, so that its bytes are the very ones that
 * were validated, and sending them waits for no disk. A wrong guess costs time and nothing else,
 * because consumers verify every batch. The appender thread counts, and any may ask.
 */
public final class RecentWrites {
  private static final long MAX_BYTES =
      ((OperatingSystemMXBean) ManagementFactory.getOperatingSystemMXBean()).getTotalMemorySize()
          / 4;
  private static final long MAX_AGE_NANOS = TimeUnit.MINUTES.toNanos(10);

  private final AtomicLong written = new AtomicLong();

  void add(int bytes) {
    written.addAndGet(bytes);
  }

  /** The verdict on a segment that begins now, for whenever it is wanted. */
  BooleanSupplier begin() {
    long writtenBefore = written.get();
    long begunNanos = System.nanoTime();
    return () ->
        written.get() - writtenBefore < MAX_BYTES && System.nanoTime() - begunNanos < MAX_AGE_NANOS;
  }
}
