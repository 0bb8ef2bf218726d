package dev.gyre.bench;

import static java.util.Objects.requireNonNull;

import dev.gyre.cli.bench.Result;
import java.util.function.ToDoubleFunction;

/**
 * A figure that a round yields.
 *
 * @param label tells it from the row's other metrics
 * @param target how many times better than Kafka's the figure should be, or 0 for no such target
 * @param limit what the figure may reach in Gyre's worst round, or 0 for no limit
 */
record Metric(
    String label,
    String unit,
    ToDoubleFunction<Result> figure,
    boolean lessIsBetter,
    int target,
    int limit) {
  static Metric records(int target) {
    return new Metric("", "M/s", result -> result.recordsPerSecond() / 1e6, false, target, 0);
  }

  static Metric bytes(int target) {
    return new Metric("", "MB/s", Result::megabytesPerSecond, false, target, 0);
  }

  static Metric p50(int target) {
    return new Metric(
        "p50", "ms", result -> requireNonNull(result.latency()).p50(), true, target, 0);
  }

  static Metric p99(int target) {
    return new Metric(
        "p99", "ms", result -> requireNonNull(result.latency()).p99(), true, target, 0);
  }

  static Metric longestStall(int target, int limitMillis) {
    return new Metric(
        "longest stall",
        "ms",
        result -> requireNonNull(result.latency()).max(),
        true,
        target,
        limitMillis);
  }

  String text(Result result) {
    return Report.number(of(result)) + " " + unit;
  }

  double of(Result result) {
    return figure.applyAsDouble(result);
  }

  /** The figure, turned so that more is better. */
  double score(double value) {
    return lessIsBetter ? 1 / value : value;
  }
}
