package dev.gyre.ring;

import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Function;

/**
 * Brings a whole cluster within its bounds: replicas first, then leaders among them.
 *
 * <p>Each step alone is exact, and nearly always so are both together. But where caps bind or
 * replica counts differ, the replicas can leave a broker too few partitions to lead, or too many.
 * The two steps then strike a {@link Bargain}.
 */
final class Rebalancer {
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
    Plan plan = planFrom(problem.read(current));
    // Stopping only where planning again gains nothing is what makes the next rebalance idle.
    while (plan.strain() > 0) {
      Plan next = planFrom(plan.brokers());
      if (next.strain() >= plan.strain()) {
        break;
      }
      plan = next;
    }
    problem.write(plan.brokers(), result);
  }

  private Plan planFrom(int[][] before) {
    int[][] replicas =
        new Picker(problem, replicaQuota, before, before, (p, b) -> -1).pickAnywhere(0);
    Plan plan = Plan.lead(problem, leaderQuota, replicas, before, before);
    return plan.strain() == 0
        ? plan
        : new Bargain(problem, replicaQuota, leaderQuota, before, plan).settle();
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
