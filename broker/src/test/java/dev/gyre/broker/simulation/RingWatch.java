package dev.gyre.broker.simulation;

import dev.gyre.broker.settings.ClusterSettings;
import dev.gyre.zookeeper.Assignment;
import dev.gyre.zookeeper.ClusterState;
import dev.gyre.zookeeper.RebalanceNode;
import dev.gyre.zookeeper.RingNode;
import dev.gyre.zookeeper.TopicNode;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** The checks on what ZooKeeper says of the ring and of the operator's orders. */
final class RingWatch {
  private final World world;

  /** By broker, when it last registered or changed its fitness. */
  private final Map<Integer, Long> lastHeard = new HashMap<>();

  private ClusterState last;
  private boolean causeToMove = true;

  /** How many plans have been stored that balance the ring. */
  int balances;

  RingWatch(World world) {
    this.world = world;
  }

  /** Whether the ring has changed, or an order has come, since the cluster last settled. */
  boolean hasCauseToMove() {
    return causeToMove;
  }

  void onSettled() {
    causeToMove = false;
  }

  void onRestore() {
    last = null;
    causeToMove = true;
  }

  void onChange(ClusterState next) {
    next.bindings()
        .forEach(
            (broker, binding) -> {
              if (last == null || !binding.equals(last.bindings().get(broker))) {
                lastHeard.put(broker, world.clock.now());
              }
              world.machine(broker).wasSuspected |=
                  binding.version() > 0 || !next.alive().containsKey(broker);
            });
    if (last != null && last.ring().node() != next.ring().node()) {
      onRing(last.ring().node(), next);
    }
    if (last != null && last.rebalance().node() != next.rebalance().node()) {
      onOrders(last.rebalance().node(), next);
    }
    last = next;
  }

  private void onRing(RingNode was, ClusterState next) {
    RingNode ring = next.ring().node();
    causeToMove |= ring.version() != was.version();
    if (ring.drained().size() > was.drained().size()) {
      world.count(Sight.BROKER_DRAINED);
    }
    for (int broker : ring.lost()) {
      if (!was.lost().contains(broker)) {
        world.count(Sight.BROKER_LOST);
        long silence = world.clock.now() - lastHeard.get(broker);
        Check.LOST_ONLY_AFTER_HEAL_AFTER.require(
            ClusterSettings.stored(next.settings().node().settings())
                .healAfter()
                .filter(patience -> silence >= Clock.micros(patience))
                .isPresent(),
            () -> "broker %d was heard from %d ms ago".formatted(broker, silence / Clock.MILLI));
      }
    }
  }

  private void onOrders(RebalanceNode was, ClusterState next) {
    RebalanceNode asked = next.rebalance().node();
    causeToMove |= asked.openOrder() != null || asked.paused() != was.paused();
    balances += asked.balancedRing() > was.balancedRing() ? 1 : 0;
    List<Assignment> moving =
        next.partitionsAt(TopicNode.Stage.IN_USE)
            .map(stored -> stored.node().assignment())
            .filter(assignment -> assignment.move() != null)
            .toList();
    if (was.openOrder() != null
        && asked.openOrder() == null
        && asked.order().aim() == RebalanceNode.Aim.CANCEL) {
      Check.CANCEL_LEAVES_NO_TARGET.require(
          moving.stream().allMatch(assignment -> assignment.targets().isEmpty()), moving::toString);
    }
    if (was.throttle() != 0 && asked.throttle() == 0 && next.settings().equals(last.settings())) {
      Check.THROTTLE_OUTLASTS_ITS_MOVES.require(moving.isEmpty(), moving::toString);
    }
  }
}
