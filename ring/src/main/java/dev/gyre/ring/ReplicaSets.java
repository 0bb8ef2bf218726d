package dev.gyre.ring;

import java.util.Arrays;
import java.util.Comparator;
import java.util.stream.IntStream;

/**
 * Completes each partition's replicas around a leader. It keeps as many copies as the racks allow:
 * the sets that they allow form a matroid, so taking whatever still fits is enough for that.
 */
final class ReplicaSets {
  private final Problem problem;
  private final int[][] held;
  private final double[] rates;
  private final double[] weights;
  private final Racks racks;

  /** By group: the replicas that are left once every rack has the least that it must hold. */
  private final int[] spare;

  /** {@code held} and {@code rates} are by partition. */
  ReplicaSets(Problem problem, int[][] held, double[] rates) {
    this.problem = problem;
    this.held = held;
    this.rates = rates;
    weights = problem.ring.members().stream().mapToDouble(Member::weight).toArray();
    racks = problem.shares.racks();
    spare =
        problem.groups.stream()
            .map(group -> problem.shares.ofReplicas(group.replicas()))
            .mapToInt(rule -> rule.picks - Arrays.stream(rule.spread).mapToInt(Bounds::floor).sum())
            .toArray();
  }

  /** The broker that leads unless there is a reason for another. */
  int home(int p) {
    return held[p].length > 0 ? held[p][0] : p % problem.brokers;
  }

  /** By broker, whether it can lead at no further copy: it has one, or can take one that is due. */
  boolean[] freeLeaders(int p) {
    int[] kept = kept(p, FlowNetwork.NONE, held[p]);
    boolean[] free = new boolean[problem.brokers];
    for (int broker = 0; broker < free.length; broker++) {
      free[broker] = Problem.contains(held[p], broker) || fits(p, kept, broker);
    }
    return free;
  }

  /**
   * Every partition's brokers. Where a leader displaces a replica, the broker that stores the most
   * traffic for its weight gives it up, and a missing replica goes to the one that stores least.
   *
   * @param leaders by partition; {@link FlowNetwork#NONE} where any will do
   */
  int[][] ledBy(int[] leaders) {
    double[] stored = new double[problem.brokers];
    for (int p = 0; p < held.length; p++) {
      store(stored, held[p], rates[p]);
    }
    Comparator<Integer> emptiest = Comparator.comparingDouble(broker -> stored[broker]);
    int[][] sets = new int[held.length][];
    for (int p = 0; p < held.length; p++) {
      int[] offers =
          leaders[p] == FlowNetwork.NONE || Problem.contains(held[p], leaders[p])
              ? held[p]
              : Arrays.stream(held[p]).boxed().sorted(emptiest).mapToInt(b -> b).toArray();
      sets[p] = filled(p, kept(p, leaders[p], offers), emptiest);
      store(stored, held[p], -rates[p]);
      store(stored, sets[p], rates[p]);
    }
    int[][] firsts = Arrays.stream(sets).map(set -> new int[] {set[0]}).toArray(int[][]::new);
    return Problem.ordered(firsts, sets, held);
  }

  private void store(double[] stored, int[] brokers, double rate) {
    for (int broker : brokers) {
      stored[broker] += rate / weights[broker];
    }
  }

  private int[] kept(int p, int leader, int[] offers) {
    int[] set = leader == FlowNetwork.NONE ? new int[0] : new int[] {leader};
    for (int broker : offers) {
      set = fits(p, set, broker) ? plus(set, broker) : set;
    }
    return set;
  }

  private int[] filled(int p, int[] kept, Comparator<Integer> preference) {
    int[] set = kept;
    while (set.length < rule(p).picks) {
      int[] sofar = set;
      IntStream fitting = IntStream.range(0, problem.brokers).filter(b -> fits(p, sofar, b));
      set = plus(set, fitting.boxed().min(preference).orElseThrow());
    }
    return set;
  }

  /** Whether the set can take the broker, and still be completed within the racks' bounds. */
  private boolean fits(int p, int[] set, int broker) {
    Shares.Rule rule = rule(p);
    if (set.length == rule.picks || Problem.contains(set, broker)) {
      return false;
    }
    int[] next = plus(set, broker);
    int aboveFloors = 0;
    for (int i = 0; i < next.length; i++) {
      int rack = racks.rackOf(next[i]);
      int inRack = 0;
      for (int j = 0; j <= i; j++) {
        inRack += racks.rackOf(next[j]) == rack ? 1 : 0;
      }
      if (inRack > rule.spread[rack].ceiling()) {
        return false;
      }
      aboveFloors += inRack > rule.spread[rack].floor() ? 1 : 0;
    }
    return aboveFloors <= spare[problem.groupOf[p]];
  }

  private Shares.Rule rule(int p) {
    return problem.shares.ofReplicas(problem.groups.get(problem.groupOf[p]).replicas());
  }

  private static int[] plus(int[] set, int broker) {
    int[] next = Arrays.copyOf(set, set.length + 1);
    next[set.length] = broker;
    return next;
  }
}
