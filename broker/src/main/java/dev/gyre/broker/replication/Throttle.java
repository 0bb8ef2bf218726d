package dev.gyre.broker.replication;

import dev.gyre.broker.controller.Standing;
import dev.gyre.zookeeper.Stored;
import dev.gyre.zookeeper.TopicNode;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;

/**
 * Divides the throttle among the pairs of brokers that are copying for moves, so that no broker
 * sends more than it, and none receives more. Every leader works that out alone from the cluster's
 * state.
 */
final class Throttle {
  private final int self;
  private final Map<Integer, Set<Integer>> sourcesByTarget = new HashMap<>();
  private long bytesPerSecond;
  private int ownTargets;

  Throttle(int self) {
    this.self = self;
  }

  void update(Standing standing) {
    bytesPerSecond = standing.throttle();
    sourcesByTarget.clear();
    standing
        .state()
        .partitionsAt(TopicNode.Stage.IN_USE)
        .map(Stored::node)
        .filter(partition -> partition.assignment().move() != null && standing.isLed(partition))
        .forEach(
            partition -> {
              for (int broker : partition.replicas()) {
                if (partition.isCopiedTo(broker) && standing.isUsable(broker)) {
                  sourcesByTarget
                      .computeIfAbsent(broker, target -> new HashSet<>())
                      .add(partition.leader());
                }
              }
            });
    ownTargets =
        (int) sourcesByTarget.values().stream().filter(sources -> sources.contains(self)).count();
  }

  /** The bytes a second that this broker may send the target. */
  long shareOf(int target) {
    int sources = sourcesByTarget.getOrDefault(target, Set.of()).size();
    return Math.max(1, bytesPerSecond / Math.max(1, Math.max(sources, ownTargets)));
  }
}
