package dev.gyre.ring;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/** Decides which brokers hold each partition. The first in each list is the preferred leader. */
public final class Placement {
  private Placement() {}

  /** Places every partition, and keeps those whose brokers are all still on the ring. */
  public static Map<PartitionId, List<Integer>> place(
      Ring ring, Map<PartitionId, Integer> replicaCounts, Map<PartitionId, List<Integer>> current) {
    Map<PartitionId, List<Integer>> kept = new TreeMap<>();
    Map<PartitionId, Integer> rest = new HashMap<>();
    replicaCounts.forEach(
        (partition, count) -> {
          List<Integer> now = current.getOrDefault(partition, List.of());
          if (now.size() == count && now.stream().allMatch(id -> ring.indexOf(id) >= 0)) {
            kept.put(partition, now);
          } else {
            rest.put(partition, count);
          }
        });
    kept.putAll(placeNew(ring, rest, kept));
    return kept;
  }

  /** Places only the new partitions, and returns only them. */
  public static Map<PartitionId, List<Integer>> placeNew(
      Ring ring,
      Map<PartitionId, Integer> newPartitions,
      Map<PartitionId, List<Integer>> existing) {
    Map<Integer, Integer> total = new HashMap<>();
    Map<Integer, Integer> added = new HashMap<>();
    existing.values().forEach(ids -> ids.forEach(id -> total.merge(id, 1, Integer::sum)));
    Map<PartitionId, List<Integer>> placed = new TreeMap<>();
    new TreeMap<>(newPartitions)
        .forEach(
            (partition, count) -> {
              List<Integer> order = new ArrayList<>(ring.clockwise(partition));
              if (count < 1 || count > order.size()) {
                throw new IllegalArgumentException(
                    "Cannot place %s replicas of %s on %s brokers."
                        .formatted(count, partition, order.size()));
              }
              order.sort(
                  Comparator.<Integer>comparingInt(id -> added.getOrDefault(id, 0))
                      .thenComparingInt(id -> total.getOrDefault(id, 0)));
              List<Integer> chosen = List.copyOf(order.subList(0, count));
              chosen.forEach(id -> added.merge(id, 1, Integer::sum));
              placed.put(partition, chosen);
            });
    return placed;
  }
}
