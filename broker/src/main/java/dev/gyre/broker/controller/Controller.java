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

  private long session;
  private long sessionStartNanos;
  private long generation = -1;
  private long lastChangeNanos;
  private Duration patience = FIRST_PATIENCE;

  /** The last controller that this one deposed while it was registered. */
  private @Nullable UUID deposed;

  private long deposedNanos;

  public Controller(int broker, UUID incarnation) {
    this.broker = broker;
    this.incarnation = incarnation;
  }

  public Decision decide(Standing standing, Duration sessionTimeout, long nowNanos) {
    ClusterState state = standing.state();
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
      return standBy(standing, nowNanos);
    }
    // What cost us the last session may have cost the others theirs: give them time to return.
    Duration grace = sessionTimeout.minusNanos(nowNanos - sessionStartNanos);
    boolean graceOver = isOver(grace);
    return new Decision(
        Transactions.pack(List.of(state.controller().check()), plan(standing, graceOver)),
        graceOver ? ReconcileLoop.IDLE : grace);
  }

  private Decision standBy(Standing standing, long nowNanos) {
    ClusterState state = standing.state();
    ControllerNode holder = state.controller().node();
    if (state.isAlive(holder.broker(), holder.incarnation())) {
      // A killed controller stays registered until its session expires. Nobody waits for that who
      // sees
      // its port refuse, or needs it in order to start: deposing one that was alive is safe.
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

  /** The most urgent work that there is, as groups of writes that must be committed together. */
  private static List<List<Write>> plan(Standing standing, boolean graceOver) {
    ClusterState state = standing.state();
    List<List<Write>> first = new ArrayList<>(singly(PlacementPlan.admitBrokers(state)));
    first.addAll(LeaderPlan.elect(standing, graceOver));
    if (!first.isEmpty()) {
      return first;
    }
    List<List<Write>> groups = new ArrayList<>(DeletionPlan.orderDrops(state));
    groups.addAll(singly(PlacementPlan.placePartitions(standing)));
    groups.addAll(singly(DeletionPlan.removeNodes(state)));
    return groups;
  }

  private static List<List<Write>> singly(List<Write> writes) {
    return writes.stream().map(List::of).toList();
  }

  private static Decision waitFor(Duration delay) {
    return new Decision(List.of(), delay);
  }

  private static boolean isOver(Duration left) {
    return left.isNegative() || left.isZero();
  }
}
