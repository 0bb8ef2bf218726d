package dev.gyre.bench;

import static java.util.stream.Collectors.toMap;

import dev.gyre.ring.Member;
import dev.gyre.ring.PartitionId;
import dev.gyre.ring.Placement;
import dev.gyre.ring.Ring;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;

/**
 * Where one topic's partitions are. It is worked out as Gyre's controller does, so that Kafka can
 * be given the same moves.
 */
record Layout(String topic, List<Integer> brokers, Map<PartitionId, List<Integer>> replicas) {
  /** Of the row's topic, when it is created on these brokers. */
  static Layout of(Row row, List<Integer> brokers) {
    Map<PartitionId, Integer> counts =
        IntStream.range(0, row.partitions())
            .boxed()
            .collect(toMap(index -> new PartitionId(row.name(), index), index -> row.replicas()));
    return new Layout(row.name(), brokers, Placement.placeNew(ring(brokers), counts, Map.of()));
  }

  /** After a rebalance onto these brokers. */
  Layout on(List<Integer> next) {
    Map<PartitionId, Integer> counts =
        replicas.keySet().stream().collect(toMap(id -> id, id -> replicaCount()));
    return new Layout(topic, next, Placement.place(ring(next), counts, replicas));
  }

  int replicaCount() {
    return replicas.values().iterator().next().size();
  }

  Map<Integer, List<Integer>> byIndex() {
    return replicas.entrySet().stream()
        .collect(toMap(e -> e.getKey().index(), Map.Entry::getValue));
  }

  private static Ring ring(List<Integer> brokers) {
    return Ring.of(
        0, Ring.DEFAULT_VNODES, brokers.stream().map(id -> new Member(id, "", 1)).toList());
  }
}
