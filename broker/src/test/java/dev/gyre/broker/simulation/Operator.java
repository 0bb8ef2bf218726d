package dev.gyre.broker.simulation;

import dev.gyre.broker.cluster.Orders;
import dev.gyre.broker.controller.ReconcileLoop;
import dev.gyre.broker.settings.ClusterSettings;
import dev.gyre.protocol.GyreException;
import dev.gyre.protocol.message.MoveInfo;
import dev.gyre.protocol.message.RingChange;
import dev.gyre.ring.Member;
import dev.gyre.zookeeper.ClusterState;
import dev.gyre.zookeeper.PartitionNode;
import dev.gyre.zookeeper.RingNode;
import dev.gyre.zookeeper.Write;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/**
 * Changes a world's shape at random, with the real intents. They go through a broker's session, so
 * they rest on mixed views, and are lost, repeated or land late.
 */
final class Operator {
  private enum Kind {
    JOIN,
    DRAIN,
    UNDRAIN,
    WEIGH,
    RESIZE,
    REBALANCE,
    CANCEL,
    RESUME
  }

  private final World world;
  private final Dice dice;
  private final Wipes wipes;
  private final List<Kind> kinds = new ArrayList<>();
  private int left;
  private boolean retired;

  /** Whether it has changed the replica count, which is repaired and not balanced. */
  private boolean resized;

  Operator(World world, Wipes wipes) {
    this.world = world;
    this.wipes = wipes;
    dice = world.dice;
  }

  /** Acts at random through the duration, and at turning points, such as the steps of moves. */
  void begin(long duration) {
    kinds.add(dice.pick(List.of(Kind.JOIN, Kind.DRAIN, Kind.RESIZE)));
    Stream.of(Kind.values()).filter(kind -> dice.chance(0.6)).forEach(kinds::add);
    left = dice.between(4, 20);
    for (int i = dice.between(2, left); i > 0; i--) {
      world.clock.after(dice.upTo(duration), this::act);
    }
    double eagerness = dice.pick(List.of(0.0, 0.2, 0.5));
    world.turningPoints =
        world.turningPoints.andThen(
            broker -> {
              if (dice.chance(eagerness)) {
                world.clock.after(dice.spread(world.setup.pace() / 10, world.lag() / 2), this::act);
              }
            });
  }

  /** Gives no more orders, and leaves the cluster able to put itself right. */
  void end() {
    left = 0;
    retired = true;
    // A new version defeats the orders that are still on their way.
    world.zooKeeper.put(world.state().rebalance().node());
    world.zooKeeper.put(world.topic());
    world.order(Orders.resume());
    RingNode ring = world.state().ring().node();
    if (!ring.drained().isEmpty() && ring.members().size() < world.topic().replicas()) {
      // A drain and a resize have each missed the other.
      world.zooKeeper.put(
          ring.with(
              Stream.concat(ring.members().stream(), ring.drained().stream()).toList(),
              ring.lost(),
              List.of()));
    }
  }

  /** For a world that has settled. */
  void checkBalance() {
    // A split or a merge places its children, and moves nothing else.
    boolean automatic =
        ClusterSettings.stored(world.setup.settings()).autoRebalance()
            && !resized
            && world.shape.reshapes().isEmpty();
    if (!automatic && !Orders.preview(world.state()).isEmpty()) {
      world.order(Orders.rebalance());
      world.settle();
    }
    List<MoveInfo> moves = Orders.preview(world.state());
    Check.SECOND_REBALANCE_MOVES_NOTHING.require(moves.isEmpty(), moves::toString);
  }

  private void act() {
    if (left == 0) {
      return;
    }
    left--;
    Kind kind = dice.pick(kinds);
    int broker = subject();
    world.clock.note(() -> "the operator tries %s, about %d".formatted(kind, broker));
    switch (kind) {
      case JOIN -> {
        if (world.machines.size() + 1 < Wires.FIRST_CLIENT) {
          world.join();
        }
      }
      case DRAIN -> send(Orders.drain(broker));
      case UNDRAIN ->
          send(
              Orders.undrain(
                  world.state().ring().node().drained().stream().map(Member::id).toList()));
      case WEIGH -> send(Orders.weigh(broker, dice.pick(List.of(0.1, 1.0, 10.0))));
      case RESIZE -> resize(dice.between(1, Math.min(4, world.machines.size())));
      case REBALANCE -> send(Orders.rebalance(RingChange.NONE, Setup.randomThrottle(dice)));
      case CANCEL -> send(Orders.cancel());
      case RESUME -> send(Orders.resume());
    }
  }

  /** Mostly a broker that holds something, or is about to. */
  private int subject() {
    PartitionNode node = dice.pick(world.histories).node;
    return node != null && dice.chance(0.7)
        ? dice.pick(node.assignment().goal())
        : dice.pick(world.machines).id;
  }

  private void resize(int replicas) {
    int min = wipes.allowMinInSync(dice.between(1, replicas));
    resized = true;
    send(
        Orders.alterTopic(
            world.topic().name(),
            Math.max(min, replicas),
            Map.of("min-in-sync", min == 1 && dice.chance(0.5) ? "auto" : "" + min)));
  }

  void send(Orders.Order order) {
    FakeBroker broker = dice.pick(world.machines).broker;
    if (broker != null && broker.isServing()) {
      broker.life.run(() -> attempt(order, broker));
    }
  }

  /** Stands in for the {@code AdminQueue}. */
  private void attempt(Orders.Order order, FakeBroker broker) {
    Runnable again = () -> attempt(order, broker);
    Runnable later = () -> broker.life.after(Clock.micros(ReconcileLoop.RETRY), again);
    ZooKeeperClient client = broker.membership.client;
    client.refresh(
        state -> {
          List<Write> writes = retired ? List.of() : writesOf(order, state);
          if (!writes.isEmpty()) {
            client.commit(
                writes,
                committed -> {
                  if (!committed) {
                    again.run();
                  }
                },
                later);
          }
        },
        later);
  }

  private List<Write> writesOf(Orders.Order order, ClusterState state) {
    try {
      return order.next(state);
    } catch (GyreException refusal) {
      world.clock.note(() -> "the operator is told: " + refusal.getMessage());
      return List.of();
    }
  }
}
