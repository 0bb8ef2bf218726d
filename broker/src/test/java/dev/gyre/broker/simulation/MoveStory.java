package dev.gyre.broker.simulation;

import static org.assertj.core.api.Assertions.assertThat;

import dev.gyre.broker.cluster.Orders;
import dev.gyre.zookeeper.Assignment;
import dev.gyre.zookeeper.ControllerNode;
import java.util.List;
import java.util.Map;
import java.util.function.BooleanSupplier;

/**
 * A story in which the partition takes about ten seconds to copy. Broker d is the only one that it
 * can move to, and e, which is drained, is the controller.
 */
abstract class MoveStory extends Story {
  static final Setup SLOW = Setup.DEFAULT.with("throttle", "1KB").with("heal-after", "20s");

  Machine d;
  Machine e;

  void beginWith(int replicas) {
    beginWith(SLOW, replicas);
  }

  void beginWith(Setup setup, int replicas) {
    begin(setup.shaped(replicas + 2, 1, replicas));
    List<Machine> spares =
        world.machines.stream().filter(one -> !assignment().replicas().contains(one.id)).toList();
    d = spares.get(0);
    e = spares.get(1);
    world.zooKeeper.put(new ControllerNode(controller().epoch() + 1, e.id, e.broker.incarnation));
    world.order(Orders.drain(e.id));
    producer.valueBytes = 500;
    write(10);
    world.settle();
  }

  Assignment assignment() {
    return history.node.assignment();
  }

  ControllerNode controller() {
    return world.state().controller().node();
  }

  boolean hasCopy(Machine machine) {
    return machine.hasCopyOf(history.partition);
  }

  void untilHalfCopied() {
    until(() -> d.logs.copy(history.partition).batches.size() >= 5);
  }

  void untilRetired(Machine machine) {
    until(() -> assignment().retired().contains(machine.id));
  }

  void resize(int replicas) {
    world.order(Orders.alterTopic(world.topic().name(), replicas, Map.of()));
  }

  /** Lets time pass, in which the condition has to hold at every step. */
  void throughout(long millis, BooleanSupplier condition) {
    assertThat(world.clock.runUntil(() -> !condition.getAsBoolean(), millis * Clock.MILLI))
        .as("%s", history)
        .isFalse();
  }
}
