package dev.gyre.ring;

import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.IntStream;

/**
 * A change for {@link Simulation} to try, to a cluster of equal brokers without racks. Brokers are
 * numbered from 1, and the highest are those that join or leave. Each trial draws other broker ids
 * and another topic name from the seed.
 *
 * @param weights by broker number, for those whose weight after the change is not 1
 */
public record Scenario(
    int brokersBefore,
    int brokersAfter,
    Map<Integer, Double> weights,
    int partitions,
    int replicas,
    int vnodes,
    int trials,
    long seed) {
  public static final int MAX_PARTITIONS = 100_000;
  public static final int MAX_TRIALS = 1_000;

  /** The limit on trials × (replicas of all partitions + vnodes of all brokers). */
  public static final long MAX_WORK = 10_000_000;

  /** Throws {@link IllegalArgumentException} for a value outside its limits. */
  public Scenario {
    weights = Collections.unmodifiableMap(new TreeMap<>(weights));
    requireUpTo(Ring.MAX_MEMBERS, brokersBefore, "brokers before the change");
    requireUpTo(Ring.MAX_MEMBERS, brokersAfter, "brokers after the change");
    for (int broker : weights.keySet()) {
      if (broker < 1 || broker > brokersAfter) {
        throw new IllegalArgumentException(
            "Cannot give broker %s a weight: after the change, the brokers are 1 to %s."
                .formatted(broker, brokersAfter));
      }
    }
    int fewest = Math.min(brokersBefore, brokersAfter);
    int mostReplicas = Math.min(fewest, Placement.MAX_REPLICAS_PER_PARTITION);
    requireUpTo(mostReplicas, replicas, "replicas on " + fewest + " brokers");
    int mostPartitions = Math.min(MAX_PARTITIONS, Placement.MAX_REPLICAS / replicas);
    requireUpTo(mostPartitions, partitions, "partitions");
    List<Member> before = numbered(brokersBefore, Map.of());
    List<Member> after = numbered(brokersAfter, weights);
    long weight = Math.max(brokersBefore, after.stream().mapToLong(Scenario::wholeWeight).sum());
    requireUpTo((int) (Ring.MAX_TOTAL_VNODES / weight), vnodes, "vnodes on these brokers");
    requireUpTo(MAX_TRIALS, trials, "trials");
    long work = trials * ((long) partitions * replicas + weight * vnodes);
    if (work > MAX_WORK) {
      throw new IllegalArgumentException(
          ("These trials would place %s replicas and vnodes, and the limit is %s."
                  + " Use fewer trials or a smaller cluster.")
              .formatted(work, MAX_WORK));
    }
    if (Bounds.around(gained(before, after, partitions, replicas)).ceiling() == 0) {
      throw new IllegalArgumentException(
          ("Nothing changes: each of the %s brokers keeps its share of the replicas. Change the"
                  + " number of brokers, or use unequal weights and fewer replicas than brokers.")
              .formatted(brokersBefore));
    }
  }

  /** The brokers before the change, with their numbers for ids. */
  List<Member> before() {
    return numbered(brokersBefore, Map.of());
  }

  List<Member> after() {
    return numbered(brokersAfter, weights);
  }

  /** By broker, in order of number. */
  double[] sharesAfter() {
    return shares(after(), partitions, replicas);
  }

  /** The replicas that have to be copied to go from exact shares to exact shares. */
  double leastCopies() {
    return gained(before(), after(), partitions, replicas);
  }

  private static double gained(
      List<Member> before, List<Member> after, int partitions, int replicas) {
    double[] had = shares(before, partitions, replicas);
    double[] due = shares(after, partitions, replicas);
    return IntStream.range(0, due.length)
        .mapToDouble(b -> Math.max(0, due[b] - (b < had.length ? had[b] : 0)))
        .sum();
  }

  private static double[] shares(List<Member> brokers, int partitions, int replicas) {
    return new Shares(Ring.of(0, 1, brokers)).total(Map.of(replicas, partitions));
  }

  private static List<Member> numbered(int brokers, Map<Integer, Double> weights) {
    return IntStream.rangeClosed(1, brokers)
        .mapToObj(number -> new Member(number, "", weights.getOrDefault(number, 1.0)))
        .toList();
  }

  private static long wholeWeight(Member member) {
    return (long) Math.ceil(member.weight());
  }

  private static void requireUpTo(int max, int value, String what) {
    if (value < 1 || value > max) {
      throw new IllegalArgumentException(
          "Cannot simulate %s %s. Use 1 to %s.".formatted(value, what, max));
    }
  }
}
