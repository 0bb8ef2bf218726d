package dev.gyre.broker.simulation;

import dev.gyre.broker.controller.Rebalancing;
import dev.gyre.broker.controller.Standing;
import dev.gyre.zookeeper.Assignment;
import dev.gyre.zookeeper.PartitionNode;
import java.util.Set;

/** What a cluster comes to once nothing troubles it. */
final class Calm {
  private Calm() {}

  /** What is still amiss, or null. */
  static String lackIn(World world) {
    for (Machine machine : world.machines) {
      if (machine.broker == null || !machine.broker.isServing()) {
        return "broker " + machine.id + " does not serve";
      }
    }
    var standing = new Standing(world.state(), Set.of());
    if (Rebalancing.isPlanDue(standing) || standing.state().rebalance().node().throttle() != 0) {
      return "a plan or its throttle is still there";
    }
    if (!standing.state().ring().node().lost().isEmpty()) {
      return "a broker that runs counts as lost";
    }
    for (History history : world.histories) {
      String lack = history.node == null ? "it is not placed" : lackIn(world, standing, history);
      if (lack != null) {
        return lack + " in " + history;
      }
    }
    for (Client client : world.clients) {
      if (!client.isDone()) {
        return client.getClass().getSimpleName() + " waits for " + client.history.name();
      }
    }
    return null;
  }

  private static String lackIn(World world, Standing standing, History history) {
    PartitionNode node = history.node;
    if (!node.assignment().equals(Assignment.of(node.replicas()))) {
      return "a move or a drop is not finished";
    }
    if (!history.descent.isCarriedOut()) {
      return "it is not sealed";
    }
    if (node.replicas().size() != history.topic.replicas()
        || !node.replicas().stream().allMatch(standing.state().ring().node()::has)) {
      return "the replicas are misplaced";
    }
    if (node.leader() != node.replicas().get(0)) {
      return "the preferred broker does not lead";
    }
    for (Machine machine : world.machines) {
      boolean inStep =
          node.replicas().contains(machine.id)
              ? history.isMatchedBy(machine) && standing.isWhole(node, node.seatOf(machine.id))
              : !machine.hasCopyOf(history.partition);
      if (!inStep || machine.broker.leads(history.partition) != (machine.id == node.leader())) {
        return "broker " + machine.id + " is out of step";
      }
    }
    return null;
  }
}
