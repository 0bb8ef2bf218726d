package dev.gyre.broker.controller;

import static java.util.Objects.requireNonNull;

import dev.gyre.zookeeper.Assignment;
import dev.gyre.zookeeper.ClusterState;
import dev.gyre.zookeeper.PartitionNode;
import dev.gyre.zookeeper.RebalanceNode;
import dev.gyre.zookeeper.Stored;
import dev.gyre.zookeeper.TopicNode;
import dev.gyre.zookeeper.Write;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.stream.Collectors;

/**
 * Starts the stored moves, a few for each target at a time, and finishes those whose targets are in
 * sync.
 *
 * <p>Whenever a replica is retired, a new epoch begins. So a leader never takes what it knew of a
 * dropped copy for true of a later one.
 */
final class MoveSteps {
  /**
   * The copies that one broker takes in at a time. They share the throttle, so more only help small
   * partitions.
   */
  static final int MAX_INCOMING = 32;

  private final Standing standing;
  private final Map<Integer, Integer> incoming = new HashMap<>();

  // Groups of writes that must be committed together.
  private final List<List<Write>> groups = new ArrayList<>();
  private final List<List<Write>> handovers = new ArrayList<>();

  MoveSteps(Standing standing) {
    this.standing = standing;
    ClusterState state = standing.state();
    List<Stored<PartitionNode>> moving =
        state
            .partitionsAt(TopicNode.Stage.IN_USE)
            .filter(stored -> stored.node().assignment().move() != null)
            .toList();
    Stored<RebalanceNode> asked = state.rebalance();
    if (moving.isEmpty() && asked.node().throttle() != 0) {
      groups.add(List.of(asked.replace(asked.node().withThrottle(0))));
    }
    advance(moving.stream().filter(stored -> standing.isLed(stored.node())).toList());
  }

  /** The steps other than {@link #handovers}. */
  List<List<Write>> groups() {
    return groups;
  }

  /** The last steps of the moves that have made a copy. */
  List<List<Write>> handovers() {
    return handovers;
  }

  boolean isCopying() {
    return incoming.keySet().stream().anyMatch(standing::isUsable);
  }

  private void advance(List<Stored<PartitionNode>> moving) {
    List<Stored<PartitionNode>> waiting = new ArrayList<>();
    for (Stored<PartitionNode> stored : moving) {
      PartitionNode partition = stored.node();
      Assignment assignment = partition.assignment();
      List<Integer> copying = assignment.replicas().stream().filter(partition::isCopiedTo).toList();
      List<Integer> strays =
          copying.stream().filter(broker -> !assignment.goal().contains(broker)).toList();
      copying.forEach(broker -> incoming.merge(broker, 1, Integer::sum));
      if (!strays.isEmpty()) {
        groups.add(
            List.of(
                stored.replace(
                    partition.reassigned(
                        assignment.leftBy(strays),
                        standing.binding(partition.leader()),
                        partition.minInSync()))));
      } else if (!assignment.hasStarted()) {
        waiting.add(stored);
      } else {
        finish(stored).ifPresent((assignment.targets().isEmpty() ? groups : handovers)::add);
      }
    }
    // Those with the fewest good copies go first.
    waiting.stream()
        .collect(
            Collectors.groupingBy(
                stored -> standing.liveMembers(stored.node()).size(),
                TreeMap::new,
                Collectors.toList()))
        .forEach(
            (good, some) -> some.forEach(stored -> start(stored, good).ifPresent(groups::add)));
  }

  private Optional<List<Write>> start(Stored<PartitionNode> stored, int goodCopies) {
    PartitionNode partition = stored.node();
    // Healing has as many places again, in case copies that find no room have taken the others.
    int limit =
        goodCopies < partition.assignment().origin().size() ? 2 * MAX_INCOMING : MAX_INCOMING;
    List<Integer> ready =
        partition.assignment().goal().stream()
            .filter(
                broker ->
                    !partition.replicas().contains(broker)
                        && standing.isUsable(broker)
                        && incoming.getOrDefault(broker, 0) < limit)
            .toList();
    ready.forEach(broker -> incoming.merge(broker, 1, Integer::sum));
    return ready.isEmpty()
        ? Optional.empty()
        : Optional.of(
            List.of(stored.replace(partition.with(partition.assignment().joinedBy(ready)))));
  }

  private Optional<List<Write>> finish(Stored<PartitionNode> stored) {
    PartitionNode partition = stored.node();
    if (!standing.awaitedByMove(partition).isEmpty()) {
      return Optional.empty();
    }
    Assignment assignment = partition.assignment();
    List<Integer> goal = assignment.goal();
    List<Integer> kept = goal.stream().filter(standing.liveMembers(partition)::contains).toList();
    boolean samePreference = goal.get(0).equals(assignment.origin().get(0));
    int leader =
        kept.isEmpty() || (samePreference && goal.contains(partition.leader()))
            ? partition.leader()
            : kept.get(0);
    var writes = new ArrayList<Write>();
    // The copies are replaced only if these runs still hold theirs, and under this durability.
    writes.add(requireNonNull(standing.state().topics().get(partition.topic())).check());
    kept.forEach(
        broker -> writes.add(requireNonNull(standing.state().bindings().get(broker)).check()));
    writes.add(
        stored.replace(
            partition.reassigned(
                assignment.finished(),
                standing.binding(leader),
                standing.minInSyncOf(partition, goal.size()))));
    return Optional.of(writes);
  }
}
