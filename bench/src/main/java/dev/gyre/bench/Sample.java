package dev.gyre.bench;

import dev.gyre.cli.bench.Result;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/**
 * One round of one system, and the CPU time spent during its timed part.
 *
 * @param rivalCpu of the other system, which should have been idle
 * @param baseline the same work at ease: sends while nothing moves, or a plan in a warm JVM
 */
record Sample(
    Result result,
    Duration clientCpu,
    Duration serverCpu,
    Duration rivalCpu,
    @Nullable Result baseline) {
  /** Less than this may be no more than the ticks that CPU time is counted in. */
  private static final Duration NOISE = Duration.ofMillis(50);

  /** A round whose CPU time is not taken. */
  static Sample of(Result result) {
    return of(result, null);
  }

  static Sample of(Result result, @Nullable Result baseline) {
    return new Sample(result, Duration.ZERO, Duration.ZERO, Duration.ZERO, baseline);
  }

  /** Whether the other system took more than a twentieth of a core for each of its brokers. */
  boolean disturbed(Row row) {
    return rivalCpu.compareTo(NOISE) > 0
        && rivalCpu.toNanos() > result.nanos() * row.setup().brokers / 20;
  }
}
