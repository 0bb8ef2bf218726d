package dev.gyre.broker.settings;

import dev.gyre.broker.settings.Setting.Kind;
import java.util.List;
import java.util.Map;

/** The settings that all brokers share. They are kept in ZooKeeper and change while it runs. */
public record ClusterSettings(
    boolean autoCreateTopics, int defaultPartitions, int defaultReplicas) {
  public static final int MAX_REPLICAS = 7;

  /** The most partitions that one topic may have. */
  public static final int MAX_TOPIC_PARTITIONS = 10_000;

  private static final Setting<Boolean> AUTO_CREATE_TOPICS =
      new Setting<>(
          "auto-create-topics",
          "false",
          Kind.flag(),
          "Whether producing to an unknown topic creates it.");
  private static final Setting<Integer> DEFAULT_PARTITIONS =
      new Setting<>(
          "default-partitions",
          "12",
          Kind.whole(1, MAX_TOPIC_PARTITIONS),
          "The partitions of a topic that is created without a count.");

  private static final Setting<Integer> DEFAULT_REPLICAS =
      new Setting<>(
          "default-replicas",
          "3",
          Kind.whole(1, MAX_REPLICAS),
          "The replicas of a topic that is created without a count.");

  static final List<Setting<?>> ALL =
      List.of(AUTO_CREATE_TOPICS, DEFAULT_PARTITIONS, DEFAULT_REPLICAS);

  /** Reads a user's values. An unknown key or a bad value is {@code INVALID_SETTING}. */
  public static ClusterSettings of(Map<String, String> given) {
    given.forEach(Scope.CLUSTER::check);
    return stored(given);
  }

  /** Reads stored values, passing over keys that only a newer broker knows. */
  public static ClusterSettings stored(Map<String, String> given) {
    return new ClusterSettings(
        AUTO_CREATE_TOPICS.get(given), DEFAULT_PARTITIONS.get(given), DEFAULT_REPLICAS.get(given));
  }
}
