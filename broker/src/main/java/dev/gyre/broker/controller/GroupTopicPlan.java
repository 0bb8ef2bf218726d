package dev.gyre.broker.controller;

import dev.gyre.protocol.Groups;
import dev.gyre.zookeeper.ClusterState;
import dev.gyre.zookeeper.RingNode;
import dev.gyre.zookeeper.Write;
import java.util.List;

/**
 * Keeps the replica count of the groups' topic in step with the ring. The moves that follow are
 * ordinary ones.
 */
public final class GroupTopicPlan {
  private static final int MAX_REPLICAS = 3;

  private GroupTopicPlan() {}

  /** A member that is down or lost still counts, so only a drain lowers it. */
  public static int replicasOn(RingNode ring) {
    return Math.max(1, Math.min(MAX_REPLICAS, ring.members().size()));
  }

  static List<List<Write>> resize(ClusterState state) {
    int replicas = replicasOn(state.ring().node());
    return state
        .topic(Groups.TOPIC)
        .filter(topic -> topic.node().replicas() != replicas)
        .map(
            topic ->
                List.of(state.ring().check(), topic.replace(topic.node().withReplicas(replicas))))
        .stream()
        .toList();
  }
}
