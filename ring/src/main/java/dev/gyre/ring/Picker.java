package dev.gyre.ring;

import java.util.Arrays;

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

  private final Problem problem;
  private final PickNetwork network;

  Picker(Problem problem, Quota quota) {
    this.problem = problem;
    this.network = new PickNetwork(problem, quota);
  }

  /** Offers each partition its row of brokers, at a cost that is negative for a reward. */
  Picker offer(int[][] brokers, int cost) {
    return offer(brokers, cost, new int[brokers.length][0], cost);
  }

  /** The same, but the first broker in its row of favourites, if offered, has a cost of its own. */
  Picker offer(int[][] brokers, int cost, int[][] favourites, int favouriteCost) {
    for (int p = 0; p < brokers.length; p++) {
      for (int broker : brokers[p]) {
        boolean favourite = favourites[p].length > 0 && favourites[p][0] == broker;
        network.connect(p, broker, favourite ? favouriteCost : cost);
      }
    }
    return this;
  }

  /** Returns each partition's brokers, all of them among those offered. */
  int[][] pickAmongOffers() {
    network.prefill();
    return pick(OFFERS_ONLY);
  }

  /** Returns each partition's brokers. One that was not offered has this cost, 0 or more. */
  int[][] pickAnywhere(int cost) {
    network.prefill();
    return pick(new NewPicks(problem, network, cost));
  }

  /** How far the picks are outside the quota: 0 when they meet it. */
  long strain() {
    return network.flow.strain();
  }

  private int[][] pick(PathSearch.ImplicitArcs implicit) {
    var search = new PathSearch(network.flow, implicit);
    // Brokers and the sink come last: any topic can settle their totals, so they take what is left.
    // Striding mixes the topics, so that the first ones do not use up the room that the last need.
    int first = problem.brokers + 1;
    int count = network.flow.nodes() - first;
    for (int i = 0; i < count; i++) {
      search.drain(first + (int) (i * STRIDE % count));
    }
    for (int node = 0; node <= problem.brokers; node++) {
      search.drain(node);
    }
    int[][] picks = new int[problem.size()][];
    Arrays.setAll(picks, network::picks);
    return picks;
  }
}
