package dev.gyre.broker.controller;

import dev.gyre.zookeeper.ClusterState;
import dev.gyre.zookeeper.ControllerNode;
import dev.gyre.zookeeper.Write;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Objects;
import java.util.UUID;
import java.util.concurrent.Executor;
import org.jspecify.annotations.Nullable;

/**
 * One broker's part in controlling the cluster: whether to take over, and in control, what to
 * write. It keeps only timers, and derives all work from the state, so a successor finishes
 * whatever it left half done.
 */
public final class Controller {
  static final Duration FIRST_PATIENCE = Duration.ofMillis(500);
  private static final Duration MAX_PATIENCE = Duration.ofSeconds(8);

  private final int broker;
  private final UUID incarnation;

  private final Attendance attendance = new Attendance();
  private final Rebalancing rebalancing;

  private long session;
  private long sessionStartNanos;
  private long generation = -1;
  private long lastChangeNanos;
  private Duration patience = FIRST_PATIENCE;

  /** The last controller that this one deposed while it was registered. */
  private @Nullable UUID deposed;

  private long deposedNanos;

  /** Plans are made on {@code planner}, one at a time. */
  public Controller(int broker, UUID incarnation, Executor planner) {
    rebalancing = new Rebalancing(planner);
    this.broker = broker;
    this.incarnation = incarnation;
  }

  public Decision decide(Standing standing, Duration sessionTimeout, long nowNanos) {
    ClusterState state = standing.state();
    if (state.session() != session) {
      session = state.session();
      sessionStartNanos = nowNanos;
      attendance.onNewSession();
    }
    attendance.observe(standing, nowNanos);
    rebalancing.observe(state, nowNanos);
    if (state.generation() != generation) {
      generation = state.generation();
      lastChangeNanos = nowNanos;
    }
    if (!state.isAlive(broker, incarnation)) {
      return waitFor(ReconcileLoop.IDLE);
    }
    if (!incarnation.equals(state.controller().node().incarnation())) {
      return standBy(standing, nowNanos);
    }
    // What cost us the last session may have cost the others theirs: give them time to return.
    Duration grace = sessionTimeout.minusNanos(nowNanos - sessionStartNanos);
    boolean graceOver = isOver(grace);
    List<List<Write>> urgent = plan(standing, graceOver, nowNanos);
    Decision next =
        urgent.isEmpty()
            ? rebalancing.decide(standing, nowNanos)
            : new Decision(
                Transactions.pack(List.of(state.controller().check()), urgent), ReconcileLoop.IDLE);
    return new Decision(
        next.transactions(),
        Collections.min(
            List.of(
                next.recheckAfter(), graceOver ? attendance.nextLoss(standing, nowNanos) : grace)));
  }

  private Decision standBy(Standing standing, long nowNanos) {
    ClusterState state = standing.state();
    ControllerNode holder = state.controller().node();
    if (state.isAlive(holder.broker(), holder.incarnation())) {
      // A killed controller stays registered until its session expires. Nobody waits for that
      // who sees its port refuse, or needs it in order to start: deposing one that was alive is
      // safe.
      Duration left;
      if (standing.isRefusing(holder.broker())) {
        left =
            Objects.equals(deposed, holder.incarnation())
                ? patience.minusNanos(nowNanos - deposedNanos)
                : Duration.ZERO;
      } else if (standing.isAdmitted(broker, incarnation)) {
        left = ReconcileLoop.IDLE;
      } else {
        left = patience.minusNanos(nowNanos - lastChangeNanos);
      }
      if (!isOver(left)) {
        return waitFor(left);
      }
      patience =
          Objects.equals(deposed, holder.incarnation()) || !standing.isRefusing(holder.broker())
              ? Collections.min(List.of(patience.multipliedBy(2), MAX_PATIENCE))
              : FIRST_PATIENCE;
      deposed = holder.incarnation();
      deposedNanos = nowNanos;
    }
    Write takeOver =
        state.controller().replace(new ControllerNode(holder.epoch() + 1, broker, incarnation));
    return new Decision(List.of(List.of(takeOver)), ReconcileLoop.IDLE);
  }

  /**
   * The most urgent of the work that comes before moves, as groups of writes that must be committed
   * together.
   */
  private List<List<Write>> plan(Standing standing, boolean graceOver, long nowNanos) {
    ClusterState state = standing.state();
    List<List<Write>> first =
        new ArrayList<>(List.of(attendance.updateRing(standing, graceOver, nowNanos)));
    first.removeIf(List::isEmpty);
    first.addAll(LeaderPlan.elect(standing, graceOver));
    if (!first.isEmpty()) {
      return first;
    }
    List<List<Write>> groups = new ArrayList<>(DeletionPlan.orderDrops(state));
    groups.addAll(GroupTopicPlan.resize(state));
    // No partition is placed on a broker after it has been drained.
    PlacementPlan.placePartitions(standing)
        .forEach(create -> groups.add(List.of(state.ring().check(), create)));
    groups.addAll(singly(SealPlan.orderSeals(standing)));
    groups.addAll(singly(DeletionPlan.removeNodes(state)));
    return groups;
  }

  private static List<List<Write>> singly(List<Write> writes) {
    return writes.stream().map(List::of).toList();
  }

  private static Decision waitFor(Duration delay) {
    return new Decision(List.of(), delay);
  }

  static boolean isOver(Duration left) {
    return left.isNegative() || left.isZero();
  }
}
