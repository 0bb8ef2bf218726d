package dev.gyre.broker.controller;

import dev.gyre.zookeeper.ClusterState;
import dev.gyre.zookeeper.ControllerNode;
import dev.gyre.zookeeper.Session;
import dev.gyre.zookeeper.Write;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.UUID;

/**
 * One broker's part in controlling the cluster: whether to take over, and in control, what to
 * write. It keeps only timers, and derives all work from the state, so a successor finishes
 * whatever it left half done.
 */
final class Controller {
  static final Duration FIRST_PATIENCE = Duration.ofMillis(500);
  private static final Duration MAX_PATIENCE = Duration.ofSeconds(8);

  private final int broker;
  private final UUID incarnation;

  private long session;
  private long sessionStartNanos;
  private long generation = -1;
  private long lastChangeNanos;
  private Duration patience = FIRST_PATIENCE;

  Controller(int broker, UUID incarnation) {
    this.broker = broker;
    this.incarnation = incarnation;
  }

  Decision decide(ClusterState state, Duration sessionTimeout, long nowNanos) {
    if (state.session() != session) {
      session = state.session();
      sessionStartNanos = nowNanos;
    }
    if (state.generation() != generation) {
      generation = state.generation();
      lastChangeNanos = nowNanos;
    }
    if (!state.isAlive(broker, incarnation)) {
      return waitFor(ReconcileLoop.IDLE);
    }
    if (!incarnation.equals(state.controller().node().incarnation())) {
      return standBy(state, nowNanos);
    }
    // What cost us the last session may have cost the others theirs: give them time to return.
    Duration grace = sessionTimeout.minusNanos(nowNanos - sessionStartNanos);
    boolean graceOver = isOver(grace);
    return new Decision(
        fenced(state, plan(state, graceOver)), graceOver ? ReconcileLoop.IDLE : grace);
  }

  private Decision standBy(ClusterState state, long nowNanos) {
    ControllerNode holder = state.controller().node();
    if (state.isAlive(holder.broker(), holder.incarnation())) {
      if (state.isAdmitted(broker, incarnation)) {
        return waitFor(ReconcileLoop.IDLE);
      }
      // A killed controller stays registered until its session expires. A broker that needs it
      // does not wait for that: deposing a controller that was merely slow is safe.
      Duration left = patience.minusNanos(nowNanos - lastChangeNanos);
      if (!isOver(left)) {
        return waitFor(left);
      }
      patience = Collections.min(List.of(patience.multipliedBy(2), MAX_PATIENCE));
    }
    Write takeOver =
        state.controller().replace(new ControllerNode(holder.epoch() + 1, broker, incarnation));
    return new Decision(List.of(List.of(takeOver)), ReconcileLoop.IDLE);
  }

  /** The most urgent work that there is, as groups of writes that must be committed together. */
  private static List<List<Write>> plan(ClusterState state, boolean graceOver) {
    List<Write> first = new ArrayList<>(PlacementPlan.admitBrokers(state));
    first.addAll(LeaderPlan.elect(state, graceOver));
    if (!first.isEmpty()) {
      return singly(first);
    }
    List<List<Write>> groups = new ArrayList<>(DeletionPlan.orderDrops(state));
    groups.addAll(singly(PlacementPlan.placePartitions(state)));
    groups.addAll(singly(DeletionPlan.removeNodes(state)));
    return groups;
  }

  private static List<List<Write>> singly(List<Write> writes) {
    return writes.stream().map(List::of).toList();
  }

  /** Packs groups into transactions that each begin by checking that we are still in control. */
  private static List<List<Write>> fenced(ClusterState state, List<List<Write>> groups) {
    List<List<Write>> transactions = new ArrayList<>();
    List<Write> open = new ArrayList<>();
    for (List<Write> group : groups) {
      if (transactions.isEmpty() || open.size() + group.size() > Session.MAX_WRITES) {
        open = new ArrayList<>(List.of(state.controller().check()));
        transactions.add(open);
      }
      open.addAll(group);
    }
    return transactions;
  }

  private static Decision waitFor(Duration delay) {
    return new Decision(List.of(), delay);
  }

  private static boolean isOver(Duration left) {
    return left.isNegative() || left.isZero();
  }
}
