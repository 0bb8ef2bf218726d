package dev.gyre.broker.controller;

import dev.gyre.broker.settings.TopicSettings;
import dev.gyre.zookeeper.PartitionNode;
import dev.gyre.zookeeper.Stored;
import dev.gyre.zookeeper.TopicNode;
import dev.gyre.zookeeper.Vacancy;
import dev.gyre.zookeeper.Write;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Gives each partition a leader from its in-sync set, or none, and its topic's {@code min-in-sync}.
 */
final class LeaderPlan {
  private final Standing standing;
  private final boolean graceOver;

  private LeaderPlan(Standing standing, boolean graceOver) {
    this.standing = standing;
    this.graceOver = graceOver;
  }

  /** With {@code graceOver}, a broker that is not registered counts as dead. */
  static List<List<Write>> elect(Standing standing, boolean graceOver) {
    var plan = new LeaderPlan(standing, graceOver);
    List<List<Write>> groups = new ArrayList<>();
    for (Stored<TopicNode> topic : standing.state().topicsAt(TopicNode.Stage.IN_USE).toList()) {
      TopicSettings settings = TopicSettings.stored(topic.node().settings());
      for (Stored<PartitionNode> stored : standing.state().partitionsOf(topic.node())) {
        PartitionNode partition = stored.node();
        int minInSync = settings.minInSyncOf(partition.assignment().origin().size());
        PartitionNode next = plan.settleLeader(partition);
        if (next == null && partition.minInSync() != minInSync) {
          next = partition.withInSync(partition.inSync(), minInSync);
        }
        if (next != null) {
          // Which seats are whole depends on the topic, which may have been read long before.
          groups.add(List.of(topic.check(), stored.replace(next)));
        }
      }
    }
    return groups;
  }

  /** Null if the partition is best left as it is. */
  private @Nullable PartitionNode settleLeader(PartitionNode partition) {
    Vacancy vacancy = partition.vacancy();
    int leader = partition.leader();
    boolean current =
        vacancy == null
            && standing.binding(leader).incarnation().equals(partition.leaderIncarnation());
    if (current && !isGone(leader)) {
      return null;
    }
    Optional<Integer> candidate = standing.candidate(partition);
    if (candidate.isPresent()) {
      return partition.ledBy(
          standing.binding(candidate.get()),
          standing.without(partition, partition.inSync(), seat -> isGone(seat.broker())));
    }
    if (vacancy != null) {
      return new Inquest(standing, partition, vacancy).verdict();
    }
    // A leader that is only suspected may well be serving, and there is nobody better.
    return current && standing.isRegistered(leader) ? null : partition.with(Vacancy.PLAIN);
  }

  private boolean isGone(int broker) {
    return standing.isRefusing(broker)
        || !standing.binding(broker).fit()
        || (graceOver && !standing.isRegistered(broker));
  }
}
