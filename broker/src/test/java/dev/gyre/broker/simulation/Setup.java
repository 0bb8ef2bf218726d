package dev.gyre.broker.simulation;

import java.time.Duration;
import java.util.List;
import java.util.Map;

/**
 * The shape of a cluster and of its one topic.
 *
 * @param syncs whether the topic's durability is {@code disk}
 * @param pace the usual delay of a message, in microseconds. Other delays are drawn around it.
 */
record Setup(
    int brokers,
    int partitions,
    int replicas,
    int minInSync,
    boolean syncs,
    Duration lagTimeout,
    Duration sessionTimeout,
    long pace) {
  /** Gyre's defaults, on three brokers. */
  static final Setup DEFAULT =
      new Setup(3, 1, 3, 2, true, Duration.ofSeconds(5), Duration.ofSeconds(6), Clock.MILLI);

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
        dice.spread(200, 20 * Clock.MILLI));
  }

  Setup with(int min, boolean waitsForDisk) {
    return new Setup(
        brokers, partitions, replicas, min, waitsForDisk, lagTimeout, sessionTimeout, pace);
  }

  Setup withSessionTimeout(Duration timeout) {
    return new Setup(brokers, partitions, replicas, minInSync, syncs, lagTimeout, timeout, pace);
  }

  Map<String, String> topicSettings() {
    return Map.of("durability", syncs ? "disk" : "replicated", "min-in-sync", "" + minInSync);
  }
}
