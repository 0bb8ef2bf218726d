package dev.gyre.ring;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.stream.IntStream;

/** Compares ways to place partitions when the number of brokers changes. Needs no cluster. */
public final class Simulation {
  public static final int MAX_PARTITIONS = 100_000;
  public static final int MAX_TRIALS = 1_000;

  /** The limit on trials × (replicas of all partitions + vnodes of all brokers). */
  public static final long MAX_WORK = 10_000_000;

  private Simulation() {}

  /** A way to place partitions. */
  public enum Strategy {
    /** {@code hash % brokers}, and the brokers that follow it. */
    MODULO,
    /** The first brokers clockwise, with one node for each. */
    PLAIN_RING,
    /** The first brokers clockwise, with the scenario's virtual nodes. */
    VNODE_RING,
    /** {@link Placement#place}. */
    GYRE
  }

  /**
   * A change to a cluster of equal brokers without racks. Each trial draws other broker ids and
   * another topic name from the seed.
   */
  public record Scenario(
      int brokersBefore,
      int brokersAfter,
      int partitions,
      int replicas,
      int vnodes,
      int trials,
      long seed) {
    /** Throws {@link IllegalArgumentException} for a value outside its limits. */
    public Scenario {
      requireUpTo(Ring.MAX_MEMBERS, brokersBefore, "brokers before the change");
      requireUpTo(Ring.MAX_MEMBERS, brokersAfter, "brokers after the change");
      if (brokersBefore == brokersAfter) {
        throw new IllegalArgumentException(
            "Nothing changes with %s brokers before and after. Give two different counts."
                .formatted(brokersBefore));
      }
      int fewest = Math.min(brokersBefore, brokersAfter);
      int most = Math.max(brokersBefore, brokersAfter);
      int mostReplicas = Math.min(fewest, Placement.MAX_REPLICAS_PER_PARTITION);
      requireUpTo(mostReplicas, replicas, "replicas on " + fewest + " brokers");
      int mostPartitions = Math.min(MAX_PARTITIONS, Placement.MAX_REPLICAS / replicas);
      requireUpTo(mostPartitions, partitions, "partitions");
      requireUpTo(Ring.MAX_TOTAL_VNODES / most, vnodes, "vnodes on each of " + most + " brokers");
      requireUpTo(MAX_TRIALS, trials, "trials");
      long work = trials * ((long) partitions * replicas + (long) most * vnodes);
      if (work > MAX_WORK) {
        throw new IllegalArgumentException(
            ("These trials would place %s replicas and vnodes, and the limit is %s."
                    + " Use fewer trials or a smaller cluster.")
                .formatted(work, MAX_WORK));
      }
    }

    private static void requireUpTo(int max, int value, String what) {
      if (value < 1 || value > max) {
        throw new IllegalArgumentException(
            "Cannot simulate %s %s. Use 1 to %s.".formatted(value, what, max));
      }
    }
  }

  /**
   * One strategy's means over the trials.
   *
   * @param busiestOverFair the fullest broker's replicas after the change, over an equal share
   *     rounded up, so 1 is the best possible
   * @param movedOverLeast the replicas copied, over the equal shares of the brokers that joined or
   *     left. A strategy that leaves those brokers short of their share can score under 1
   */
  public record Result(Strategy strategy, double busiestOverFair, double movedOverLeast) {}

  /** Returns one result for each strategy, in their order. The same scenario gives the same. */
  public static List<Result> run(Scenario scenario) {
    var random = new SplittableRandom(scenario.seed());
    int most = Math.max(scenario.brokersBefore(), scenario.brokersAfter());
    long[] busiest = new long[Strategy.values().length];
    long[] moved = new long[busiest.length];
    for (int trial = 0; trial < scenario.trials(); trial++) {
      List<Member> brokers =
          random
              .ints(0, Integer.MAX_VALUE)
              .distinct()
              .limit(most)
              .mapToObj(id -> new Member(id, "", 1))
              .toList();
      String topic = Long.toHexString(random.nextLong());
      Map<PartitionId, Integer> counts = new HashMap<>();
      for (int index = 0; index < scenario.partitions(); index++) {
        counts.put(new PartitionId(topic, index), scenario.replicas());
      }
      List<Member> first = brokers.subList(0, scenario.brokersBefore());
      List<Member> second = brokers.subList(0, scenario.brokersAfter());
      for (int i = 0; i < busiest.length; i++) {
        Strategy strategy = Strategy.values()[i];
        var before = place(strategy, first, scenario.vnodes(), counts, Map.of());
        var after = place(strategy, second, scenario.vnodes(), counts, before);
        busiest[i] += busiest(after);
        moved[i] += moved(before, after);
      }
    }
    double replicas = (double) scenario.trials() * scenario.partitions() * scenario.replicas();
    double fair =
        scenario.trials() * Math.ceil(replicas / scenario.trials() / scenario.brokersAfter());
    double least = replicas * Math.abs(scenario.brokersAfter() - scenario.brokersBefore()) / most;
    return IntStream.range(0, busiest.length)
        .mapToObj(i -> new Result(Strategy.values()[i], busiest[i] / fair, moved[i] / least))
        .toList();
  }

  private static Map<PartitionId, List<Integer>> place(
      Strategy strategy,
      List<Member> brokers,
      int vnodes,
      Map<PartitionId, Integer> counts,
      Map<PartitionId, List<Integer>> current) {
    return switch (strategy) {
      case MODULO -> modulo(brokers, counts);
      case PLAIN_RING -> firstClockwise(Ring.of(0, 1, brokers), counts);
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
    counts.forEach(
        (partition, count) -> {
          List<Integer> ids = new ArrayList<>(count);
          for (int point = ring.circle().start(partition); ids.size() < count; point++) {
            int id = ring.members().get(ring.circle().memberAt(point)).id();
            if (!ids.contains(id)) {
              ids.add(id);
            }
          }
          placed.put(partition, ids);
        });
    return placed;
  }

  private static int busiest(Map<PartitionId, List<Integer>> placed) {
    Map<Integer, Integer> loads = new HashMap<>();
    placed.values().forEach(ids -> ids.forEach(id -> loads.merge(id, 1, Integer::sum)));
    return loads.values().stream().reduce(0, Math::max);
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
