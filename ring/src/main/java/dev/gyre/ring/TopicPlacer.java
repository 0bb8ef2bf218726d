package dev.gyre.ring;

import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.IntStream;

/**
 * Places new topics, one after another, around what is already there. Each broker gets its share of
 * the topic, rounded down or up. The cluster's totals decide only who is rounded up.
 */
final class TopicPlacer {
  // Three kinds of cost, each above any of the kind before: a broker's rank in the queue for one
  // more pick, a wanted leader without a replica, and a broker's total outside its bounds.
  private static final int WANTED_LEADER = 2 * Ring.MAX_MEMBERS;
  private static final int OUT_OF_BOUNDS = 16 * WANTED_LEADER;

  private final Ring ring;
  private final Shares shares;
  private final Tally replicas;
  private final Tally leaders;

  TopicPlacer(Ring ring, Map<PartitionId, List<Integer>> existing) {
    this.ring = ring;
    shares = new Shares(ring);
    replicas = new Tally();
    leaders = new Tally();
    for (List<Integer> ids : existing.values()) {
      if (!ids.isEmpty()) {
        replicas.expect(1, Math.min(ids.size(), ring.members().size()));
        leaders.expect(1, 1);
        ids.forEach(id -> replicas.count(ring.indexOf(id)));
        leaders.count(ring.indexOf(ids.get(0)));
      }
    }
  }

  void place(Group group, Map<PartitionId, List<Integer>> result) {
    var problem = new Problem(ring, shares, List.of(group));
    replicas.expect(group.size(), group.replicas());
    leaders.expect(group.size(), 1);
    // A broker that is full of replicas cannot take its turn to lead. So in a tie, leadership goes
    // to those nearly full, and the other replicas to those that have had their turn.
    Quota leaderQuota = leaders.quota(problem, shares.ofLeaders(), replicas.roomLeft());
    int[][] wanted = new Picker(problem, leaderQuota).pickAnywhere(0);
    leaders.add(wanted, 1);
    Quota replicaQuota =
        replicas.quota(problem, shares.ofReplicas(group.replicas()), leaders.fullestFirst());
    leaders.add(wanted, -1);
    int[][] held =
        new Picker(problem, replicaQuota, wanted, wanted, (p, b) -> -WANTED_LEADER).pickAnywhere(0);
    int[][] led =
        new Picker(problem, leaderQuota, held, wanted, (p, b) -> b == wanted[p][0] ? -1 : 0)
            .pickAmongOffers();

    replicas.add(held, 1);
    leaders.add(led, 1);
    problem.write(Problem.ordered(led, held, held), result);
  }

  /** The cluster's replicas, or its leaders: how many each broker has, and how many are due. */
  private final class Tally {
    private final int[] held = new int[ring.members().size()];
    private final Map<Integer, Integer> partitionsByPicks = new TreeMap<>();

    void expect(int partitions, int picks) {
      partitionsByPicks.merge(picks, partitions, Integer::sum);
    }

    /** Ignores a broker that is off the ring. */
    void count(int broker) {
      if (broker >= 0) {
        held[broker]++;
      }
    }

    void add(int[][] picks, int sign) {
      Arrays.stream(picks).flatMapToInt(Arrays::stream).forEach(broker -> held[broker] += sign);
    }

    /** By broker: how many more fit under its ceiling; for one that is full, infinitely many. */
    double[] roomLeft() {
      double[] due = shares.total(partitionsByPicks);
      return IntStream.range(0, due.length)
          .map(b -> Bounds.around(due[b]).ceiling() - held[b])
          .mapToDouble(room -> room > 0 ? room : Double.POSITIVE_INFINITY)
          .toArray();
    }

    /** By broker: what it holds over what it is due, negated. */
    double[] fullestFirst() {
      double[] due = shares.total(partitionsByPicks);
      return IntStream.range(0, due.length).mapToDouble(b -> -held[b] / due[b]).toArray();
    }

    /**
     * Ranks the brokers by how full rounding up would leave them. That serves first the one whose
     * floor will overtake it soonest, which keeps the totals within bounds for later topics too.
     */
    Quota quota(Problem problem, Shares.Rule rule, double[] tieBreak) {
      double[] due = shares.total(partitionsByPicks);
      Bounds[] bounds = new Bounds[held.length];
      Arrays.setAll(bounds, b -> Quota.AROUND_SHARE.of(problem.groups.get(0), rule, b));
      int[] roundedUp = new int[held.length];
      Arrays.setAll(roundedUp, b -> held[b] + bounds[b].ceiling());
      List<Integer> queue =
          IntStream.range(0, held.length)
              .boxed()
              .sorted(
                  Comparator.<Integer>comparingDouble(b -> roundedUp[b] / due[b])
                      .thenComparingDouble(b -> tieBreak[b])
                      .thenComparingInt(b -> ring.circle().distance(problem.start[0], b)))
              .toList();
      int[] cost = new int[held.length];
      for (int rank = 0; rank < cost.length; rank++) {
        int broker = queue.get(rank);
        Bounds total = Bounds.around(due[broker]);
        int tier = roundedUp[broker] <= total.floor() ? 0 : 1;
        tier += roundedUp[broker] > total.ceiling() ? 1 : 0;
        cost[broker] = tier * OUT_OF_BOUNDS + rank;
      }
      rewardLikelyWinners(queue, cost, bounds, rule, problem.size());
      return new Quota(group -> rule, Quota.AROUND_SHARE, bounds, cost);
    }
  }

  /**
   * Lowers the costs until they are negative for as many brokers as must be rounded up. The solver
   * then starts with those rounded up, and need not search the whole topic to find each one.
   *
   * <p>This changes no outcome, because all brokers of a pool get the same cut and a pool's picks
   * are fixed. Each rack is a pool when each takes one replica; otherwise there is a single pool.
   */
  private void rewardLikelyWinners(
      List<Integer> queue, int[] cost, Bounds[] bounds, Shares.Rule rule, int partitions) {
    Racks racks = shares.racks();
    int pools = rule.picks == racks.count() ? racks.count() : 1;
    int[] spare = new int[pools];
    Arrays.fill(spare, partitions * rule.picks / pools);
    for (int broker : queue) {
      spare[racks.rackOf(broker) % pools] -= bounds[broker].floor();
    }
    int[] cut = new int[pools];
    for (int broker : queue) {
      int pool = racks.rackOf(broker) % pools;
      if (spare[pool] > 0 && bounds[broker].ceiling() > bounds[broker].floor()) {
        spare[pool]--;
        cut[pool] = cost[broker] + 1;
      }
    }
    Arrays.setAll(cost, broker -> cost[broker] - cut[racks.rackOf(broker) % pools]);
  }
}
