package dev.gyre.broker.controller;

import dev.gyre.zookeeper.ClusterState;
import dev.gyre.zookeeper.PartitionNode;
import dev.gyre.zookeeper.RebalanceNode;
import dev.gyre.zookeeper.RebalanceNode.Aim;
import dev.gyre.zookeeper.RebalanceNode.Order;
import dev.gyre.zookeeper.Stored;
import dev.gyre.zookeeper.TopicNode;
import dev.gyre.zookeeper.Write;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import org.jspecify.annotations.Nullable;

/**
 * The controller's part in moves: it has a plan made when one is due, stores it, and otherwise
 * takes the stored moves a step further. No move is started or finished while a plan is due, so a
 * successor comes to the same plan.
 */
public final class Rebalancing {
  private static final Duration PLANNER_POLL = Duration.ofMillis(10);
  private static final Duration MAX_HANDOVER_DELAY = Duration.ofSeconds(10);

  /** Elections must not wait for a plan. */
  private final Executor planner;

  private long ringVersion = -1;
  private long ringChangedNanos;
  private List<Write> lastPremises = List.of();
  private @Nullable Draft draft;
  private boolean handoversWaiting;
  private long handoversSinceNanos;

  /** A plan holds for as long as the nodes that it rests on are unchanged. */
  private record Draft(
      Aim aim, List<Write> premises, CompletableFuture<Map<String, List<Integer>>> goals) {}

  Rebalancing(Executor planner) {
    this.planner = planner;
  }

  /** Whether the controller is about to store a plan, or will once the ring has settled. */
  public static boolean isPlanDue(Standing standing) {
    return aim(standing, true) != null;
  }

  void observe(ClusterState state, long nowNanos) {
    if (state.ring().node().version() != ringVersion) {
      ringVersion = state.ring().node().version();
      ringChangedNanos = nowNanos;
    }
  }

  Decision decide(Standing standing, long nowNanos) {
    ClusterState state = standing.state();
    List<Write> premises =
        List.of(state.controller().check(), state.ring().check(), state.rebalance().check());
    if (!premises.equals(lastPremises)) {
      // A read can show an order, and miss what was written before it. The next read cannot.
      lastPremises = premises;
      return new Decision(List.of(), Duration.ZERO);
    }
    Duration settling = standing.settings().settleTime().minusNanos(nowNanos - ringChangedNanos);
    Aim aim = aim(standing, Controller.isOver(settling) || state.partitions().isEmpty());
    if (aim == null) {
      return step(
          standing, premises, isRingUnbalanced(standing) ? settling : ReconcileLoop.IDLE, nowNanos);
    }
    Draft latest = draft(state, aim, premises);
    if (!latest.goals.isDone()) {
      return new Decision(List.of(), PLANNER_POLL);
    }
    // A plan that has failed, or has nothing left to store, is not used again.
    draft = null;
    List<List<Write>> groups = new ArrayList<>(differences(state, latest.goals.join()));
    draft = groups.isEmpty() ? null : latest;
    groups.add(
        List.of(state.rebalance().replace(state.rebalance().node().planned(aim, ringVersion))));
    return new Decision(Transactions.pack(latest.premises, groups), ReconcileLoop.IDLE);
  }

  /**
   * A handover is a chain of small steps that sends wait for, and copies slow each of them. So
   * handovers wait a while for the copying to end.
   */
  private Decision step(
      Standing standing, List<Write> premises, Duration recheckAfter, long nowNanos) {
    var steps = new MoveSteps(standing);
    var groups = new ArrayList<>(steps.groups());
    int ready = steps.handovers().size();
    if (!handoversWaiting) {
      handoversSinceNanos = nowNanos;
    }
    Duration left = MAX_HANDOVER_DELAY.minusNanos(nowNanos - handoversSinceNanos);
    handoversWaiting = ready > 0;
    boolean held =
        ready > 0
            && ready < MoveSteps.MAX_INCOMING
            && steps.isCopying()
            && !Controller.isOver(left);
    if (!held) {
      groups.addAll(steps.handovers());
    }
    return new Decision(
        Transactions.pack(premises, groups),
        held ? Collections.min(List.of(left, recheckAfter)) : recheckAfter);
  }

  private Draft draft(ClusterState state, Aim aim, List<Write> premises) {
    Order order = state.rebalance().node().openOrder();
    UUID only = order == null ? null : order.topic();

    // One that is outdated still runs to its end, so that only one runs at a time.
    while (draft == null
        || (draft.goals.isDone() && !(draft.aim == aim && draft.premises.equals(premises)))) {
      draft =
          new Draft(
              aim,
              premises,
              CompletableFuture.supplyAsync(
                  () -> new MovePlanner(state, state.ring().node()).goals(aim, only), planner));
    }
    return draft;
  }

  private static List<List<Write>> differences(
      ClusterState state, Map<String, List<Integer>> goals) {
    List<List<Write>> groups = new ArrayList<>();
    for (Stored<PartitionNode> stored : state.partitionsAt(TopicNode.Stage.IN_USE).toList()) {
      PartitionNode partition = stored.node();
      List<Integer> goal = goals.get(partition.path());
      if (goal != null && !goal.equals(partition.assignment().goal())) {
        groups.add(List.of(stored.replace(partition.with(partition.assignment().aimedAt(goal)))));
      }
    }
    return groups;
  }

  private static @Nullable Aim aim(Standing standing, boolean settled) {
    ClusterState state = standing.state();
    RebalanceNode asked = state.rebalance().node();
    Order order = asked.openOrder();
    if (order != null) {
      return order.aim();
    }
    boolean urgent = !asked.paused() && new MovePlanner(state, state.ring().node()).isRepairDue();
    if (isRingUnbalanced(standing) && (settled || urgent)) {
      return Aim.BALANCE;
    }
    return urgent ? Aim.REPAIR : null;
  }

  /** Whether the ring has changed since the last plan, and the controller is to see to that. */
  private static boolean isRingUnbalanced(Standing standing) {
    RebalanceNode asked = standing.state().rebalance().node();
    return standing.settings().autoRebalance()
        && !asked.paused()
        && asked.balancedRing() != standing.state().ring().node().version();
  }
}
