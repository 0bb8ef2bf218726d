package dev.gyre.bench;

import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.kafka.clients.consumer.CooperativeStickyAssignor;

/** The settings of Kafka's clients that a sweep tries. Each list starts with a likely winner. */
final class KafkaTuning {
  /**
   * The threads with which a broker fetches from each other one. It has one unless a row says so.
   */
  static final String FETCHERS = "num.replica.fetchers";

  static final String QUICK_HEARTBEAT_MILLIS = "20";

  // The two protocols for groups.
  static final Map<String, String> CLASSIC =
      Map.of(
          "group.protocol",
          "classic",
          "partition.assignment.strategy",
          CooperativeStickyAssignor.class.getName());
  static final Map<String, String> CONSUMER = Map.of("group.protocol", "consumer");

  private static final int KB = 1 << 10;
  private static final int MB = 1 << 20;

  /** As a socket buffer's size, this lets the kernel grow the buffer. */
  private static final int AUTOMATIC = -1;

  private KafkaTuning() {}

  static List<Map<String, String>> forProducing(int partitions) {
    // Among many partitions a batch fills slowly, so it needs a longer linger, and no round would
    // fill one of 1 MB.
    return partitions > 100
        ? List.of(
            producer(partitions, 64 * KB, 500, 16 * MB),
            producer(partitions, 16 * KB, 100, 16 * MB),
            producer(partitions, 32 * KB, 20, 16 * MB),
            producer(partitions, 32 * KB, 500, 4 * MB),
            producer(partitions, 128 * KB, 1000, 16 * MB),
            producer(partitions, 256 * KB, 2000, 16 * MB))
        : List.of(
            producer(partitions, 256 * KB, 50, 8 * MB),
            producer(partitions, 64 * KB, 20, 8 * MB),
            producer(partitions, 128 * KB, 20, 1 * MB),
            producer(partitions, 256 * KB, 5, 8 * MB),
            producer(partitions, 512 * KB, 100, 8 * MB),
            producer(partitions, 1 * MB, 20, 16 * MB),
            producer(partitions, 1 * MB, 200, 2 * MB));
  }

  /** How a topic is filled for reading: with large batches, which are the cheapest to read. */
  static Map<String, String> forFilling(int partitions) {
    return forProducing(partitions).get(0);
  }

  static List<Map<String, String>> forConsuming() {
    return List.of(
        consumer(1 * MB, 50 * MB, 5_000, AUTOMATIC),
        consumer(1 * MB, 50 * MB, 500, AUTOMATIC),
        consumer(1 * MB, 50 * MB, 100_000, AUTOMATIC),
        consumer(1 * MB, 1 * MB, 5_000, AUTOMATIC),
        consumer(1 * MB, 4 * MB, 2_000, AUTOMATIC),
        consumer(1 * MB, 4 * MB, 2_000, 4 * MB),
        consumer(4 * MB, 50 * MB, 5_000, AUTOMATIC));
  }

  /** The likeliest winners among those for reading alone, under each protocol. */
  static List<Map<String, String>> forGroupConsuming() {
    return Stream.of(
            consumer(4 * MB, 50 * MB, 5_000, AUTOMATIC),
            consumer(1 * MB, 50 * MB, 5_000, AUTOMATIC),
            consumer(1 * MB, 4 * MB, 2_000, AUTOMATIC))
        .flatMap(fetching -> forCommitting().stream().map(protocol -> merge(fetching, protocol)))
        .toList();
  }

  static List<Map<String, String>> forCommitting() {
    return List.of(CLASSIC, CONSUMER);
  }

  /** No pause between attempts or fetches adds to the wait for a heartbeat. */
  static Map<String, String> forJoining(Map<String, String> protocol, boolean quickHeartbeats) {
    Map<String, String> settings = merge(withQuickRetries(), protocol);
    settings.put("fetch.max.wait.ms", "5");
    if (quickHeartbeats && protocol.equals(CLASSIC)) {
      settings.put("heartbeat.interval.ms", QUICK_HEARTBEAT_MILLIS);
    }
    return settings;
  }

  /** The interval of a member that has these settings. */
  static Duration heartbeatOf(Map<String, String> member, Setup setup) {
    if (setup == Setup.QUICK_HEARTBEATS) {
      return Duration.ofMillis(Long.parseLong(QUICK_HEARTBEAT_MILLIS));
    }
    return Duration.ofSeconds("classic".equals(member.get("group.protocol")) ? 3 : 5);
  }

  static Map<String, String> merge(Map<String, String> some, Map<String, String> more) {
    Map<String, String> all = new HashMap<>(some);
    all.putAll(more);
    return all;
  }

  static List<Map<String, String>> forLatency() {
    return List.of(
        Map.of("linger.ms", "0", "max.in.flight.requests.per.connection", "5"),
        Map.of("linger.ms", "0", "max.in.flight.requests.per.connection", "1"));
  }

  /**
   * A broker serves a connection's next request only once the last is replicated, so a linger may
   * pay.
   */
  static List<Map<String, String>> forReplicatedLatency() {
    return Stream.concat(
            forLatency().stream(),
            Stream.of(Map.of("linger.ms", "5", "max.in.flight.requests.per.connection", "1")))
        .toList();
  }

  /** These are the brokers' settings. */
  static List<Map<String, String>> forMoving() {
    return Stream.of("2", "1", "4", "8").map(count -> Map.of(FETCHERS, count)).toList();
  }

  /** A change of leader waits out no timeout, but the producer's pauses between attempts count. */
  static List<Map<String, String>> forLatencyDuringMoves() {
    return forLatency().stream().map(candidate -> merge(withQuickRetries(), candidate)).toList();
  }

  static Map<String, String> withDefaultTimeouts() {
    return Map.of("linger.ms", "0");
  }

  /** A clean stop waits out no timeout, but the producer's pauses between attempts count. */
  static Map<String, String> withQuickRetries() {
    return Map.of(
        "linger.ms", "0",
        "retry.backoff.ms", "10",
        "retry.backoff.max.ms", "50",
        "reconnect.backoff.ms", "10",
        "reconnect.backoff.max.ms", "100");
  }

  static Map<String, String> withShortTimeouts() {
    Map<String, String> settings = new HashMap<>(withQuickRetries());
    settings.put("request.timeout.ms", "500");
    settings.put("metadata.max.age.ms", "250");
    settings.put("socket.connection.setup.timeout.ms", "500");
    settings.put("socket.connection.setup.timeout.max.ms", "500");
    return settings;
  }

  private static Map<String, String> producer(
      int partitions, int batchBytes, int lingerMillis, int requestBytes) {
    // Every partition can have one batch filling and one in flight, and never less than 64 MB.
    long bufferBytes = Math.max(64 * MB, 2L * partitions * batchBytes);
    return Map.of(
        "batch.size", Integer.toString(batchBytes),
        "linger.ms", Integer.toString(lingerMillis),
        "max.request.size", Integer.toString(requestBytes),
        "buffer.memory", Long.toString(bufferBytes),
        "send.buffer.bytes", Integer.toString(AUTOMATIC));
  }

  private static Map<String, String> consumer(
      int partitionBytes, int fetchBytes, int pollRecords, int socketBytes) {
    // A fetch that finds only finished partitions would otherwise hold the connection for 500 ms.
    return Map.of(
        "max.partition.fetch.bytes", Integer.toString(partitionBytes),
        "fetch.max.bytes", Integer.toString(fetchBytes),
        "max.poll.records", Integer.toString(pollRecords),
        "receive.buffer.bytes", Integer.toString(socketBytes),
        "fetch.max.wait.ms", "5");
  }
}
