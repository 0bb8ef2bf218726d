package dev.gyre.ring;

import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.IntStream;

/**
 * Decides which brokers hold each partition.
 *
 * <p>A result lists broker ids, the preferred leader first. A partition's replicas are on distinct
 * brokers, and in distinct racks where there are enough racks. Results are unmodifiable, and depend
 * on the arguments' contents only, never on a map's order. Any thread may call.
 *
 * <p>The methods that place throw {@link IllegalArgumentException} for a replica count below 1 or
 * above the ring's members, and for input past a limit.
 */
public final class Placement {
  /** The most replicas, of all partitions together, that one call places. */
  public static final int MAX_REPLICAS = 1_000_000;

  public static final int MAX_REPLICAS_PER_PARTITION = 32;

  private Placement() {}

  /**
   * Balances the whole cluster with few moves, nearly always the fewest. Each broker ends with its
   * share of the replicas, of the leaders and of each topic's leaders, rounded down or up. Replicas
   * always meet that; leaders do unless a bounded search finds no way. Placing a result again
   * changes nothing.
   *
   * @param replicaCounts every partition, with the number of replicas that it should have
   * @param current where partitions are now. It may lack some, and name brokers off the ring
   * @return the brokers of every partition in {@code replicaCounts}
   */
  public static Map<PartitionId, List<Integer>> place(
      Ring ring, Map<PartitionId, Integer> replicaCounts, Map<PartitionId, List<Integer>> current) {
    List<Group> groups = checkedGroups(ring, replicaCounts);
    Map<PartitionId, List<Integer>> result = new LinkedHashMap<>(2 * replicaCounts.size());
    new Rebalancer(new Problem(ring, new Shares(ring), groups)).place(current, result);
    return Collections.unmodifiableMap(result);
  }

  /**
   * Places new partitions and moves no other. Each broker gets its share of each new topic, rounded
   * down or up, and those furthest behind in the cluster are the ones rounded up.
   *
   * @param newPartitions the partitions to place, with their numbers of replicas. Naming one that
   *     exists is refused
   * @param existing all other partitions. They may be uneven, and name brokers off the ring
   * @return the brokers of the new partitions only
   */
  public static Map<PartitionId, List<Integer>> placeNew(
      Ring ring,
      Map<PartitionId, Integer> newPartitions,
      Map<PartitionId, List<Integer>> existing) {
    List<Group> groups = checkedGroups(ring, newPartitions);
    for (Group group : groups) {
      for (PartitionId partition : group.partitions()) {
        if (existing.containsKey(partition)) {
          throw new IllegalArgumentException(
              "Cannot place %s as new: it is already on brokers %s. Rebalance to move it."
                  .formatted(partition, existing.get(partition)));
        }
      }
    }
    Map<PartitionId, List<Integer>> result = new LinkedHashMap<>(2 * newPartitions.size());
    var placer = new TopicPlacer(ring, existing);
    groups.forEach(group -> placer.place(group, result));
    return Collections.unmodifiableMap(result);
  }

  /**
   * Each member's fair share of a cluster's replicas and leaders, in order of id.
   *
   * @param partitionsByReplicas for each replica count, how many partitions have it. A count above
   *     the ring's members is taken as one replica on each
   */
  public static List<Share> shares(Ring ring, Map<Integer, Integer> partitionsByReplicas) {
    List<Member> members = ring.members();
    if (members.isEmpty()) {
      return List.of();
    }
    Map<Integer, Integer> capped = new TreeMap<>();
    partitionsByReplicas.forEach(
        (replicas, partitions) -> {
          if (replicas < 1 || partitions < 0) {
            throw new IllegalArgumentException(
                "Cannot share %s partitions of %s replicas. Use 0 or more, of 1 or more."
                    .formatted(partitions, replicas));
          }
          capped.merge(Math.min(replicas, members.size()), partitions, Math::addExact);
        });
    var shares = new Shares(ring);
    double[] replicas = shares.total(capped);
    double[] leaders = shares.total(Map.of(1, capped.values().stream().reduce(0, Math::addExact)));
    return IntStream.range(0, members.size())
        .mapToObj(b -> new Share(members.get(b).id(), replicas[b], leaders[b]))
        .toList();
  }

  static List<Group> checkedGroups(Ring ring, Map<PartitionId, Integer> replicaCounts) {
    long total = replicaCounts.values().stream().mapToLong(count -> Math.max(1, count)).sum();
    if (total > MAX_REPLICAS) {
      throw new IllegalArgumentException(
          "Cannot place %s replicas: the limit is %s. Use fewer partitions or replicas."
              .formatted(total, MAX_REPLICAS));
    }
    List<Group> groups = Group.of(replicaCounts);
    groups.forEach(group -> checkReplicaCount(group, ring.members().size()));
    return groups;
  }

  private static void checkReplicaCount(Group group, int brokers) {
    PartitionId first = group.partitions().get(0);
    if (group.replicas() < 1 || group.replicas() > MAX_REPLICAS_PER_PARTITION) {
      throw new IllegalArgumentException(
          "Cannot give %s a replica count of %s. Use 1 to %s."
              .formatted(first, group.replicas(), MAX_REPLICAS_PER_PARTITION));
    }
    if (group.replicas() > brokers) {
      throw new IllegalArgumentException(
          ("Cannot give %s a replica count of %s: each replica needs a broker of its own, and the"
                  + " ring has %s. Add brokers or ask for fewer replicas.")
              .formatted(first, group.replicas(), brokers));
    }
  }
}
