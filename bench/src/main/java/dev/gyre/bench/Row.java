package dev.gyre.bench;

import dev.gyre.cli.bench.Load;
import java.time.Duration;
import java.util.List;
import java.util.Map;

/**
 * One comparison. To add one, add it to {@link #ALL}.
 *
 * @param metrics the first decides warm-up and Kafka's settings
 * @param kafkaCandidates the client settings to try; Kafka warms up on the first
 */
record Row(
    String name,
    Work work,
    int valueBytes,
    int partitions,
    List<Metric> metrics,
    List<Map<String, String>> kafkaCandidates) {
  enum Work {
    PRODUCE,
    CONSUME,
    LATENCY
  }

  /**
   * A row whose name ends like this has Gyre complete futures. Kafka's producer always makes them.
   */
  private static final String FUTURES = "-futures";

  static final List<Row> ALL =
      List.of(
          produce("produce-100b", 100, 12, Metric.records(3)),
          produce("produce-100b" + FUTURES, 100, 12, Metric.records(3)),
          produce("produce-1kb", 1024, 12, Metric.bytes(2)),
          produce("produce-1000-partitions", 100, 1000, Metric.records(10)),
          consume("consume-100b", 100, Metric.records(3)),
          consume("consume-1kb", 1024, Metric.bytes(2)),
          new Row(
              "latency",
              Work.LATENCY,
              100,
              12,
              List.of(Metric.p50(3), Metric.p99(2)),
              KafkaTuning.forLatency()));

  private static final int LATENCY_PER_SECOND = 10_000;

  private static Row produce(String name, int valueBytes, int partitions, Metric metric) {
    return new Row(
        name,
        Work.PRODUCE,
        valueBytes,
        partitions,
        List.of(metric),
        KafkaTuning.forProducing(partitions));
  }

  private static Row consume(String name, int valueBytes, Metric metric) {
    return new Row(name, Work.CONSUME, valueBytes, 12, List.of(metric), KafkaTuning.forConsuming());
  }

  Map<String, String> gyreSettings() {
    return name.endsWith(FUTURES) ? Map.of("completion", "future") : Map.of();
  }

  /** A round's load. A latency round is twice as long, so that its tail has enough records. */
  Load load(long bytes, Duration time) {
    long records = Math.max(1, bytes / Load.recordBytes(valueBytes));
    if (work != Work.LATENCY) {
      return new Load(valueBytes, records, time.toNanos(), 0);
    }
    Duration doubled = time.multipliedBy(2);
    long paced = doubled.toMillis() * LATENCY_PER_SECOND / 1000;
    return new Load(valueBytes, Math.min(records, paced), doubled.toNanos(), LATENCY_PER_SECOND);
  }
}
