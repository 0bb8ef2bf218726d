package dev.gyre.broker.controller;

import static java.util.Objects.requireNonNull;

import dev.gyre.broker.settings.ClusterSettings;
import dev.gyre.broker.settings.TopicSettings;
import dev.gyre.zookeeper.Assignment;
import dev.gyre.zookeeper.BindingNode;
import dev.gyre.zookeeper.ClusterState;
import dev.gyre.zookeeper.PartitionNode;
import dev.gyre.zookeeper.Seat;
import dev.gyre.zookeeper.Stored;
import dev.gyre.zookeeper.TopicNode;
import dev.gyre.zookeeper.Vacancy;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * What is known of each broker's fitness to hold and lead partitions. It may be out of date or
 * wrong about who is alive, which costs an election and never a record.
 *
 * @param refusing the incarnations whose port refuses this broker's connections
 */
public record Standing(ClusterState state, Set<UUID> refusing) {
  private static final UUID UNKNOWN = new UUID(0, 0);

  /**
   * The broker's binding. A state that was read while the broker first joined can name it and lack
   * that. It then counts as a first run that is not registered.
   */
  public BindingNode binding(int broker) {
    Stored<BindingNode> stored = state.bindings().get(broker);
    return stored == null ? BindingNode.first(broker, UNKNOWN, UNKNOWN, "", 0) : stored.node();
  }

  /** The seat that the broker's current run would take. */
  public Seat seatFor(int broker) {
    return new Seat(broker, binding(broker).run());
  }

  public boolean isRegistered(int broker) {
    return state.alive().containsKey(broker);
  }

  public boolean isRefusing(int broker) {
    return refusing.contains(binding(broker).incarnation());
  }

  /** Whether it runs, and wants work. */
  public boolean isUsable(int broker) {
    return isRegistered(broker) && binding(broker).fit() && !isRefusing(broker);
  }

  /** Whether its broker still has all that it acknowledged since it took the seat. */
  public boolean isWhole(PartitionNode partition, @Nullable Seat seat) {
    if (seat == null) {
      return false;
    }
    BindingNode binding = binding(seat.broker());
    return seat.run()
        >= (topicOf(partition).everUnsynced() ? binding.memorySince() : binding.diskSince());
  }

  /** The brokers that have every committed record, in order of preference. */
  public List<Integer> wholeMembers(PartitionNode partition) {
    return partition.replicas().stream()
        .filter(broker -> isWhole(partition, partition.seatOf(broker)))
        .toList();
  }

  /** Those of them that run. */
  public List<Integer> liveMembers(PartitionNode partition) {
    return wholeMembers(partition).stream().filter(this::isUsable).toList();
  }

  /** Whether its leader is the current run of a broker that wants work. */
  public boolean isLed(PartitionNode partition) {
    return servingLeader(partition) != PartitionNode.NO_LEADER && isUsable(partition.leader());
  }

  /** Whether it is led, and enough of its in-sync set runs for it to take writes. */
  public boolean canCommit(PartitionNode partition) {
    return isLed(partition) && liveMembers(partition).size() >= partition.minInSync();
  }

  /** The leader, while it has an address at which it leads. */
  public int servingLeader(PartitionNode partition) {
    return state.isAlive(partition.leader(), partition.leaderIncarnation())
        ? partition.leader()
        : PartitionNode.NO_LEADER;
  }

  /**
   * The brokers that keep a move from being finished. Its targets must be in sync and running. So
   * must enough of the goal that the partition ends with as many good copies as it has, and with
   * {@code min-in-sync}.
   */
  public List<Integer> awaitedByMove(PartitionNode partition) {
    Assignment assignment = partition.assignment();
    List<Integer> goal = assignment.goal();
    List<Integer> live = liveMembers(partition);
    List<Integer> missing = goal.stream().filter(broker -> !live.contains(broker)).toList();
    boolean unseats = partition.inSync().stream().anyMatch(seat -> !goal.contains(seat.broker()));
    long needed =
        Math.max(
            assignment.origin().stream().filter(live::contains).count(),
            minInSyncOf(partition, goal.size()));
    return unseats && goal.size() - missing.size() < needed
        ? missing
        : missing.stream().filter(assignment.targets()::contains).toList();
  }

  /** The most preferred broker that could safely lead now. */
  public Optional<Integer> candidate(PartitionNode partition) {
    Vacancy vacancy = partition.vacancy();
    return vacancy != null && vacancy.outdated()
        ? Optional.empty()
        : liveMembers(partition).stream().findFirst();
  }

  /**
   * The seats without those whose brokers are gone, as far as {@code min-in-sync} allows. A lapsed
   * seat goes first, since a broker that is merely down still guards the records.
   */
  public List<Seat> without(PartitionNode partition, List<Seat> seats, Predicate<Seat> isGone) {
    var kept = new ArrayList<>(seats);
    Stream.concat(
            seats.stream().filter(seat -> !isWhole(partition, seat)), seats.stream().filter(isGone))
        .takeWhile(seat -> kept.size() > partition.minInSync())
        .forEachOrdered(kept::remove);
    return List.copyOf(kept);
  }

  /**
   * Whether the ring knows the broker, and no partition waits for this incarnation to be named its
   * leader.
   */
  public boolean isAdmitted(int broker, UUID incarnation) {
    return state.isAlive(broker, incarnation)
        && state.ring().node().knows(broker)
        && state
            .partitionsAt(TopicNode.Stage.IN_USE)
            .map(Stored::node)
            .filter(
                partition ->
                    partition.vacancy() != null
                        || (partition.leader() == broker
                            && !incarnation.equals(partition.leaderIncarnation())))
            .noneMatch(
                partition ->
                    partition.replicas().contains(broker) && candidate(partition).isPresent());
  }

  /** Whether the broker could stop without holding up a partition that can do without it. */
  public boolean isRelieved(int broker) {
    return state
        .partitionsAt(TopicNode.Stage.IN_USE)
        .map(Stored::node)
        .filter(partition -> partition.seatOf(broker) != null && partition.vacancy() == null)
        .noneMatch(
            partition -> {
              // Those that are catching up count too, unless it is at the pace of a move.
              long others =
                  partition.replicas().stream()
                      .filter(
                          other ->
                              other != broker && isUsable(other) && !partition.isCopiedTo(other))
                      .count();
              return others >= (partition.leader() == broker ? 1 : partition.minInSync());
            });
  }

  public ClusterSettings settings() {
    return ClusterSettings.stored(state.settings().node().settings());
  }

  /** The bytes a second that moves may take of each broker. */
  public long throttle() {
    long ordered = state.rebalance().node().throttle();
    return ordered == 0 ? settings().throttle() : ordered;
  }

  int minInSyncOf(PartitionNode partition, int replicas) {
    return TopicSettings.stored(topicOf(partition).settings()).minInSyncOf(replicas);
  }

  public TopicNode topicOf(PartitionNode partition) {
    return requireNonNull(state.topics().get(partition.topic())).node();
  }
}
