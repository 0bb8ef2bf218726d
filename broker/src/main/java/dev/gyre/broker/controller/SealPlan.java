package dev.gyre.broker.controller;

import dev.gyre.ring.Lineage;
import dev.gyre.zookeeper.ClusterState;
import dev.gyre.zookeeper.PartitionNode;
import dev.gyre.zookeeper.Seal;
import dev.gyre.zookeeper.Stored;
import dev.gyre.zookeeper.TopicNode;
import dev.gyre.zookeeper.Write;
import java.util.ArrayList;
import java.util.List;

/**
 * Orders the parents of a split or merge sealed. Their keys cannot be written from then until the
 * children take over, so it waits until those could.
 */
final class SealPlan {
  private SealPlan() {}

  static List<Write> orderSeals(Standing standing) {
    var writes = new ArrayList<Write>();
    ClusterState state = standing.state();
    for (TopicNode topic : state.topicsAt(TopicNode.Stage.IN_USE).map(Stored::node).toList()) {
      Lineage lineage = state.lineageOf(topic);
      List<Stored<PartitionNode>> nodes = state.partitionsOf(topic);
      lineage.reshapes().stream()
          .flatMap(reshape -> reshape.parents().stream())
          .filter(parent -> nodes.get(parent).node().seal() == null)
          .filter(parent -> lineage.parents(parent).stream().allMatch(lineage::isSealed))
          .filter(
              parent ->
                  lineage.children(parent).stream()
                      .allMatch(child -> canTakeOver(standing, nodes.get(child).node())))
          .map(nodes::get)
          .forEach(parent -> writes.add(parent.replace(parent.node().with(Seal.ORDERED))));
    }
    return writes;
  }

  private static boolean canTakeOver(Standing standing, PartitionNode child) {
    return standing.isLed(child) && standing.liveMembers(child).size() >= child.minInSync();
  }
}
