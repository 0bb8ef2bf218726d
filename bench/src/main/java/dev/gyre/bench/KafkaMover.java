package dev.gyre.bench;

import static dev.gyre.bench.KafkaDriver.await;
import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.toMap;

import dev.gyre.broker.settings.ClusterSettings;
import dev.gyre.cli.shell.CommandException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.IntStream;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.AlterConfigOp;
import org.apache.kafka.clients.admin.ConfigEntry;
import org.apache.kafka.clients.admin.NewPartitionReassignment;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.common.Node;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.TopicPartitionInfo;
import org.apache.kafka.common.config.ConfigResource;

/** Reassigns and throttles with the calls that kafka-reassign-partitions.sh makes. */
final class KafkaMover implements Mover {
  private static final String GYRES_THROTTLE =
      Long.toString(ClusterSettings.of(Map.of()).throttle());

  private static final Duration RECHECK = Duration.ofMillis(20);
  private static final int MAX_CHECKS = 3000;

  private final Admin admin;
  private final List<ConfigResource> brokers;
  private int fetchers = 1;

  KafkaMover(Cluster cluster) {
    admin = KafkaInspector.connect(cluster.addresses);
    brokers =
        IntStream.rangeClosed(1, cluster.brokers().size())
            .mapToObj(id -> new ConfigResource(ConfigResource.Type.BROKER, Integer.toString(id)))
            .toList();
  }

  @Override
  public void create(Layout layout) {
    var topic = new NewTopic(layout.topic(), layout.byIndex());
    topic.configs(KafkaDriver.topicSettings(layout.replicaCount()));
    await(admin.createTopics(List.of(topic)).all());
  }

  @Override
  public void prepare(Layout from, Layout to, boolean throttled, Map<String, String> settings) {
    setFetchers(Integer.parseInt(settings.getOrDefault(KafkaTuning.FETCHERS, "1")));
    List<String> sources = new ArrayList<>();
    List<String> targets = new ArrayList<>();
    if (throttled) {
      Map<Integer, List<Integer>> goals = to.byIndex();
      from.byIndex()
          .forEach(
              (index, old) -> {
                List<Integer> added = new ArrayList<>(requireNonNull(goals.get(index)));
                added.removeAll(old);
                added.forEach(broker -> targets.add(index + ":" + broker));
                if (!added.isEmpty()) {
                  old.forEach(broker -> sources.add(index + ":" + broker));
                }
              });
      set(
          brokers,
          Map.of(
              "leader.replication.throttled.rate",
              GYRES_THROTTLE,
              "follower.replication.throttled.rate",
              GYRES_THROTTLE));
    }
    set(
        List.of(new ConfigResource(ConfigResource.Type.TOPIC, to.topic())),
        Map.of(
            "leader.replication.throttled.replicas", String.join(",", sources),
            "follower.replication.throttled.replicas", String.join(",", targets)));
  }

  @Override
  public void order(Layout to) {
    Map<TopicPartition, Optional<NewPartitionReassignment>> moves = new HashMap<>();
    to.byIndex()
        .forEach(
            (index, replicas) ->
                moves.put(
                    new TopicPartition(to.topic(), index),
                    Optional.of(new NewPartitionReassignment(replicas))));
    await(admin.alterPartitionReassignments(moves).all());
  }

  @Override
  public boolean hasMoved() {
    return await(admin.listPartitionReassignments().reassignments()).isEmpty();
  }

  @Override
  public boolean isDone() {
    return hasMoved();
  }

  @Override
  public Map<Integer, List<Integer>> replicas(String topic) {
    return requireNonNull(await(admin.describeTopics(List.of(topic)).allTopicNames()).get(topic))
        .partitions()
        .stream()
        .collect(
            toMap(
                TopicPartitionInfo::partition,
                partition -> partition.replicas().stream().map(Node::id).toList()));
  }

  /** Leaves the brokers with as many fetchers as they started with. */
  @Override
  public void close() {
    try (admin) {
      setFetchers(1);
    }
  }

  /** A running broker lets the count be doubled or halved at most. */
  private void setFetchers(int count) {
    while (fetchers != count) {
      fetchers = count > fetchers ? fetchers * 2 : fetchers / 2;
      String value = Integer.toString(fetchers);
      set(brokers, Map.of(KafkaTuning.FETCHERS, value));
      awaitApplied(value);
    }
  }

  private void awaitApplied(String count) {
    for (int checks = 0; checks < MAX_CHECKS; checks++) {
      if (await(admin.describeConfigs(brokers).all()).values().stream()
          .allMatch(config -> count.equals(config.get(KafkaTuning.FETCHERS).value()))) {
        return;
      }
      LockSupport.parkNanos(RECHECK.toNanos());
    }
    throw new CommandException(
        "Kafka's brokers did not take %s=%s.".formatted(KafkaTuning.FETCHERS, count));
  }

  private void set(List<ConfigResource> resources, Map<String, String> settings) {
    List<AlterConfigOp> changes =
        settings.entrySet().stream()
            .map(
                e ->
                    new AlterConfigOp(
                        new ConfigEntry(e.getKey(), e.getValue()), AlterConfigOp.OpType.SET))
            .toList();
    await(
        admin
            .incrementalAlterConfigs(
                resources.stream().collect(toMap(each -> each, each -> changes)))
            .all());
  }
}
