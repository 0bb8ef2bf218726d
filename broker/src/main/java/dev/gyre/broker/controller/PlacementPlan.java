package dev.gyre.broker.controller;

import static java.util.Objects.requireNonNull;

import dev.gyre.broker.settings.TopicSettings;
import dev.gyre.ring.Member;
import dev.gyre.ring.PartitionId;
import dev.gyre.ring.Placement;
import dev.gyre.ring.Ring;
import dev.gyre.zookeeper.ClusterState;
import dev.gyre.zookeeper.PartitionNode;
import dev.gyre.zookeeper.RingNode;
import dev.gyre.zookeeper.Stored;
import dev.gyre.zookeeper.TopicNode;
import dev.gyre.zookeeper.Write;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;

/** Puts new partitions on brokers. */
final class PlacementPlan {
  private PlacementPlan() {}

  /** Creates the partition nodes that topics lack, on usable members if there are enough. */
  static List<Write> placePartitions(Standing standing) {
    ClusterState state = standing.state();
    RingNode ring = state.ring().node();
    List<Member> usable =
        ring.members().stream().filter(member -> standing.isUsable(member.id())).toList();
    List<TopicNode> topics = state.topicsAt(TopicNode.Stage.IN_USE).map(Stored::node).toList();

    Map<String, TopicNode> byName = new HashMap<>();
    Map<PartitionId, Integer> wanted = new HashMap<>();
    for (TopicNode topic : topics) {
      if (!state.isPlaced(topic) && topic.replicas() <= ring.members().size()) {
        byName.put(topic.name(), topic);
        for (int index = state.placedCount(topic); index < topic.partitions(); index++) {
          wanted.put(new PartitionId(topic.name(), index), topic.replicas());
        }
      }
    }
    if (wanted.isEmpty() || usable.isEmpty()) {
      return List.of();
    }
    Set<PartitionId> placed = new HashSet<>();
    Map<PartitionId, List<Integer>> existing = new HashMap<>();
    for (TopicNode topic : topics) {
      // A parent takes no more records, so it weighs on nobody.
      Set<Integer> parents =
          topic.reshapes().stream()
              .flatMap(reshape -> reshape.parents().stream())
              .collect(Collectors.toSet());
      for (Stored<PartitionNode> stored : state.partitionsOf(topic)) {
        var partition = new PartitionId(topic.name(), stored.node().index());
        placed.add(partition);
        if (!parents.contains(partition.index())) {
          existing.put(partition, stored.node().assignment().goal());
        }
      }
    }
    // What is half placed is planned whole again, which gives the same plan as before.
    wanted.keySet().forEach(existing::remove);

    List<Write> writes = new ArrayList<>();
    List<Member> members =
        Collections.max(wanted.values()) <= usable.size() ? usable : ring.members();
    Placement.placeNew(Ring.of(ring.version(), ring.vnodesPerWeight(), members), wanted, existing)
        .forEach(
            (partition, replicas) -> {
              if (!placed.contains(partition)) {
                writes.add(
                    first(
                            standing,
                            requireNonNull(byName.get(partition.topic())),
                            partition.index(),
                            replicas)
                        .create());
              }
            });
    return writes;
  }

  private static PartitionNode first(
      Standing standing, TopicNode topic, int index, List<Integer> replicas) {
    int leader = replicas.stream().filter(standing::isUsable).findFirst().orElse(replicas.get(0));
    return PartitionNode.first(
        topic.id(),
        index,
        replicas,
        standing.binding(leader),
        replicas.stream().map(standing::seatFor).toList(),
        TopicSettings.stored(topic.settings()).minInSyncOf(replicas.size()));
  }
}
