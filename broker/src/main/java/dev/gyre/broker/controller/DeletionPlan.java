package dev.gyre.broker.controller;

import dev.gyre.zookeeper.ClusterState;
import dev.gyre.zookeeper.DropNode;
import dev.gyre.zookeeper.Stored;
import dev.gyre.zookeeper.TopicNode;
import dev.gyre.zookeeper.Write;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;

/**
 * Turns a deleted topic into a drop order, and only then removes the nodes that say who holds it.
 */
final class DeletionPlan {
  private DeletionPlan() {}

  /** For each deleted topic, the writes that order its copies dropped, exactly once. */
  static List<List<Write>> orderDrops(ClusterState state) {
    return state.topicsAt(TopicNode.Stage.DELETED).map(topic -> orderDrop(state, topic)).toList();
  }

  private static List<Write> orderDrop(ClusterState state, Stored<TopicNode> topic) {
    List<DropNode.Copy> copies =
        state.partitionsOf(topic.node()).stream()
            .flatMap(partition -> partition.node().assignment().holders().stream())
            .distinct()
            .sorted()
            .map(state.bindings()::get)
            .filter(Objects::nonNull)
            .map(binding -> new DropNode.Copy(binding.node().broker(), binding.node().directory()))
            .toList();
    Write advance = topic.replace(topic.node().with(TopicNode.Stage.DROP_ORDERED));
    return copies.isEmpty()
        ? List.of(advance)
        : List.of(advance, new DropNode(topic.node().id(), copies).create());
  }

  static List<Write> removeNodes(ClusterState state) {
    List<Write> writes = new ArrayList<>();
    for (Stored<TopicNode> topic : state.topicsAt(TopicNode.Stage.DROP_ORDERED).toList()) {
      state.partitionsOf(topic.node()).forEach(partition -> writes.add(partition.delete()));
      writes.add(topic.delete());
    }
    return writes;
  }
}
