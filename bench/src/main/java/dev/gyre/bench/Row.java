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
    GROUP_CONSUME,
    /** Blocking commits of one member. */
    COMMIT,
    /** The same in several groups at once. */
    COMMIT_MANY,
    /** A second member joins a group, under load. */
    MEMBER_JOIN,
    /** SIGKILL. */
    KILL,
    /** SIGSTOP. */
    FREEZE,
    /** SIGTERM, and a new start. */
    RESTART,
    /** Partitions go to another broker, at full speed. */
    MOVE,
    /** A fourth broker takes its share under load, at the default throttle. */
    JOIN,
    /** Three brokers become four, six and three again, under load. */
    GROW,
    /** One partition becomes sixteen and one again, under load. */
    SPLIT,
    PLAN;

    /** Whether the clients' work is what is timed. */
    boolean isLoad() {
      return this == PRODUCE || readsFill() || this == LATENCY || isCommit() || this == MEMBER_JOIN;
    }

    /** Whether all rounds read one topic, which is filled beforehand. */
    boolean readsFill() {
      return this == CONSUME || this == GROUP_CONSUME;
    }

    boolean isCommit() {
      return this == COMMIT || this == COMMIT_MANY;
    }

    /** Whether its CPU time for each GB says something. */
    boolean isCostedByBytes() {
      return this == PRODUCE || readsFill() || this == LATENCY || this == MOVE;
    }

    /** Timeouts decide a fault's rounds, which each have a lead-in. Rounds with moves are long. */
    int maxWarmUpRounds() {
      return switch (this) {
        case PRODUCE, CONSUME, LATENCY, GROUP_CONSUME, COMMIT, COMMIT_MANY, MEMBER_JOIN ->
            Integer.MAX_VALUE;
        case MOVE -> 8;
        case JOIN -> 2;
        case GROW, SPLIT -> 1;
        case KILL, FREEZE, RESTART, PLAN -> 0;
      };
    }

    boolean isFault() {
      return this == KILL || this == FREEZE || this == RESTART;
    }
  }

  /**
   * A row whose name ends like this has Gyre complete futures. Kafka's producer always makes them.
   */
  private static final String FUTURES = "-futures";

  /**
   * In the order of their setups. Faults come last in theirs, because they leave cold brokers
   * behind.
   */
  static final List<Row> ALL =
      List.of(
          produce("produce-100b", ONE_BROKER, 100, 12, Metric.records(3)),
          produce("produce-100b" + FUTURES, ONE_BROKER, 100, 12, Metric.records(3)),
          produce("produce-1kb", ONE_BROKER, 1024, 12, Metric.bytes(2)),
          produce("produce-1000-partitions", ONE_BROKER, 100, 1000, Metric.records(10)),
          consume("consume-100b", 100, Metric.records(3)),
          consume("consume-1kb", 1024, Metric.bytes(2)),
          latency("latency", ONE_BROKER, 3, 2, KafkaTuning.forLatency()),
          groupConsume("group-consume-100b", 100, Metric.records(3)),
          groupConsume("group-consume-1kb", 1024, Metric.bytes(2)),
          commit("commit", Work.COMMIT),
          commit("commit-8-groups", Work.COMMIT_MANY),
          join("join-classic", ONE_BROKER, KafkaTuning.CLASSIC),
          join("join-consumer", ONE_BROKER, KafkaTuning.CONSUMER),
          kafkaClients("kafka-produce-100b", Work.PRODUCE, 100, Metric.records(1)),
          kafkaClients("kafka-produce-1kb", Work.PRODUCE, 1024, Metric.bytes(1)),
          kafkaClients("kafka-consume-100b", Work.CONSUME, 100, Metric.records(1)),
          kafkaClients("kafka-consume-1kb", Work.CONSUME, 1024, Metric.bytes(1)),
          join("join-classic-tuned", Setup.QUICK_HEARTBEATS, KafkaTuning.CLASSIC),
          join("join-consumer-tuned", Setup.QUICK_HEARTBEATS, KafkaTuning.CONSUMER),
          command("command-produce", Work.PRODUCE),
          command("command-consume", Work.CONSUME),
          produce("replicated-100b", THREE_BROKERS, 100, 12, Metric.records(3)),
          produce("replicated-1kb", THREE_BROKERS, 1024, 12, Metric.bytes(2)),
          latency("replicated-latency", THREE_BROKERS, 10, 10, KafkaTuning.forReplicatedLatency()),
          fault("kill", THREE_BROKERS, Work.KILL, Metric.longestStall(10).neverOver(1000)),
          fault("freeze", THREE_BROKERS, Work.FREEZE, Metric.longestStall(0).neverOver(7000)),
          fault("restart", THREE_BROKERS, Work.RESTART, Metric.longestStall(0).neverOver(250)),
          fault("kill-tuned", SHORT_TIMEOUTS, Work.KILL, Metric.longestStall(0).neverOver(1000)),
          fault(
              "freeze-tuned", SHORT_TIMEOUTS, Work.FREEZE, Metric.longestStall(0).neverOver(7000)),
          new Row(
              "move",
              Setup.FOUR_BROKERS,
              Work.MOVE,
              1024,
              12,
              List.of(Metric.time("", 2)),
              KafkaTuning.forMoving()),
          new Row(
              "move-latency",
              Setup.FOUR_BROKERS,
              Work.JOIN,
              100,
              12,
              List.of(
                  Metric.p99(0),
                  Metric.quietP99(),
                  Metric.p99OverQuiet().atMost(2),
                  Metric.longestStall(0),
                  Metric.time("time", 0)),
              KafkaTuning.forLatencyDuringMoves()),
          new Row(
              "split",
              Setup.GROWING,
              Work.SPLIT,
              100,
              1,
              List.of(Metric.longestStall(0).neverOver(250)),
              List.of()),
          new Row(
              "grow",
              Setup.GROWING,
              Work.GROW,
              100,
              12,
              List.of(Metric.longestStall(0).neverOver(250)),
              List.of()),
          new Row(
              "plan",
              Setup.NO_SERVERS,
              Work.PLAN,
              0,
              100_000,
              List.of(Metric.time("cold", 0).neverOver(2), Metric.warmTime().neverOver(2)),
              List.of()));

  private static final int FILL_VALUE_BYTES = 1024;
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

  private static Row groupConsume(String name, int valueBytes, Metric metric) {
    return new Row(
        name,
        ONE_BROKER,
        Work.GROUP_CONSUME,
        valueBytes,
        12,
        List.of(metric),
        KafkaTuning.forGroupConsuming());
  }

  private static Row kafkaClients(String name, Work work, int valueBytes, Metric rate) {
    return new Row(
        name,
        Setup.KAFKA_CLIENTS,
        work,
        valueBytes,
        12,
        List.of(rate, Metric.serverCpu(2)),
        work == Work.PRODUCE ? KafkaTuning.forProducing(12) : KafkaTuning.forConsuming());
  }

  private static Row commit(String name, Work work) {
    return new Row(
        name, ONE_BROKER, work, 0, 12, List.of(Metric.commits(2)), KafkaTuning.forCommitting());
  }

  /**
   * Each protocol has a row, because one may have the shorter gap and the other the sooner record.
   */
  private static Row join(String name, Setup setup, Map<String, String> protocol) {
    return new Row(
        name,
        setup,
        Work.MEMBER_JOIN,
        100,
        12,
        List.of(Metric.longestGap(2), Metric.firstRecord(2)),
        List.of(KafkaTuning.forJoining(protocol, setup == Setup.QUICK_HEARTBEATS)));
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

  /** One round at Kafka's own heartbeats is ten seconds of load. */
  int maxWarmUpRounds() {
    return work == Work.MEMBER_JOIN && setup == ONE_BROKER ? 1 : work.maxWarmUpRounds();
  }

  int replicas() {
    return switch (work) {
      case MOVE -> 1;
      case JOIN, PLAN -> 3;
      default -> setup.brokers;
    };
  }

  /** One of several cases that the row stands for. */
  Row part(String part) {
    return new Row(
        name + " " + part, setup, work, valueBytes, partitions, metrics, kafkaCandidates);
  }

  Order.Job job(Load load, Map<String, String> settings) {
    return new Order.Job(name, work, partitions, replicas(), load, settings);
  }

  /**
   * For the client that drives Gyre.
   *
   * @param tuned what did best against Kafka; empty if Kafka is not run
   */
  Map<String, String> gyreSettings(Map<String, String> tuned) {
    if (setup == Setup.KAFKA_CLIENTS) {
      return tuned.isEmpty() ? kafkaCandidates.get(0) : tuned;
    }
    return name.endsWith(FUTURES) ? Map.of("completion", "future") : Map.of();
  }

  /** What is in the topic before it moves: twice {@code bytes} if that is all that is timed. */
  Load fill(long bytes) {
    long records =
        (work == Work.MOVE ? 2 * bytes : bytes) / replicas() / Load.recordBytes(FILL_VALUE_BYTES);
    return new Load(FILL_VALUE_BYTES, Math.max(1, records), 0, 0);
  }

  /**
   * A round's load, where {@code bytes} count every replica. A latency round is twice as long, so
   * that its tail has enough records. Before a fault or a move, the time is that of the lead-in.
   */
  Load load(long bytes, Duration time) {
    long records = Math.max(1, bytes / replicas() / Load.recordBytes(valueBytes));
    if (work.isCommit()) {
      return new Load(valueBytes, 1, time.toNanos(), 0);
    }
    if (work == Work.MEMBER_JOIN) {
      Duration heartbeat = KafkaTuning.heartbeatOf(kafkaCandidates.get(0), setup);
      long sent = PACE_OF_ONE_BROKER * (2 + 3 * heartbeat.toSeconds());
      return new Load(valueBytes, sent, heartbeat.toNanos(), PACE_OF_ONE_BROKER);
    }
    if (work == Work.PRODUCE || work.readsFill()) {
      return new Load(valueBytes, records, time.toNanos(), 0);
    }
    int pace = replicas() == 1 ? PACE_OF_ONE_BROKER : PACE_WITH_REPLICAS;
    Duration length = work.isLoad() ? time.multipliedBy(2) : time;
    long paced = length.toMillis() * pace / 1000;
    return new Load(valueBytes, Math.min(records, paced), length.toNanos(), pace);
  }
}
