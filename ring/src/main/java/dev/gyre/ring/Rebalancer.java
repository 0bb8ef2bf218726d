package dev.gyre.ring;

import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.stream.IntStream;

/** Brings a whole cluster within its bounds: replicas first, then leaders among them. */
final class Rebalancer {
  private static final int KEEP = -1;

  /** What a leader on a broker without a replica is worth, in changes of leader or moves. */
  private static final int MISPLACED_LEADER = 16;

  private final Problem problem;
  private final Quota replicaQuota;
  private final Quota leaderQuota;

  Rebalancer(Problem problem) {
    this.problem = problem;
    Shares shares = problem.shares;
    replicaQuota = quota(group -> shares.ofReplicas(group.replicas()), this::roomForLeaders);
    leaderQuota = quota(group -> shares.ofLeaders(), Quota.AROUND_SHARE);
  }

  void place(Map<PartitionId, List<Integer>> current, Map<PartitionId, List<Integer>> result) {
    int[][] before = problem.read(current);
    var plan =
        new Plan(new Picker(problem, replicaQuota).offer(before, KEEP).pickAnywhere(0), before);
    while (plan.strain > 0) {
      var repaired = new Plan(makeRoomForLeaders(plan), before);
      if (repaired.strain >= plan.strain) {
        break;
      }
      plan = repaired;
    }
    problem.write(plan.leaders, plan.replicas, before, result);
  }

  /** Replicas, and the best leaders that they allow. */
  private final class Plan {
    final int[][] replicas;
    final int[][] leaders;
    final long strain;

    Plan(int[][] replicas, int[][] before) {
      this.replicas = replicas;
      var picker = new Picker(problem, leaderQuota).offer(replicas, 0, before, KEEP);
      leaders = picker.pickAmongOffers();
      strain = picker.strain();
    }
  }

  /**
   * Where caps bind or replica counts differ, even replicas can leave a broker too few partitions
   * to lead, or too many. Picks leaders as if any broker could lead, then moves replicas to them.
   *
   * <p>The outcome depends on the plan alone. A repair that failed therefore fails again in the
   * next placement, which moves nothing.
   */
  private int[][] makeRoomForLeaders(Plan plan) {
    int[][] held = new int[problem.size()][];
    Arrays.setAll(held, p -> IntStream.of(plan.replicas[p]).sorted().toArray());
    int[][] wanted =
        new Picker(problem, leaderQuota)
            .offer(held, 0, plan.leaders, KEEP)
            .pickAnywhere(MISPLACED_LEADER);
    int[][] offers = new int[problem.size()][];
    Arrays.setAll(
        offers,
        p -> IntStream.concat(IntStream.of(wanted[p]), IntStream.of(held[p])).distinct().toArray());
    return new Picker(problem, replicaQuota)
        .offer(offers, KEEP, wanted, -MISPLACED_LEADER)
        .pickAnywhere(0);
  }

  /**
   * A topic's replicas are held only as tightly as spreading its leaders needs, since tighter
   * bounds cost moves. If each of r replicas took 1/r of the leadership, these bounds would put
   * every broker within its bounds on leaders; and where fractions fit a flow, whole numbers do.
   */
  private Bounds roomForLeaders(Group group, Shares.Rule rule, int broker) {
    Bounds sets = Bounds.around(group.size() * rule.share[broker] / rule.picks);
    Bounds leaders = Quota.AROUND_SHARE.of(group, problem.shares.ofLeaders(), broker);
    return new Bounds(
        Math.max(leaders.floor(), sets.floor() * rule.picks), sets.ceiling() * rule.picks);
  }

  private Quota quota(Function<Group, Shares.Rule> rule, Quota.GroupBounds perGroup) {
    Map<Integer, Integer> partitionsByPicks = new TreeMap<>();
    for (Group group : problem.groups) {
      partitionsByPicks.merge(rule.apply(group).picks, group.size(), Integer::sum);
    }
    Bounds[] total =
        Arrays.stream(problem.shares.total(partitionsByPicks))
            .mapToObj(Bounds::around)
            .toArray(Bounds[]::new);
    return new Quota(rule, perGroup, total, new int[problem.brokers]);
  }
}
