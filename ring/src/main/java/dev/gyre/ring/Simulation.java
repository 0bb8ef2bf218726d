package dev.gyre.ring;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.stream.IntStream;

/** Compares ways to place partitions when brokers join, leave or change weight. */
public final class Simulation {
  private Simulation() {}

  /** A way to place partitions. */
  public enum Strategy {
    /** {@code hash % brokers}, and the brokers that follow it. It knows no weights. */
    MODULO,
    /** The first brokers clockwise, with one node for each whatever its weight. */
    PLAIN_RING,
    /** The first brokers clockwise, with the scenario's virtual nodes. */
    VNODE_RING,
    /** {@link Placement#place}. */
    GYRE
  }

  /**
   * One strategy's means over the trials.
   *
   * @param busiestOverFair the most that a broker's replicas are over its share rounded up, after
   *     the change, so 1 is the best possible
   * @param movedOverLeast the replicas copied, over those by which the brokers' shares grow. A
   *     strategy that leaves brokers short of their share can score under 1
   */
  public record Result(Strategy strategy, double busiestOverFair, double movedOverLeast) {}

  /** Returns one result for each strategy, in their order. The same scenario gives the same. */
  public static List<Result> run(Scenario scenario) {
    var random = new SplittableRandom(scenario.seed());
    int most = Math.max(scenario.brokersBefore(), scenario.brokersAfter());
    double[] shares = scenario.sharesAfter();
    double[] busiest = new double[Strategy.values().length];
    long[] moved = new long[busiest.length];
    for (int trial = 0; trial < scenario.trials(); trial++) {
      int[] ids = random.ints(0, Integer.MAX_VALUE).distinct().limit(most).toArray();
      String topic = Long.toHexString(random.nextLong());
      Map<PartitionId, Integer> counts = new HashMap<>();
      for (int index = 0; index < scenario.partitions(); index++) {
        counts.put(new PartitionId(topic, index), scenario.replicas());
      }
      List<Member> first = withIds(scenario.before(), ids);
      List<Member> second = withIds(scenario.after(), ids);
      for (int i = 0; i < busiest.length; i++) {
        Strategy strategy = Strategy.values()[i];
        var before = place(strategy, first, scenario.vnodes(), counts, Map.of());
        var after = place(strategy, second, scenario.vnodes(), counts, before);
        busiest[i] += busiest(after, ids, shares);
        moved[i] += moved(before, after);
      }
    }
    int trials = scenario.trials();
    double least = trials * scenario.leastCopies();
    return IntStream.range(0, busiest.length)
        .mapToObj(i -> new Result(Strategy.values()[i], busiest[i] / trials, moved[i] / least))
        .toList();
  }

  private static List<Member> withIds(List<Member> numbered, int[] ids) {
    return numbered.stream().map(m -> new Member(ids[m.id() - 1], "", m.weight())).toList();
  }

  private static List<Member> unweighted(List<Member> brokers) {
    return brokers.stream().map(m -> new Member(m.id(), "", 1)).toList();
  }

  private static Map<PartitionId, List<Integer>> place(
      Strategy strategy,
      List<Member> brokers,
      int vnodes,
      Map<PartitionId, Integer> counts,
      Map<PartitionId, List<Integer>> current) {
    return switch (strategy) {
      case MODULO -> modulo(brokers, counts);
      case PLAIN_RING -> firstClockwise(Ring.of(0, 1, unweighted(brokers)), counts);
      case VNODE_RING -> firstClockwise(Ring.of(0, vnodes, brokers), counts);
      case GYRE -> Placement.place(Ring.of(0, vnodes, brokers), counts, current);
    };
  }

  private static Map<PartitionId, List<Integer>> modulo(
      List<Member> brokers, Map<PartitionId, Integer> counts) {
    Map<PartitionId, List<Integer>> placed = new HashMap<>();
    counts.forEach(
        (partition, count) -> {
          int first = Math.floorMod(Circle.hash(partition), brokers.size());
          placed.put(
              partition,
              IntStream.range(first, first + count)
                  .mapToObj(i -> brokers.get(i % brokers.size()).id())
                  .toList());
        });
    return placed;
  }

  private static Map<PartitionId, List<Integer>> firstClockwise(
      Ring ring, Map<PartitionId, Integer> counts) {
    Map<PartitionId, List<Integer>> placed = new HashMap<>();
    counts.forEach((p, count) -> placed.put(p, firstClockwise(ring, p, count)));
    return placed;
  }

  private static List<Integer> firstClockwise(Ring ring, PartitionId partition, int count) {
    List<Integer> ids = new ArrayList<>(count);
    int start = ring.circle().start(partition);
    for (int step = 0; ids.size() < count; step++) {
      // A light broker's next vnode can be far off. By now, asking each broker is quicker.
      if (step == count * ring.members().size()) {
        return ring.clockwise(partition).subList(0, count);
      }
      int id = ring.members().get(ring.circle().memberAt(start + step)).id();
      if (!ids.contains(id)) {
        ids.add(id);
      }
    }
    return ids;
  }

  private static double busiest(
      Map<PartitionId, List<Integer>> placed, int[] ids, double[] shares) {
    Map<Integer, Integer> loads = new HashMap<>();
    placed.values().forEach(held -> held.forEach(id -> loads.merge(id, 1, Integer::sum)));
    return IntStream.range(0, shares.length)
        .mapToDouble(
            b -> (double) loads.getOrDefault(ids[b], 0) / Bounds.around(shares[b]).ceiling())
        .max()
        .orElseThrow();
  }

  static long moved(Map<PartitionId, List<Integer>> before, Map<PartitionId, List<Integer>> after) {
    long moved = 0;
    for (var entry : after.entrySet()) {
      List<Integer> old = before.getOrDefault(entry.getKey(), List.of());
      moved += entry.getValue().stream().filter(id -> !old.contains(id)).count();
    }
    return moved;
  }
}
