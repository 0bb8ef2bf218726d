package dev.gyre.broker.peer;

import dev.gyre.broker.cluster.Cluster;
import dev.gyre.broker.cluster.Topic;
import dev.gyre.broker.settings.TopicSettings;
import dev.gyre.broker.settings.Units;
import dev.gyre.broker.traffic.Traffic;
import dev.gyre.protocol.ErrorCode;
import dev.gyre.protocol.GyreException;
import dev.gyre.protocol.message.FetchTraffic;
import dev.gyre.protocol.message.PartitionRef;
import dev.gyre.protocol.message.PartitionTraffic;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/**
 * Asks every running broker for its traffic, this one included. Thread-safe, and it does not block.
 */
public record TrafficSurvey(Peers peers, Cluster cluster) {

  /**
   * What the brokers have said.
   *
   * @param partitions the word of the latest leader that answered. One without such a leader is
   *     missing.
   * @param silent the registered brokers that gave no answer
   */
  public record Findings(
      Map<PartitionRef, PartitionTraffic> partitions,
      Set<UUID> kafkaTopics,
      List<Integer> silent) {}

  /** As {@link FetchTraffic}. It completes within seconds, on a thread that must not be blocked. */
  public CompletableFuture<Findings> ask(@Nullable UUID topic) {
    return peers.askAll(new FetchTraffic(topic)).thenApply(TrafficSurvey::gather);
  }

  /** Fails if these settings would make a topic elastic that Kafka's clients are using. */
  public CompletableFuture<Void> checkCanAlter(String name, Map<String, String> settings) {
    Topic topic = cluster.view().topic(name).orElse(null);
    if (topic == null || topic.settings().elastic() || !TopicSettings.of(settings).elastic()) {
      return CompletableFuture.completedFuture(null);
    }
    return ask(topic.id())
        .thenAccept(
            findings -> {
              if (findings.kafkaTopics.contains(topic.id())) {
                throw new GyreException(
                    ErrorCode.INVALID_SETTING,
                    "%s cannot be made elastic: Kafka's clients have used it in the last %s. They compute partitions themselves, and would break the order of keys. Stop them first."
                        .formatted(name, Units.formatDuration(Traffic.KAFKA_MEMORY)));
              }
              if (!findings.silent.isEmpty()) {
                throw new GyreException(
                    ErrorCode.UNAVAILABLE,
                    "Brokers %s do not say whether Kafka's clients use %s. Nothing was changed."
                        .formatted(findings.silent, name));
              }
            });
  }

  private static Findings gather(Map<Integer, Optional<FetchTraffic.Reply>> replies) {
    var findings = new Findings(new HashMap<>(), new HashSet<>(), new ArrayList<>());
    replies.forEach(
        (broker, answer) ->
            answer.ifPresentOrElse(
                reply -> {
                  findings.kafkaTopics.addAll(reply.kafkaTopics());
                  reply
                      .partitions()
                      .forEach(
                          measured ->
                              findings.partitions.merge(
                                  measured.partition(),
                                  measured,
                                  (one, other) ->
                                      one.leaderEpoch() > other.leaderEpoch() ? one : other));
                },
                () -> findings.silent.add(broker)));
    return findings;
  }
}
