package dev.gyre.cli.bench;

import com.fasterxml.jackson.annotation.JsonInclude;
import org.HdrHistogram.Histogram;
import org.jspecify.annotations.Nullable;

/**
 * What the timed part of a round did.
 *
 * @param bytes of keys and values
 * @param latency only from the workloads that send on a schedule
 */
public record Result(
    long records,
    long bytes,
    long nanos,
    @Nullable Latency latency,
    @JsonInclude(JsonInclude.Include.NON_NULL) @Nullable Join join) {
  public Result(long records, long bytes, long nanos, @Nullable Latency latency) {
    this(records, bytes, nanos, latency, null);
  }

  /**
   * Milliseconds, while a member joined a group.
   *
   * @param longestGap between two deliveries of one partition, to whichever member
   * @param firstRecord until the newcomer had one
   */
  public record Join(double longestGap, double firstRecord) {}

  public double recordsPerSecond() {
    return records * 1e9 / nanos;
  }

  /** In units of 1,000,000 bytes. */
  public double megabytesPerSecond() {
    return bytes * 1e3 / nanos;
  }

  /**
   * Milliseconds from when a send was due until the record was received or, in a stall round,
   * acknowledged.
   */
  public record Latency(double p50, double p99, double p999, double max) {
    static Latency of(Histogram nanos) {
      return new Latency(
          nanos.getValueAtPercentile(50) / 1e6,
          nanos.getValueAtPercentile(99) / 1e6,
          nanos.getValueAtPercentile(99.9) / 1e6,
          nanos.getMaxValue() / 1e6);
    }
  }
}
