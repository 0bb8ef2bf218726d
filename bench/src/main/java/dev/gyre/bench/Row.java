package dev.gyre.bench;

import static dev.gyre.bench.Setup.GYRE_ALONE;
import static dev.gyre.bench.Setup.ONE_BROKER;
import static dev.gyre.bench.Setup.SHORT_TIMEOUTS;
import static dev.gyre.bench.Setup.THREE_BROKERS;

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
    Setup setup,
    Work work,
    int valueBytes,
    int partitions,
    List<Metric> metrics,
    List<Map<String, String>> kafkaCandidates) {
  enum Work {
    PRODUCE,
    CONSUME,
    LATENCY,
    /** SIGKILL. */
    KILL,
    /** SIGSTOP. */
    FREEZE,
    /** SIGTERM, and a new start. */
    RESTART;

    boolean isFault() {
      return this == KILL || this == FREEZE || this == RESTART;
    }
  }

  /**
   * A row whose name ends like this has Gyre complete futures. Kafka's producer always makes them.
   */
  private static final String FUTURES = "-futures";

  /** In the order of their setups. Faults come last, because they leave cold brokers behind. */
  static final List<Row> ALL =
      List.of(
          produce("produce-100b", ONE_BROKER, 100, 12, Metric.records(3)),
          produce("produce-100b" + FUTURES, ONE_BROKER, 100, 12, Metric.records(3)),
          produce("produce-1kb", ONE_BROKER, 1024, 12, Metric.bytes(2)),
          produce("produce-1000-partitions", ONE_BROKER, 100, 1000, Metric.records(10)),
          consume("consume-100b", 100, Metric.records(3)),
          consume("consume-1kb", 1024, Metric.bytes(2)),
          latency("latency", ONE_BROKER, 3, 2, KafkaTuning.forLatency()),
          command("command-produce", Work.PRODUCE),
          command("command-consume", Work.CONSUME),
          produce("replicated-100b", THREE_BROKERS, 100, 12, Metric.records(3)),
          produce("replicated-1kb", THREE_BROKERS, 1024, 12, Metric.bytes(2)),
          latency("replicated-latency", THREE_BROKERS, 10, 10, KafkaTuning.forReplicatedLatency()),
          fault("kill", THREE_BROKERS, Work.KILL, Metric.longestStall(10, 1000)),
          fault("freeze", THREE_BROKERS, Work.FREEZE, Metric.longestStall(0, 7000)),
          fault("restart", THREE_BROKERS, Work.RESTART, Metric.longestStall(0, 250)),
          fault("kill-tuned", SHORT_TIMEOUTS, Work.KILL, Metric.longestStall(0, 1000)),
          fault("freeze-tuned", SHORT_TIMEOUTS, Work.FREEZE, Metric.longestStall(0, 7000)));

  private static final int PACE_OF_ONE_BROKER = 10_000;
  private static final int PACE_WITH_REPLICAS = 1_000;

  private static Row produce(
      String name, Setup setup, int valueBytes, int partitions, Metric metric) {
    return new Row(
        name,
        setup,
        Work.PRODUCE,
        valueBytes,
        partitions,
        List.of(metric),
        KafkaTuning.forProducing(partitions));
  }

  private static Row consume(String name, int valueBytes, Metric metric) {
    return new Row(
        name,
        ONE_BROKER,
        Work.CONSUME,
        valueBytes,
        12,
        List.of(metric),
        KafkaTuning.forConsuming());
  }

  private static Row latency(
      String name,
      Setup setup,
      int p50Target,
      int p99Target,
      List<Map<String, String>> candidates) {
    List<Metric> metrics = List.of(Metric.p50(p50Target), Metric.p99(p99Target));
    return new Row(name, setup, Work.LATENCY, 100, 12, metrics, candidates);
  }

  private static Row command(String name, Work work) {
    return new Row(
        name, GYRE_ALONE, work, TextRecords.VALUE_BYTES, 12, List.of(Metric.records(0)), List.of());
  }

  private static Row fault(String name, Setup setup, Work work, Metric metric) {
    Map<String, String> producer =
        work == Work.RESTART
            ? KafkaTuning.withQuickRetries()
            : setup == SHORT_TIMEOUTS
                ? KafkaTuning.withShortTimeouts()
                : KafkaTuning.withDefaultTimeouts();
    return new Row(name, setup, work, 100, 12, List.of(metric), List.of(producer));
  }

  int replicas() {
    return setup.brokers;
  }

  Order.Job job(Load load, Map<String, String> settings) {
    return new Order.Job(work, partitions, replicas(), load, settings);
  }

  Map<String, String> gyreSettings() {
    return name.endsWith(FUTURES) ? Map.of("completion", "future") : Map.of();
  }

  /**
   * A round's load, where {@code bytes} count every replica. A latency round is twice as long, so
   * that its tail has enough records. Before a fault, the time is that of the lead-in.
   */
  Load load(long bytes, Duration time) {
    long records = Math.max(1, bytes / replicas() / Load.recordBytes(valueBytes));
    if (work == Work.PRODUCE || work == Work.CONSUME) {
      return new Load(valueBytes, records, time.toNanos(), 0);
    }
    int pace = replicas() == 1 ? PACE_OF_ONE_BROKER : PACE_WITH_REPLICAS;
    Duration length = work.isFault() ? time : time.multipliedBy(2);
    long paced = length.toMillis() * pace / 1000;
    return new Load(valueBytes, Math.min(records, paced), length.toNanos(), pace);
  }
}
