package dev.gyre.ring;

import java.util.function.Function;

/** How many replicas, or how many leaders, each broker should get, and how eager it is for them. */
final class Quota {
  /** A broker's bounds within one group. */
  interface GroupBounds {
    /** The ceiling is at least 1, and the floor at most the broker's share of the group. */
    Bounds of(Group group, Shares.Rule rule, int broker);
  }

  static final GroupBounds AROUND_SHARE =
      (group, rule, broker) -> Bounds.around(group.size() * rule.share[broker]);

  final Function<Group, Shares.Rule> rule;
  final GroupBounds perGroup;

  /** By broker: its bounds over all groups. */
  final Bounds[] total;

  /** By broker: the cost of each pick that it gets above its floor; negative for a reward. */
  final int[] cost;

  Quota(Function<Group, Shares.Rule> rule, GroupBounds perGroup, Bounds[] total, int[] cost) {
    this.rule = rule;
    this.perGroup = perGroup;
    this.total = total;
    this.cost = cost;
  }
}
