package dev.gyre.broker.controller;

import dev.gyre.zookeeper.ClusterState;
import dev.gyre.zookeeper.PartitionNode;
import dev.gyre.zookeeper.RegistrationNode;
import dev.gyre.zookeeper.Stored;
import dev.gyre.zookeeper.TopicNode;
import dev.gyre.zookeeper.Write;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Optional;

/** Gives each partition a leader from its in-sync set, or none. */
final class LeaderPlan {
  private LeaderPlan() {}

  /** With {@code graceOver}, a leader that is not registered counts as dead. */
  static List<Write> elect(ClusterState state, boolean graceOver) {
    List<Write> writes = new ArrayList<>();
    for (Stored<PartitionNode> stored : state.partitionsAt(TopicNode.Stage.IN_USE).toList()) {
      PartitionNode partition = stored.node();
      if (state.isAlive(partition.leader(), partition.leaderIncarnation())) {
        continue;
      }
      Optional<RegistrationNode> candidate =
          partition.inSync().stream().map(state.alive()::get).filter(Objects::nonNull).findFirst();
      if (candidate.isPresent()) {
        writes.add(stored.replace(partition.ledBy(candidate.get())));
      } else if (graceOver && partition.leader() != PartitionNode.NO_LEADER) {
        writes.add(stored.replace(partition.leaderless()));
      }
    }
    return writes;
  }
}
