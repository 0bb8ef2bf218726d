package dev.gyre.broker.controller;

import static java.util.Objects.requireNonNull;

import dev.gyre.broker.settings.TopicSettings;
import dev.gyre.ring.Member;
import dev.gyre.ring.PartitionId;
import dev.gyre.ring.Placement;
import dev.gyre.ring.Ring;
import dev.gyre.zookeeper.ClusterState;
import dev.gyre.zookeeper.PartitionNode;
import dev.gyre.zookeeper.RegistrationNode;
import dev.gyre.zookeeper.RingNode;
import dev.gyre.zookeeper.Stored;
import dev.gyre.zookeeper.TopicNode;
import dev.gyre.zookeeper.Write;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** Puts new brokers on the ring, and new partitions on brokers. */
final class PlacementPlan {
  private PlacementPlan() {}

  /** Adds the registered brokers that the ring lacks. A member keeps its first rack and weight. */
  static List<Write> admitBrokers(ClusterState state) {
    RingNode stored = state.ring().node();
    List<Member> newcomers =
        state.alive().values().stream()
            .map(RegistrationNode::member)
            .filter(member -> !stored.has(member.id()))
            .toList();
    if (newcomers.isEmpty()) {
      return List.of();
    }
    Ring ring = stored.toRing();
    for (Member newcomer : newcomers) {
      try {
        ring = ring.with(newcomer);
      } catch (IllegalArgumentException full) {
        // A broker checks for room before it registers, so this one lost a race for the last of it.
        break;
      }
    }
    return ring.version() == stored.version()
        ? List.of()
        : List.of(state.ring().replace(RingNode.of(ring)));
  }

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
        for (int index = 0; index < topic.partitions(); index++) {
          wanted.put(new PartitionId(topic.name(), index), topic.replicas());
        }
      }
    }
    if (wanted.isEmpty() || usable.isEmpty()) {
      return List.of();
    }
    Map<PartitionId, List<Integer>> existing = new HashMap<>();
    for (TopicNode topic : topics) {
      for (Stored<PartitionNode> partition : state.partitionsOf(topic)) {
        existing.put(
            new PartitionId(topic.name(), partition.node().index()), partition.node().replicas());
      }
    }
    // A topic that is half placed is planned whole again, which gives the same plan as before.
    Set<PartitionId> placed = Set.copyOf(existing.keySet());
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
