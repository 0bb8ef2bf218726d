package dev.gyre.broker.simulation;

import static dev.gyre.broker.simulation.Check.CONFIRMED_DROP_IS_DURABLE;
import static dev.gyre.broker.simulation.Check.DROPPED_ONLY_ON_AN_ORDER;
import static dev.gyre.broker.simulation.Check.DROPPED_ONLY_WHEN_REPLACED;
import static dev.gyre.broker.simulation.Check.MOVE_HAS_A_CAUSE;
import static dev.gyre.broker.simulation.Check.MOVE_KEEPS_GOOD_COPIES;
import static dev.gyre.broker.simulation.Check.NEW_COPY_IS_ON_DISK;

import dev.gyre.zookeeper.Assignment;
import dev.gyre.zookeeper.PartitionNode;
import dev.gyre.zookeeper.Seat;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * The checks on one partition's moves: on which brokers hold it, and on the copies that they drop.
 * A disk that was lost counts against the logic only if ZooKeeper could have told of it.
 */
final class Custody {
  private final World world;
  private final History history;

  /** By broker, from when it is retired until it confirms that or has a seat again. */
  private final Map<Integer, DropOrder> orders = new HashMap<>();

  private long lastLoss = -1;

  private static final class DropOrder {
    /** The batches that were committed when it was given. */
    int batches;

    /** The least {@code min-in-sync} since. */
    int copies = Integer.MAX_VALUE;

    DropOrder(int batches) {
      this.batches = batches;
    }
  }

  Custody(World world, History history) {
    this.world = world;
    this.history = history;
  }

  void onNode(PartitionNode last, PartitionNode next) {
    if (next.lossEpoch() != last.lossEpoch()) {
      lastLoss = world.clock.now();
    } else {
      checkNewSeats(last, next);
    }
    Assignment was = last.assignment();
    Assignment is = next.assignment();
    if (!is.goal().equals(was.goal())) {
      MOVE_HAS_A_CAUSE.require(world.ring.hasCauseToMove(), history::toString);
      if (!was.replicas().equals(was.origin())) {
        world.count(is.targets().isEmpty() ? Sight.MOVE_TURNED_BACK : Sight.MOVE_REPLANNED);
      }
    }
    if (!is.origin().equals(was.origin())) {
      world.count(
          is.origin().size() == was.origin().size()
              ? Sight.MOVE_FINISHED
              : Sight.REPLICA_COUNT_CHANGED);
    }
    checkGoodCopies(last, next);
    followOrders(was, next);
    if (!is.equals(was)) {
      world.onTurningPoint(world.dice.pick(is.holders()));
    }
  }

  /** Orders from before a restore are void, and so are those that it brings back. */
  void onRestore() {
    orders.clear();
  }

  /** A broker is about to drop a copy that has records. */
  void onDrop(FakeBroker dropper) {
    DropOrder order = orders.get(dropper.id);
    DROPPED_ONLY_ON_AN_ORDER.require(
        order != null, () -> "broker %d drops %s".formatted(dropper.id, history));
    long copies =
        world.machines.stream()
            .filter(machine -> machine.id != dropper.id)
            .filter(
                machine ->
                    history.isKeptBy(machine, order.batches)
                        || machine.hasLossUnknownAt(dropper.viewSince, history.topic))
            .count();
    DROPPED_ONLY_WHEN_REPLACED.require(
        copies >= order.copies || lastLoss >= dropper.viewSince,
        () -> "broker %d leaves %d copies of %s".formatted(dropper.id, copies, history));
    world.count(Sight.COPY_DROPPED);
  }

  /** Whatever the topic's durability, since other copies will go on the word of these. */
  private void checkNewSeats(PartitionNode last, PartitionNode next) {
    for (Seat seat : next.inSync()) {
      Machine machine = world.machine(seat.broker());
      if (last.isCopiedTo(machine.id) && history.isWhole(seat)) {
        NEW_COPY_IS_ON_DISK.require(
            history.isOnDiskOf(machine), () -> "broker %d in %s".formatted(machine.id, history));
      }
    }
  }

  private void checkGoodCopies(PartitionNode last, PartitionNode next) {
    List<Integer> good = next.inSync().stream().filter(this::seemsWhole).map(Seat::broker).toList();
    List<Integer> before = last.assignment().origin();
    for (int broker : next.assignment().origin()) {
      MOVE_KEEPS_GOOD_COPIES.require(
          before.contains(broker) || good.contains(broker),
          () -> "broker %d has no good copy of %s".formatted(broker, history));
    }
    if (last.inSync().stream().anyMatch(seat -> !next.replicas().contains(seat.broker()))) {
      long had =
          last.inSync().stream()
              .map(Seat::broker)
              .filter(broker -> before.contains(broker) && !world.machine(broker).wasSuspected)
              .count();
      MOVE_KEEPS_GOOD_COPIES.require(
          good.size() >= Math.max(next.minInSync(), Math.min(had, next.replicas().size())),
          () -> "%d good copies became %s in %s".formatted(had, good, history));
    }
  }

  private boolean seemsWhole(Seat seat) {
    Machine machine = world.machine(seat.broker());
    return history.isWhole(seat) || machine.hasLossUnknownAt(Long.MAX_VALUE, history.topic);
  }

  private void followOrders(Assignment was, PartitionNode next) {
    for (int broker : was.holders()) {
      if (!next.assignment().holders().contains(broker)) {
        CONFIRMED_DROP_IS_DURABLE.require(
            world.machine(broker).logs.durableCopy(history.partition).state.endOffset() == 0,
            () -> "broker %d still has %s".formatted(broker, history));
        orders.remove(broker);
      }
    }
    next.inSync().forEach(seat -> orders.remove(seat.broker()));
    for (int broker : next.assignment().retired()) {
      orders.putIfAbsent(broker, new DropOrder(history.committed.size()));
    }
    for (DropOrder order : orders.values()) {
      order.batches = Math.min(order.batches, history.committed.size());
      order.copies = Math.min(order.copies, next.minInSync());
    }
  }
}
