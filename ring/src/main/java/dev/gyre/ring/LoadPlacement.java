package dev.gyre.ring;

import static java.util.Objects.requireNonNull;

import java.util.Arrays;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/**
 * Places the partitions whose counts do not matter. Arguments, results and the rules on racks are
 * those of {@link Placement#place}.
 */
public final class LoadPlacement {
  /** Nothing moves while no broker leads more than this many times its share of the traffic. */
  public static final double TOLERANCE = 1.10;

  /** Well below the tolerance, so that the noise of the next measurement starts no move. */
  static final double AIM = 1.05;

  /** Nothing is copied if changes of leader come this far. */
  static final double ENOUGH_WITHOUT_COPIES = 1.07;

  /** Where the aim is out of reach, a smaller gain than this is not worth a move. */
  static final double LEAST_GAIN = 0.02;

  private LoadPlacement() {}

  /**
   * Evens out the traffic that brokers lead, by their weights, and copies few bytes for it. A
   * partition that is hotter than any broker's share gets a broker nearly to itself. Placing a
   * result again changes nothing.
   *
   * @param loads of every partition in {@code replicaCounts}
   * @param otherTraffic by broker, the bytes a second that it leads in other partitions
   */
  public static Map<PartitionId, List<Integer>> place(
      Ring ring,
      Map<PartitionId, Integer> replicaCounts,
      Map<PartitionId, List<Integer>> current,
      Map<PartitionId, Load> loads,
      Map<Integer, Double> otherTraffic) {
    Problem problem = problem(ring, replicaCounts);
    List<Load> ordered =
        problem.partitions.stream().map(p -> requireNonNull(loads.get(p))).toList();
    double[] rates = ordered.stream().mapToDouble(Load::bytesPerSecond).toArray();
    double[] others =
        ring.members().stream().mapToDouble(m -> otherTraffic.getOrDefault(m.id(), 0.0)).toArray();
    int[][] brokers = problem.read(current);
    // Stopping only where planning again gains nothing is what makes the next rebalance idle.
    while (true) {
      var sets = new ReplicaSets(problem, brokers, rates);
      var start = new Leadership(new LoadProblem(ring, sets, ordered, others));
      Leadership best = start.peak() > TOLERANCE ? evenOut(start) : start;
      boolean gains = start.peak() - best.peak() >= LEAST_GAIN;
      int[][] next = sets.ledBy((gains ? best : start).leaders());
      if (Arrays.deepEquals(next, brokers)) {
        return result(problem, brokers);
      }
      brokers = next;
    }
  }

  /**
   * Changes only what the ring, its racks and the replica counts demand. A new replica goes to the
   * broker that holds the fewest of these partitions for its weight.
   */
  public static Map<PartitionId, List<Integer>> mend(
      Ring ring, Map<PartitionId, Integer> replicaCounts, Map<PartitionId, List<Integer>> current) {
    Problem problem = problem(ring, replicaCounts);
    double[] alike = new double[problem.size()];
    Arrays.fill(alike, 1);
    int[][] held = problem.read(current);
    int[] leaders = Arrays.stream(held).mapToInt(Problem::first).toArray();
    return result(problem, new ReplicaSets(problem, held, alike).ledBy(leaders));
  }

  private static Leadership evenOut(Leadership start) {
    Leadership led = search(start, false);
    if (led.peak() <= ENOUGH_WITHOUT_COPIES) {
      return led;
    }
    Leadership copied = search(start, true);
    return copied.peak() < led.peak() - ExactSearch.GRAIN ? copied : led;
  }

  private static Leadership search(Leadership start, boolean mayCopy) {
    return ExactSearch.improve(Descent.from(start, mayCopy), mayCopy);
  }

  private static Problem problem(Ring ring, Map<PartitionId, Integer> replicaCounts) {
    return new Problem(ring, new Shares(ring), Placement.checkedGroups(ring, replicaCounts));
  }

  private static Map<PartitionId, List<Integer>> result(Problem problem, int[][] brokers) {
    Map<PartitionId, List<Integer>> result = new LinkedHashMap<>(2 * brokers.length);
    problem.write(brokers, result);
    return Collections.unmodifiableMap(result);
  }
}
