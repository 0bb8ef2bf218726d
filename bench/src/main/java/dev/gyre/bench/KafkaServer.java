package dev.gyre.bench;

import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/**
 * The settings of Kafka's nodes. Each is a broker, and may be a member of the controller quorum.
 */
final class KafkaServer {
  /** Those of kafka-server-start.sh and kafka-run-class.sh. */
  static final List<String> JVM_OPTIONS =
      List.of(
          "-Xms1G",
          "-Xmx1G",
          "-XX:+UseG1GC",
          "-XX:MaxGCPauseMillis=20",
          "-XX:InitiatingHeapOccupancyPercent=35",
          "-XX:+ExplicitGCInvokesConcurrent",
          "-XX:MaxInlineLevel=15");

  /**
   * A quorum's fetch waits up to 500 ms for news, which no setting changes, so its timeouts have to
   * stay well above that.
   */
  private static final Map<String, String> SHORT_TIMEOUTS =
      Map.of(
          "broker.session.timeout.ms", "1000",
          "broker.heartbeat.interval.ms", "200",
          "controller.quorum.fetch.timeout.ms", "1000",
          "controller.quorum.request.timeout.ms", "1000",
          "controller.quorum.election.timeout.ms", "500",
          "controller.quorum.election.backoff.max.ms", "250",
          "replica.lag.time.max.ms", "1000",
          "replica.socket.timeout.ms", "1000",
          "replica.fetch.wait.max.ms", "250",
          "replica.fetch.backoff.ms", "50");

  /**
   * A new replica would otherwise wait a second if it asks before its leader knows of it, and half
   * a second for a fetch that is under way or throttled.
   */
  private static final Map<String, String> QUICK_MOVES =
      Map.of("replica.fetch.backoff.ms", "10", "replica.fetch.wait.max.ms", "50");

  /** A lone broker could not hold offsets, and a new group would wait 3 s for more members. */
  private static final Map<String, String> GROUPS =
      Map.of("offsets.topic.replication.factor", "1", "group.initial.rebalance.delay.ms", "0");

  /** Under the newer protocol the broker sets the pace, and also waits between two assignments. */
  private static final Map<String, String> QUICK_HEARTBEATS =
      Map.of(
          "group.consumer.heartbeat.interval.ms",
          KafkaTuning.QUICK_HEARTBEAT_MILLIS,
          "group.consumer.min.heartbeat.interval.ms",
          KafkaTuning.QUICK_HEARTBEAT_MILLIS,
          "group.consumer.assignment.interval.ms",
          "0",
          "group.consumer.assignor.offload.enable",
          "false");

  /**
   * One fetch of a follower takes the largest request of a producer. The last two make a deleted
   * topic go at once, and not a minute later in Gyre's round.
   */
  private static final String COMMON =
      """
      process.roles=broker%5$s
      node.id=%1$d
      listeners=PLAINTEXT://%2$s%3$s
      advertised.listeners=PLAINTEXT://%2$s
      controller.listener.names=CONTROLLER
      listener.security.protocol.map=PLAINTEXT:PLAINTEXT,CONTROLLER:PLAINTEXT
      controller.quorum.voters=%4$s
      log.dirs=kafka-%1$d
      auto.create.topics.enable=false
      message.max.bytes=16777216
      socket.send.buffer.bytes=-1
      socket.receive.buffer.bytes=-1
      replica.socket.receive.buffer.bytes=-1
      replica.fetch.max.bytes=4194304
      replica.fetch.response.max.bytes=16777216
      log.initial.task.delay.ms=0
      log.segment.delete.delay.ms=50
      """;

  private KafkaServer() {}

  /** What a setup changes. */
  static Map<String, String> timeouts(Setup setup) {
    return switch (setup) {
      case SHORT_TIMEOUTS -> SHORT_TIMEOUTS;
      case ONE_BROKER -> GROUPS;
      case QUICK_HEARTBEATS -> KafkaTuning.merge(GROUPS, QUICK_HEARTBEATS);
      case FOUR_BROKERS -> QUICK_MOVES;
      default -> Map.of();
    };
  }

  /** A node's properties file, given the addresses of all nodes in the order of their ids. */
  static String properties(Setup setup, int id, List<String> brokers, List<String> controllers) {
    int quorum = setup == Setup.FOUR_BROKERS ? 1 : controllers.size();
    String voters =
        IntStream.range(0, quorum)
            .mapToObj(at -> (at + 1) + "@" + controllers.get(at))
            .collect(Collectors.joining(","));
    return COMMON.formatted(
            id,
            brokers.get(id - 1),
            id <= quorum ? ",CONTROLLER://" + controllers.get(id - 1) : "",
            voters,
            id <= quorum ? ",controller" : "")
        + Report.text(timeouts(setup)).replace(' ', '\n');
  }
}
