package dev.gyre.broker.controller;

import dev.gyre.ring.Lineage;
import dev.gyre.ring.Reshape;
import dev.gyre.zookeeper.PartitionNode;
import dev.gyre.zookeeper.Seal;
import dev.gyre.zookeeper.Stored;
import dev.gyre.zookeeper.TopicNode;
import dev.gyre.zookeeper.Write;
import java.util.List;
import java.util.stream.Stream;

/**
 * Orders the parents of a split or merge sealed. Their keys cannot be written from then until the
 * children take over, so it waits until those could. A merged child cannot be read until both
 * parents are sealed, so neither is until both could be.
 */
final class SealPlan {
  private final Standing standing;
  private final Lineage lineage;
  private final List<Stored<PartitionNode>> nodes;

  private SealPlan(Standing standing, TopicNode topic) {
    this.standing = standing;
    lineage = standing.state().lineageOf(topic);
    nodes = standing.state().partitionsOf(topic);
  }

  static List<Write> orderSeals(Standing standing) {
    return standing
        .state()
        .topicsAt(TopicNode.Stage.IN_USE)
        .map(Stored::node)
        .filter(topic -> !topic.reshapes().isEmpty())
        .flatMap(topic -> new SealPlan(standing, topic).orders())
        .toList();
  }

  private Stream<Write> orders() {
    return lineage.reshapes().stream()
        .map(Reshape::parents)
        .flatMap(parents -> parents.stream().filter(parent -> isOpen(parent) && isDue(parents)))
        .map(nodes::get)
        .map(parent -> parent.replace(parent.node().with(Seal.ORDERED)));
  }

  private boolean isDue(List<Integer> parents) {
    return parents.stream().filter(this::isOpen).allMatch(this::canBeSealed)
        && lineage.children(parents.get(0)).stream().allMatch(this::canCommit);
  }

  private boolean isOpen(int partition) {
    return nodes.get(partition).node().seal() == null;
  }

  private boolean canBeSealed(int partition) {
    return lineage.parents(partition).stream().allMatch(lineage::isSealed) && canCommit(partition);
  }

  private boolean canCommit(int partition) {
    return standing.canCommit(nodes.get(partition).node());
  }
}
