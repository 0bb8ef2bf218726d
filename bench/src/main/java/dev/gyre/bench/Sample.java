package dev.gyre.bench;

import dev.gyre.cli.bench.Result;
import java.time.Duration;

/**
 * One round of one system, and the CPU time spent during its timed part.
 *
 * @param rivalCpu of the other system, which should have been idle
 */
record Sample(Result result, Duration clientCpu, Duration serverCpu, Duration rivalCpu) {
  /** Less than this may be no more than the ticks that CPU time is counted in. */
  private static final Duration NOISE = Duration.ofMillis(50);

  /** Whether the other system took more than a twentieth of a core for each of its brokers. */
  boolean disturbed(Row row) {
    return rivalCpu.compareTo(NOISE) > 0
        && rivalCpu.toNanos() > result.nanos() * row.replicas() / 20;
  }
}
