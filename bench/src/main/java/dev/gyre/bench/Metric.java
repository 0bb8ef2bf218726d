package dev.gyre.bench;

import static java.util.Objects.requireNonNull;

import dev.gyre.cli.bench.Result;
import java.util.function.ToDoubleFunction;

/**
 * A figure that a round yields.
 *
 * @param label tells it from the row's other metrics
 * @param target how many times better than Kafka's the figure should be
 */
record Metric(
    String label, String unit, ToDoubleFunction<Result> figure, boolean lessIsBetter, int target) {
  static Metric records(int target) {
    return new Metric("", "M/s", result -> result.recordsPerSecond() / 1e6, false, target);
  }

  static Metric bytes(int target) {
    return new Metric("", "MB/s", Result::megabytesPerSecond, false, target);
  }

  static Metric p50(int target) {
    return new Metric("p50", "ms", result -> requireNonNull(result.latency()).p50(), true, target);
  }

  static Metric p99(int target) {
    return new Metric("p99", "ms", result -> requireNonNull(result.latency()).p99(), true, target);
  }

  double of(Result result) {
    return figure.applyAsDouble(result);
  }

  /** The figure, turned so that more is better. */
  double score(double value) {
    return lessIsBetter ? 1 / value : value;
  }
}
