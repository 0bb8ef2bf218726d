package dev.gyre.bench;

import static java.util.Objects.requireNonNull;

import dev.gyre.cli.bench.Result;
import java.util.function.ToDoubleFunction;
import org.jspecify.annotations.Nullable;

/**
 * A figure that a round yields.
 *
 * @param label tells it from the row's other metrics
 * @param target how many times better than Kafka's the figure should be, or 0 for no such target
 */
record Metric(
    String label,
    String unit,
    ToDoubleFunction<Sample> figure,
    boolean lessIsBetter,
    int target,
    @Nullable Limit limit) {
  /** What Gyre's figure may reach, in its worst round or else in its median. */
  record Limit(int value, boolean inEveryRound) {}

  static Metric records(int target) {
    return new Metric(
        "", "M/s", sample -> sample.result().recordsPerSecond() / 1e6, false, target, null);
  }

  static Metric bytes(int target) {
    return new Metric(
        "", "MB/s", sample -> sample.result().megabytesPerSecond(), false, target, null);
  }

  static Metric commits(int target) {
    return new Metric("", "/s", sample -> sample.result().recordsPerSecond(), false, target, null);
  }

  /** Nanoseconds for each byte are seconds for each GB. */
  static Metric serverCpu(int target) {
    return cost(
        "server CPU",
        "s/GB",
        sample -> (double) sample.serverCpu().toNanos() / sample.result().bytes(),
        target);
  }

  static Metric longestGap(int target) {
    return cost("longest gap", "ms", sample -> join(sample).longestGap(), target);
  }

  static Metric firstRecord(int target) {
    return cost("first record", "ms", sample -> join(sample).firstRecord(), target);
  }

  static Metric p50(int target) {
    return cost("p50", "ms", sample -> latency(sample.result()).p50(), target);
  }

  static Metric p99(int target) {
    return cost("p99", "ms", sample -> latency(sample.result()).p99(), target);
  }

  static Metric quietP99() {
    return cost("p99 when quiet", "ms", sample -> latency(baseline(sample)).p99(), 0);
  }

  static Metric p99OverQuiet() {
    return cost("p99 over quiet", "x", sample -> p99(0).of(sample) / quietP99().of(sample), 0);
  }

  static Metric longestStall(int target) {
    return cost("longest stall", "ms", sample -> latency(sample.result()).max(), target);
  }

  static Metric time(String label, int target) {
    return cost(label, "s", sample -> sample.result().nanos() / 1e9, target);
  }

  static Metric warmTime() {
    return cost("warm", "s", sample -> baseline(sample).nanos() / 1e9, 0);
  }

  Metric neverOver(int value) {
    return new Metric(label, unit, figure, lessIsBetter, target, new Limit(value, true));
  }

  Metric atMost(int value) {
    return new Metric(label, unit, figure, lessIsBetter, target, new Limit(value, false));
  }

  String text(Sample sample) {
    return Report.number(of(sample)) + " " + unit;
  }

  double of(Sample sample) {
    return figure.applyAsDouble(sample);
  }

  /** The figure, turned so that more is better. */
  double score(double value) {
    return lessIsBetter ? 1 / value : value;
  }

  private static Metric cost(
      String label, String unit, ToDoubleFunction<Sample> figure, int target) {
    return new Metric(label, unit, figure, true, target, null);
  }

  private static Result.Latency latency(Result result) {
    return requireNonNull(result.latency());
  }

  private static Result.Join join(Sample sample) {
    return requireNonNull(sample.result().join());
  }

  private static Result baseline(Sample sample) {
    return requireNonNull(sample.baseline());
  }
}
