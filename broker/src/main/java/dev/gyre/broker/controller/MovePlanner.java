package dev.gyre.broker.controller;

import static java.util.Objects.requireNonNull;

import dev.gyre.protocol.Groups;
import dev.gyre.ring.Member;
import dev.gyre.ring.PartitionId;
import dev.gyre.ring.Placement;
import dev.gyre.zookeeper.Assignment;
import dev.gyre.zookeeper.ClusterState;
import dev.gyre.zookeeper.PartitionNode;
import dev.gyre.zookeeper.RebalanceNode.Aim;
import dev.gyre.zookeeper.RingNode;
import dev.gyre.zookeeper.Stored;
import dev.gyre.zookeeper.TopicNode;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Says where partitions should be. It depends on one state alone, and on a large cluster can take a
 * second or two.
 */
public final class MovePlanner {
  private final ClusterState state;
  private final RingNode ring;
  private final Set<Integer> active;

  /** Plans for a ring that need not be the state's. */
  public MovePlanner(ClusterState state, RingNode ring) {
    this.state = state;
    this.ring = ring;
    active = ring.active().stream().map(Member::id).collect(Collectors.toSet());
  }

  /**
   * Whether some partition has the wrong number of replicas, or one that should be on another
   * broker.
   */
  public boolean isRepairDue() {
    return topics()
        .anyMatch(
            topic -> assignments(topic).anyMatch(assignment -> isMisplaced(topic, assignment)));
  }

  /**
   * By the path of its node, the goal of each partition that the plan is about.
   *
   * @param only the one topic to repair, or null for all
   */
  public Map<String, List<Integer>> goals(Aim aim, @Nullable UUID only) {
    Map<String, List<Integer>> goals = new HashMap<>();
    Map<PartitionId, Integer> counts = new HashMap<>();
    Map<PartitionId, List<Integer>> current = new HashMap<>();
    Map<PartitionId, Wish> wishes = new HashMap<>();
    for (TopicNode topic : topics().toList()) {
      for (Stored<PartitionNode> stored : state.partitionsOf(topic)) {
        PartitionNode partition = stored.node();
        Assignment assignment = partition.assignment();
        if (aim == Aim.CANCEL || isStranded(assignment)) {
          goals.put(partition.path(), assignment.origin());
          continue;
        }
        var id = new PartitionId(topic.name(), partition.index());
        boolean free =
            aim == Aim.BALANCE
                || ((only == null || only.equals(topic.id())) && isMisplaced(topic, assignment));
        counts.put(id, Math.min(replicasOf(topic), active.size()));
        // A copy that has begun is as good a place to stay as one that is whole.
        current.put(id, free ? assignment.replicas() : assignment.goal());
        if (free) {
          wishes.put(id, new Wish(partition, replicasOf(topic)));
        }
      }
    }
    if (!wishes.isEmpty()) {
      Map<PartitionId, List<Integer>> placed =
          Placement.place(ring.toActiveRing(), counts, current);
      wishes.forEach(
          (id, wish) ->
              goals.put(wish.partition.path(), wish.madeUpFrom(requireNonNull(placed.get(id)))));
    }
    return goals;
  }

  private record Wish(PartitionNode partition, int replicas) {
    /**
     * Where there are too few brokers to go to, replicas stay on lost and drained ones, those in
     * sync first.
     */
    List<Integer> madeUpFrom(List<Integer> placed) {
      Stream<Integer> staying =
          partition.assignment().origin().stream()
              .sorted(Comparator.comparing(broker -> partition.seatOf(broker) == null));
      return placed.size() == replicas
          ? placed
          : Stream.concat(placed.stream(), staying).distinct().limit(replicas).toList();
    }
  }

  private boolean isMisplaced(TopicNode topic, Assignment assignment) {
    List<Integer> goal = assignment.goal();
    int onActive = 0;
    for (int broker : goal) {
      onActive += active.contains(broker) ? 1 : 0;
    }
    return (goal.size() > replicasOf(topic)
            || onActive != Math.min(replicasOf(topic), active.size()))
        && !isStranded(assignment);
  }

  /** The groups' topic follows the ring, which may be one that is only being considered. */
  private int replicasOf(TopicNode topic) {
    return topic.name().equals(Groups.TOPIC) ? GroupTopicPlan.replicasOn(ring) : topic.replicas();
  }

  /** Whether there is nobody to copy it from, or nowhere to copy it to. */
  private boolean isStranded(Assignment assignment) {
    return active.isEmpty() || ring.lost().containsAll(assignment.replicas());
  }

  private Stream<TopicNode> topics() {
    return state.topicsAt(TopicNode.Stage.IN_USE).map(Stored::node);
  }

  private Stream<Assignment> assignments(TopicNode topic) {
    return state.partitionsOf(topic).stream().map(stored -> stored.node().assignment());
  }
}
