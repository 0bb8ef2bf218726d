package dev.gyre.ring;

import java.util.Arrays;
import java.util.function.IntBinaryOperator;
import java.util.function.IntPredicate;

/**
 * Picks brokers for partitions, once. Racks are always respected. The picks are as close to the
 * quota as any can be, and the cheapest that are.
 */
final class Picker {
  private static final PathSearch.ImplicitArcs OFFERS_ONLY =
      new PathSearch.ImplicitArcs() {
        @Override
        public boolean probe(int node, PathSearch search) {
          return false;
        }

        @Override
        public void expand(int node, PathSearch search) {}

        @Override
        public void use(int from, int to) {
          throw new IllegalStateException("There is no implicit arc");
        }
      };

  /** A prime above any node count, so that its multiples visit every node. */
  private static final long STRIDE = 2_654_435_761L;

  /** Neighbours share cache lines, so a stride takes this many. */
  private static final int RUN = 8;

  private final Problem problem;
  private final PickNetwork network;

  /** Offers nothing. */
  Picker(Problem problem, Quota quota) {
    this(problem, quota, new int[problem.size()][0], new int[problem.size()][0], (p, b) -> 0);
  }

  /**
   * Offers each partition its row of brokers.
   *
   * @param favourites the first of each row is where the partition starts, if it costs no more
   * @param cost of a partition and an offered broker; negative for a reward
   */
  Picker(Problem problem, Quota quota, int[][] offers, int[][] favourites, IntBinaryOperator cost) {
    this.problem = problem;
    this.network = new PickNetwork(problem, quota);
    for (int p = 0; p < offers.length; p++) {
      int partition = p;
      network.offer(
          p, offers[p], Problem.first(favourites[p]), broker -> cost.applyAsInt(partition, broker));
    }
    network.prefill();
  }

  /** Returns each partition's brokers, all of them among those offered. */
  int[][] pickAmongOffers() {
    return pick(OFFERS_ONLY);
  }

  /** Returns each partition's brokers. One that was not offered has this cost, 0 or more. */
  int[][] pickAnywhere(int cost) {
    return pick(new NewPicks(problem, network, cost));
  }

  /** How far the picks are outside the quota: 0 when they meet it. */
  long strain() {
    return network.flow.strain();
  }

  private int[][] pick(PathSearch.ImplicitArcs implicit) {
    var guide = new Shortfalls(problem, network, implicit != OFFERS_ONLY);
    var search = new PathSearch(network.flow, problem.brokers + 1, implicit, guide);
    // Only a group can fill its own cells. Left for last, they would take long searches.
    for (int node = network.flow.nodes() - 1; node > problem.brokers; node--) {
      int partition = network.partitionOf(node);
      if (partition != FlowNetwork.NONE && network.hasCellUnderFloor(problem.groupOf[partition])) {
        search.drainLocally(node);
      }
    }
    search.openHubs();
    // A rack's floor leaves the least choice, so it comes first.
    drainMixed(search, problem.brokers + 1 + problem.size(), network::isGate);
    // Brokers and the sink come last: any topic can settle their totals, so they take what is left.
    drainMixed(search, problem.brokers + 1, node -> true);
    for (int node = 0; node <= problem.brokers; node++) {
      search.drain(node);
    }
    int[][] picks = new int[problem.size()][];
    Arrays.setAll(picks, network::picks);
    return picks;
  }

  /** Mixes the topics, so that the first ones do not use up the room that the last need. */
  private void drainMixed(PathSearch search, int first, IntPredicate wanted) {
    int end = network.flow.nodes();
    int runs = (end - first + RUN - 1) / RUN;
    for (int i = 0; i < runs; i++) {
      int start = first + (int) (i * STRIDE % runs) * RUN;
      for (int node = start; node < Math.min(end, start + RUN); node++) {
        if (wanted.test(node)) {
          search.drain(node);
        }
      }
    }
  }
}
