package dev.gyre.broker.controller;

import static java.util.Objects.requireNonNull;

import dev.gyre.broker.controller.Footing.Kind;
import dev.gyre.protocol.Groups;
import dev.gyre.ring.Load;
import dev.gyre.ring.LoadPlacement;
import dev.gyre.ring.Member;
import dev.gyre.ring.PartitionId;
import dev.gyre.ring.Placement;
import dev.gyre.ring.Ring;
import dev.gyre.zookeeper.Assignment;
import dev.gyre.zookeeper.ClusterState;
import dev.gyre.zookeeper.PartitionNode;
import dev.gyre.zookeeper.Pins;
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
  private final Pins pins;
  private final Set<Integer> active;

  /** Plans for a ring that need not be the state's. */
  public MovePlanner(ClusterState state, RingNode ring) {
    this(state, ring, state.rebalance().node().pins());
  }

  /** Plans for pins that need not be the state's either. */
  public MovePlanner(ClusterState state, RingNode ring, Pins pins) {
    this.state = state;
    this.pins = pins;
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
    var footing = new Footing(state, pins);
    boolean whole = aim == Aim.BALANCE || aim == Aim.LOAD;
    boolean recounts =
        whole
            && (ring.version() != state.rebalance().node().balancedRing()
                || (aim == Aim.BALANCE && !isEvenAroundPins(footing)));
    Map<String, List<Integer>> goals = new HashMap<>();
    var counted = new Lot();
    var pinned = new Lot();
    var sealed = new Lot();
    Map<PartitionId, Load> loads = new HashMap<>();
    Map<Integer, Double> otherTraffic = new HashMap<>();
    for (TopicNode topic : topics().toList()) {
      for (Stored<PartitionNode> stored : state.partitionsOf(topic)) {
        PartitionNode partition = stored.node();
        Assignment assignment = partition.assignment();
        if (aim == Aim.CANCEL || isStranded(assignment)) {
          goals.put(partition.path(), assignment.origin());
          continue;
        }
        var id = new PartitionId(topic.name(), partition.index());
        var wish = new Wish(partition, replicasOf(topic));
        boolean due = (only == null || only.equals(topic.id())) && isMisplaced(topic, assignment);
        Kind kind = footing.of(partition);
        if (kind == Kind.COUNTED) {
          // A copy that has begun is as good a place to stay as one that is whole.
          boolean free = recounts || due;
          counted.add(id, wish, free, free ? assignment.replicas() : assignment.goal());
        } else if (kind == Kind.SEALED) {
          sealed.add(id, wish, whole || due, wish.goalFirst());
        } else if (whole || due) {
          pinned.add(id, wish, true, wish.goalFirst());
          loads.put(id, footing.load(partition));
        } else {
          double rate = footing.load(partition).bytesPerSecond();
          otherTraffic.merge(assignment.goal().get(0), rate, Double::sum);
        }
      }
    }
    counted.place(Placement::place, goals);
    sealed.place(LoadPlacement::mend, goals);
    addUnpinnedTraffic(counted, otherTraffic);
    pinned.place(
        (on, counts, current) -> LoadPlacement.place(on, counts, current, loads, otherTraffic),
        goals);
    return goals;
  }

  private boolean isEvenAroundPins(Footing footing) {
    if (pins.partitions().isEmpty()) {
      return false;
    }
    var census = new Census(true);
    for (TopicNode topic : topics().toList()) {
      for (Stored<PartitionNode> stored : state.partitionsOf(topic)) {
        List<Integer> goal = stored.node().assignment().goal();
        census.add(footing.of(stored.node()), topic.replicas(), goal.get(0), goal);
      }
    }
    return census.isEvenAroundPins(ring.toActiveRing());
  }

  private void addUnpinnedTraffic(Lot counted, Map<Integer, Double> traffic) {
    Map<Integer, Double> rates = new HashMap<>();
    counted.brokers.values().forEach(on -> rates.merge(on.get(0), pins.meanRate(), Double::sum));
    rates.forEach(
        (broker, rate) ->
            traffic.merge(
                broker, Math.max(0, rate + pins.surplus().getOrDefault(broker, 0L)), Double::sum));
  }

  private interface Placer {
    Map<PartitionId, List<Integer>> place(
        Ring ring, Map<PartitionId, Integer> counts, Map<PartitionId, List<Integer>> current);
  }

  /** Partitions that are placed together. Only those with a wish take the result. */
  private final class Lot {
    final Map<PartitionId, List<Integer>> brokers = new HashMap<>();
    private final Map<PartitionId, Integer> counts = new HashMap<>();
    private final Map<PartitionId, Wish> wishes = new HashMap<>();

    void add(PartitionId id, Wish wish, boolean free, List<Integer> current) {
      counts.put(id, Math.min(wish.replicas, active.size()));
      brokers.put(id, current);
      if (free) {
        wishes.put(id, wish);
      }
    }

    void place(Placer placer, Map<String, List<Integer>> goals) {
      if (wishes.isEmpty()) {
        return;
      }
      Map<PartitionId, List<Integer>> placed = placer.place(ring.toActiveRing(), counts, brokers);
      wishes.forEach(
          (id, wish) -> {
            List<Integer> goal = wish.madeUpFrom(requireNonNull(placed.get(id)));
            brokers.put(id, goal);
            goals.put(wish.partition.path(), goal);
          });
    }
  }

  private record Wish(PartitionNode partition, int replicas) {
    /** A move that is under way goes on, and the copies that it would replace are still of use. */
    List<Integer> goalFirst() {
      return Stream.concat(partition.assignment().goal().stream(), partition.replicas().stream())
          .distinct()
          .toList();
    }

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
