package dev.gyre.broker.cluster;

import dev.gyre.broker.controller.Standing;
import dev.gyre.zookeeper.PartitionNode;
import dev.gyre.zookeeper.Stored;
import dev.gyre.zookeeper.TopicNode;
import java.util.List;
import java.util.UUID;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Logs how the cluster changes for one broker: a line for each change, however many partitions it
 * touches. Owned by the cluster thread.
 */
final class Narrator {
  private static final Logger LOG = LoggerFactory.getLogger(Cluster.class);

  private final int broker;
  private final UUID incarnation;
  private List<Integer> lastRunning = List.of();
  private String lastRoles = "";

  Narrator(int broker, UUID incarnation) {
    this.broker = broker;
    this.incarnation = incarnation;
  }

  void onCluster(Standing standing) {
    tellLosses(standing);
    tellRoles(standing);
  }

  /** Every broker says it, since the controller may be the one that is gone. */
  private void tellLosses(Standing standing) {
    List<Integer> running =
        standing.state().alive().keySet().stream()
            .filter(other -> other != broker && !standing.isRefusing(other))
            .toList();
    for (int other : lastRunning) {
      if (!running.contains(other) && standing.binding(broker).fit()) {
        LOG.info(
            "Broker {} has lost broker {}, which {}.",
            broker,
            other,
            !standing.binding(other).fit()
                ? "had asked to be relieved"
                : standing.isRefusing(other) ? "refuses connections" : "has left ZooKeeper");
      }
    }
    lastRunning = running;
  }

  private void tellRoles(Standing standing) {
    List<PartitionNode> held =
        standing
            .state()
            .partitionsAt(TopicNode.Stage.IN_USE)
            .map(Stored::node)
            .filter(node -> node.replicas().contains(broker))
            .toList();
    String roles =
        "leads %d and is in sync in %d of its %d partitions"
            .formatted(
                held.stream().filter(node -> incarnation.equals(node.leaderIncarnation())).count(),
                held.stream().filter(node -> standing.isWhole(node, node.seatOf(broker))).count(),
                held.size());
    if (!held.isEmpty() && !roles.equals(lastRoles)) {
      LOG.info("Broker {} {}.", broker, roles);
    }
    lastRoles = roles;
  }
}
