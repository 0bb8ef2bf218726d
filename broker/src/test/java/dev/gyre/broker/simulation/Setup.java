package dev.gyre.broker.simulation;

import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * The shape of a cluster and of its one topic, at the start.
 *
 * @param syncs whether the topic's durability is {@code disk}
 * @param pace the usual delay of a message, in microseconds. Other delays are drawn around it.
 * @param settings the cluster's, where they differ from the defaults
 */
record Setup(
    int brokers,
    int partitions,
    int replicas,
    int minInSync,
    boolean syncs,
    Duration lagTimeout,
    Duration sessionTimeout,
    long pace,
    Map<String, String> settings,
    Kind kind) {
  /** A topic cannot be both compacted and elastic. */
  enum Kind {
    PLAIN,
    COMPACTED,
    ELASTIC
  }

  /** In place of a {@code min-in-sync}. */
  static final int AUTO = 0;

  /** Gyre's defaults, on three brokers. */
  static final Setup DEFAULT =
      new Setup(
          3,
          1,
          3,
          2,
          true,
          Duration.ofSeconds(5),
          Duration.ofSeconds(6),
          Clock.MILLI,
          Map.of(),
          Kind.PLAIN);

  /** Short timeouts leave the logic as it is, and spare a run most of its idle ticks. */
  static Setup random(Dice dice) {
    int brokers = dice.pick(List.of(3, 3, 3, 4, 5));
    int replicas = dice.chance(0.5) ? 3 : dice.between(1, brokers);
    return new Setup(
        brokers,
        dice.pick(List.of(1, 1, 2, 3)),
        replicas,
        dice.chance(0.5) ? Math.min(2, replicas) : dice.between(1, replicas),
        dice.chance(0.75),
        Duration.ofMillis(dice.between(6, 12) * 100L),
        Duration.ofMillis(dice.between(6, 15) * 100L),
        dice.spread(200, 20 * Clock.MILLI),
        Map.of(
            "auto-rebalance", "" + dice.chance(0.8),
            "settle-time", dice.pick(List.of("0s", "200ms", "1s")),
            "heal-after", dice.pick(List.of("1s", "1s", "2s", "never")),
            "throttle", randomThrottle(dice)),
        dice.pick(List.of(Kind.values())));
  }

  /** A batch has about 80 bytes, so the least makes a move take seconds. */
  static String randomThrottle(Dice dice) {
    return dice.pick(List.of("1KB", "1KB", "8KB", "unlimited"));
  }

  Setup with(int min, boolean waitsForDisk) {
    return new Setup(
        brokers,
        partitions,
        replicas,
        min,
        waitsForDisk,
        lagTimeout,
        sessionTimeout,
        pace,
        settings,
        kind);
  }

  Setup withSessionTimeout(Duration timeout) {
    return new Setup(
        brokers, partitions, replicas, minInSync, syncs, lagTimeout, timeout, pace, settings, kind);
  }

  /** With the {@code min-in-sync} that goes with the replicas. */
  Setup shaped(int brokerCount, int partitionCount, int replicaCount) {
    return new Setup(
        brokerCount,
        partitionCount,
        replicaCount,
        AUTO,
        syncs,
        lagTimeout,
        sessionTimeout,
        pace,
        settings,
        kind);
  }

  Setup with(String key, String value) {
    var all = new HashMap<>(settings);
    all.put(key, value);
    return new Setup(
        brokers,
        partitions,
        replicas,
        minInSync,
        syncs,
        lagTimeout,
        sessionTimeout,
        pace,
        all,
        kind);
  }

  boolean isElastic() {
    return kind == Kind.ELASTIC;
  }

  Setup compacted() {
    return of(Kind.COMPACTED);
  }

  Setup of(Kind other) {
    return new Setup(
        brokers,
        partitions,
        replicas,
        minInSync,
        syncs,
        lagTimeout,
        sessionTimeout,
        pace,
        settings,
        other);
  }

  Map<String, String> topicSettings() {
    return Map.of(
        "compact",
        "" + (kind == Kind.COMPACTED),
        "elastic",
        "" + isElastic(),
        "durability",
        syncs ? "disk" : "replicated",
        "min-in-sync",
        minInSync == AUTO ? "auto" : "" + minInSync);
  }
}
