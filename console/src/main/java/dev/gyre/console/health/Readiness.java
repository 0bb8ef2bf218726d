package dev.gyre.console.health;

import dev.gyre.broker.controller.Standing;
import dev.gyre.zookeeper.PartitionNode;
import dev.gyre.zookeeper.Stored;
import dev.gyre.zookeeper.TopicNode;
import java.util.Optional;
import java.util.UUID;

/**
 * Whether a broker has caught up, so that the next one can be restarted. It goes by the last state
 * that the broker has seen, since an outage of ZooKeeper stops no broker from serving.
 */
public record Readiness(Standing standing, int broker, UUID incarnation) {
  /** Why it is not ready, in words that name no topic. */
  public Optional<String> obstacle() {
    if (!standing.state().isAlive(broker, incarnation)) {
      return Optional.of("It is not registered in ZooKeeper.");
    } else if (!standing.binding(broker).fit()) {
      return Optional.of("It is stopping, or its disk does not answer.");
    }
    long behind = replicasBehind();
    return behind == 0
        ? Optional.empty()
        : Optional.of("It is catching up in %d of its partitions.".formatted(behind));
  }

  public long replicasBehind() {
    return standing
        .state()
        .partitionsAt(TopicNode.Stage.IN_USE)
        .map(Stored::node)
        .filter(this::isBehindIn)
        .count();
  }

  /**
   * A copy that a move is making is not missing. Nor does a partition count that has nobody to
   * catch up from: one that is lost would otherwise take all its brokers out of service.
   */
  private boolean isBehindIn(PartitionNode partition) {
    return partition.replicas().contains(broker)
        && !partition.isCopiedTo(broker)
        && !standing.isWhole(partition, partition.seatOf(broker))
        && (standing.servingLeader(partition) != PartitionNode.NO_LEADER
            || standing.candidate(partition).isPresent());
  }
}
