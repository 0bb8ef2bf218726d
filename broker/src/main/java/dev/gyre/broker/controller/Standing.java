package dev.gyre.broker.controller;

import static java.util.Objects.requireNonNull;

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

  /** The most preferred broker that could safely lead now. */
  public Optional<Integer> candidate(PartitionNode partition) {
    Vacancy vacancy = partition.vacancy();
    return vacancy != null && vacancy.outdated()
        ? Optional.empty()
        : wholeMembers(partition).stream().filter(this::isUsable).findFirst();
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
   * Whether the broker is on the ring, and no partition waits for this incarnation to be named its
   * leader.
   */
  public boolean isAdmitted(int broker, UUID incarnation) {
    return state.isAlive(broker, incarnation)
        && state.ring().node().has(broker)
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
              // Those that are still catching up count too: they are about to take its place.
              long others =
                  partition.replicas().stream()
                      .filter(other -> other != broker && isUsable(other))
                      .count();
              return others >= (partition.leader() == broker ? 1 : partition.minInSync());
            });
  }

  TopicNode topicOf(PartitionNode partition) {
    return requireNonNull(state.topics().get(partition.topic())).node();
  }
}
