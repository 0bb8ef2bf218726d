package dev.gyre.broker.cluster;

import dev.gyre.broker.controller.Standing;
import dev.gyre.broker.settings.ClusterSettings;
import dev.gyre.protocol.ErrorCode;
import dev.gyre.protocol.GyreException;
import dev.gyre.protocol.message.RingChange;
import dev.gyre.zookeeper.ClusterState;
import dev.gyre.zookeeper.RebalanceNode;
import dev.gyre.zookeeper.RebalanceNode.Aim;
import dev.gyre.zookeeper.RebalanceNode.Order;
import dev.gyre.zookeeper.RingNode;
import dev.gyre.zookeeper.TopicNode;
import dev.gyre.zookeeper.Write;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import java.util.function.BiFunction;

/** The intents that steer rebalancing. They store orders, and the controller plans. */
final class MoveOrders {
  private MoveOrders() {}

  static Intent rebalance(
      RingChange change, String throttle, Measurement measured, Set<UUID> refusing) {
    long bytesPerSecond =
        throttle.isEmpty()
            ? 0
            : ClusterSettings.of(Map.of(ClusterSettings.THROTTLE_KEY, throttle)).throttle();
    return once(
        (state, id) -> {
          var standing = new Standing(state, refusing);
          RingNode ring = RingEditor.apply(standing, change);
          RebalanceNode asked =
              ordered(state, new Order(id, aimOf(change), null, false))
                  .with(Weighing.pinsAfter(standing, change, measured));
          // A drain was checked against the topics that there are.
          return List.of(
              state.catalog().check(),
              state.ring().replace(ring),
              state
                  .rebalance()
                  .replace(bytesPerSecond == 0 ? asked : asked.withThrottle(bytesPerSecond)));
        });
  }

  static Aim aimOf(RingChange change) {
    return change.basis() == RingChange.Basis.LOAD ? Aim.LOAD : Aim.BALANCE;
  }

  /** A cancel takes the place of an order that is still being planned. */
  static Intent cancel() {
    return once(
        (state, id) ->
            List.of(
                state
                    .rebalance()
                    .replace(
                        state
                            .rebalance()
                            .node()
                            .withPaused(true)
                            .with(new Order(id, Aim.CANCEL, null, false)))));
  }

  static Intent resume() {
    return state -> Intents.change(state.rebalance(), state.rebalance().node().withPaused(false));
  }

  /**
   * Goes with a change of a topic's replica count, which then takes effect even while automatic
   * moves are paused.
   */
  static Write resize(ClusterState state, UUID id, TopicNode topic) {
    return state.rebalance().replace(ordered(state, new Order(id, Aim.REPAIR, topic.id(), false)));
  }

  /** An intent of one transaction, which stores an order under the id that it is given. */
  static Intent once(BiFunction<ClusterState, UUID, List<Write>> transaction) {
    UUID id = UUID.randomUUID();
    return new Intent() {
      @Override
      public List<Write> next(ClusterState state) {
        Order latest = state.rebalance().node().order();
        return latest != null && latest.id().equals(id) ? List.of() : transaction.apply(state, id);
      }

      @Override
      public boolean isOneStep() {
        return true;
      }
    };
  }

  private static RebalanceNode ordered(ClusterState state, Order order) {
    RebalanceNode asked = state.rebalance().node();
    if (asked.openOrder() != null) {
      throw new GyreException(
          ErrorCode.UNAVAILABLE, "The controller is still storing the last plan. Try again.");
    }
    return asked.with(order);
  }
}
