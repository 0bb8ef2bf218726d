package dev.gyre.bench;

import static java.util.Objects.requireNonNull;

import dev.gyre.cli.bench.Result;
import java.io.IOException;
import java.time.Duration;
import java.util.Map;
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

  /** The timed part of a round. */
  interface Timed {
    Result run() throws IOException;
  }

  static Sample take(Side side, Map<Side, Contender> contenders, Timed part) throws IOException {
    Contender contender = requireNonNull(contenders.get(side));
    Duration rival = cpuOfOthers(side, contenders);
    Duration servers = contender.cluster().cpu();
    Duration client = contender.worker().cpu();
    Result result = part.run();
    return new Sample(
        result,
        contender.worker().cpu().minus(client),
        contender.cluster().cpu().minus(servers),
        cpuOfOthers(side, contenders).minus(rival),
        null);
  }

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

  private static Duration cpuOfOthers(Side side, Map<Side, Contender> contenders) {
    return contenders.entrySet().stream()
        .filter(entry -> entry.getKey() != side)
        .map(entry -> entry.getValue().cpu())
        .reduce(Duration.ZERO, Duration::plus);
  }
}
