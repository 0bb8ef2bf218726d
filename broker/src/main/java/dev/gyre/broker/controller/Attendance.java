package dev.gyre.broker.controller;

import dev.gyre.ring.Member;
import dev.gyre.ring.Ring;
import dev.gyre.zookeeper.BindingNode;
import dev.gyre.zookeeper.ClusterState;
import dev.gyre.zookeeper.RegistrationNode;
import dev.gyre.zookeeper.RingNode;
import dev.gyre.zookeeper.Stored;
import dev.gyre.zookeeper.Write;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;

/**
 * Keeps the ring in step with who runs: it admits newcomers, and takes the share of a member that
 * stays away. Every broker keeps the time, so a change of controller delays no healing.
 */
public final class Attendance {
  /**
   * Since when each member has been seen to be gone, other than in an outage. A broker writes its
   * binding whenever it returns, so a return that no state has shown starts the time again too.
   */
  private final Map<Stored<BindingNode>, Long> goneSinceNanos = new HashMap<>();

  Attendance() {}

  /**
   * The members that are gone, if they are too many to replace without an order: a third of the
   * ring, and more than one. That looks like a fault of a network or a site, which passes, and
   * copying it all would swamp the rest.
   */
  public static List<Integer> outage(Standing standing) {
    List<Integer> gone = gone(standing);
    return gone.size() > 1 && 3 * gone.size() >= standing.state().ring().node().active().size()
        ? gone
        : List.of();
  }

  /** Members may have come and gone unseen. */
  void onNewSession() {
    goneSinceNanos.clear();
  }

  void observe(Standing standing, long nowNanos) {
    // After an outage, the last to return gets as long as if it had only just gone.
    List<Integer> gone = outage(standing).isEmpty() ? gone(standing) : List.of();
    List<Stored<BindingNode>> bindings =
        gone.stream().map(standing.state().bindings()::get).filter(Objects::nonNull).toList();
    goneSinceNanos.keySet().retainAll(bindings);
    bindings.forEach(binding -> goneSinceNanos.putIfAbsent(binding, nowNanos));
  }

  /**
   * Writes to commit together. With {@code graceOver}, a broker that is not registered counts as
   * gone.
   */
  List<Write> updateRing(Standing standing, boolean graceOver, long nowNanos) {
    Stored<RingNode> stored = standing.state().ring();
    RingNode ring = stored.node();
    var lost = new HashSet<>(ring.lost());
    lost.removeIf(broker -> !isGone(standing, broker));
    var writes = new ArrayList<Write>();
    if (graceOver) {
      timeLeft(standing, nowNanos)
          .forEach(
              (binding, left) -> {
                if (Controller.isOver(left)) {
                  lost.add(binding.node().broker());
                  writes.add(binding.check());
                }
              });
    }
    RingNode next = ring.with(withNewcomers(standing.state()), lost, ring.drained());
    writes.add(stored.replace(next));
    return next.equals(ring) ? List.of() : writes;
  }

  /** How long until a member is lost, if nothing changes. */
  Duration nextLoss(Standing standing, long nowNanos) {
    return timeLeft(standing, nowNanos).values().stream()
        .filter(left -> !Controller.isOver(left))
        .min(Comparator.naturalOrder())
        .orElse(ReconcileLoop.IDLE);
  }

  private Map<Stored<BindingNode>, Duration> timeLeft(Standing standing, long nowNanos) {
    var left = new HashMap<Stored<BindingNode>, Duration>();
    standing
        .settings()
        .healAfter()
        .ifPresent(
            patience ->
                goneSinceNanos.forEach(
                    (binding, since) -> left.put(binding, patience.minusNanos(nowNanos - since))));
    return left;
  }

  /** A member keeps the rack and weight that it first came with. */
  private static List<Member> withNewcomers(ClusterState state) {
    RingNode stored = state.ring().node();
    List<Member> members = stored.members();
    for (RegistrationNode broker : state.alive().values()) {
      if (!stored.knows(broker.member().id())) {
        try {
          members = Ring.of(0, stored.vnodesPerWeight(), members).with(broker.member()).members();
        } catch (IllegalArgumentException full) {
          // A broker checks for room before it registers, so this one lost a race for the last of
          // it.
          break;
        }
      }
    }
    return members;
  }

  private static List<Integer> gone(Standing standing) {
    return standing.state().ring().node().active().stream()
        .map(Member::id)
        .filter(broker -> isGone(standing, broker))
        .toList();
  }

  /** A port that refuses is enough for an election, which is cheap, and not for moving data. */
  private static boolean isGone(Standing standing, int broker) {
    return !standing.isRegistered(broker) || !standing.binding(broker).fit();
  }
}
