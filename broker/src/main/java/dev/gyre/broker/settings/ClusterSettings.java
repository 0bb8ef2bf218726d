package dev.gyre.broker.settings;

import dev.gyre.broker.settings.Setting.Kind;
import dev.gyre.zookeeper.FormatVersion;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * The settings that all brokers share. They are kept in ZooKeeper and change while it runs.
 *
 * @param healAfter empty for never
 * @param throttle bytes a second, or {@link Long#MAX_VALUE} for no limit
 */
public record ClusterSettings(
    boolean autoCreateTopics,
    int defaultPartitions,
    int defaultReplicas,
    boolean autoRebalance,
    Duration settleTime,
    Optional<Duration> healAfter,
    long throttle,
    int formatVersion) {
  public static final int MAX_REPLICAS = 7;
  public static final String THROTTLE_KEY = "throttle";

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

  private static final Setting<Boolean> AUTO_REBALANCE =
      new Setting<>(
          "auto-rebalance",
          "true",
          Kind.flag(),
          "Whether a broker that joins or returns gets its share without `gyre rebalance`.");
  private static final Setting<Duration> SETTLE_TIME =
      new Setting<>(
          "settle-time",
          "5s",
          Kind.duration("0s", "1d"),
          "How long the ring must be unchanged before it is rebalanced, so that several joins make one plan.");
  private static final Setting<Optional<Duration>> HEAL_AFTER =
      new Setting<>(
          "heal-after",
          "10m",
          Kind.duration("1s", "365d").or("never"),
          "How long a broker may be gone before its replicas are rebuilt on others.");
  private static final Setting<Optional<Long>> THROTTLE =
      new Setting<>(
          THROTTLE_KEY,
          "50MB",
          Kind.size("1KB", "1TB").or("unlimited"),
          "What each broker sends, and what it receives, in a second for moves. New records come on top.");

  private static final Setting<Integer> FORMAT_VERSION =
      new Setting<>(
          FormatVersion.SETTING,
          "" + FormatVersion.FIRST,
          Kind.whole(FormatVersion.FIRST, 1000),
          "The version of the stored formats that brokers write. It can be raised once every broker supports it, and never lowered.");

  static final List<Setting<?>> ALL =
      List.of(
          AUTO_CREATE_TOPICS,
          DEFAULT_PARTITIONS,
          DEFAULT_REPLICAS,
          AUTO_REBALANCE,
          SETTLE_TIME,
          HEAL_AFTER,
          THROTTLE,
          FORMAT_VERSION);

  /** Reads a user's values. An unknown key or a bad value is {@code INVALID_SETTING}. */
  public static ClusterSettings of(Map<String, String> given) {
    given.forEach(Scope.CLUSTER::check);
    return stored(given);
  }

  /** Reads stored values, passing over keys that only a newer broker knows. */
  public static ClusterSettings stored(Map<String, String> given) {
    return new ClusterSettings(
        AUTO_CREATE_TOPICS.get(given),
        DEFAULT_PARTITIONS.get(given),
        DEFAULT_REPLICAS.get(given),
        AUTO_REBALANCE.get(given),
        SETTLE_TIME.get(given),
        HEAL_AFTER.get(given),
        THROTTLE.get(given).orElse(Long.MAX_VALUE),
        FORMAT_VERSION.get(given));
  }
}
