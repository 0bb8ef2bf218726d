package dev.gyre.broker;

import com.sun.management.UnixOperatingSystemMXBean;
import java.lang.management.ManagementFactory;

/**
 * Shares out the process's file descriptors, so that neither partitions nor connections can take
 * the last ones, which the journal and the checkpoints need.
 */
record Descriptors(long limit) {
  /** Two mappings each, within Linux's default of 65,530. */
  private static final int MAX_OPEN_SEGMENTS = 16_384;

  static Descriptors ofProcess() {
    return new Descriptors(
        ManagementFactory.getOperatingSystemMXBean() instanceof UnixOperatingSystemMXBean unix
            ? unix.getMaxFileDescriptorCount()
            : Integer.MAX_VALUE);
  }

  /** They take two each, so 30% in all. */
  int openSegments() {
    return (int) Math.min(MAX_OPEN_SEGMENTS, limit * 15 / 100);
  }

  /** Each may have a segment open that it is being sent, so 50% in all. */
  int connections(int wanted) {
    return (int) Math.min(wanted, limit / 4);
  }
}
