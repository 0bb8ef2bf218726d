package dev.gyre.broker.simulation;

import static org.assertj.core.api.Assertions.assertThat;

import dev.gyre.broker.cluster.Orders;
import dev.gyre.broker.controller.Controller;
import dev.gyre.broker.controller.Standing;
import dev.gyre.zookeeper.ControllerNode;
import dev.gyre.zookeeper.PartitionNode;
import dev.gyre.zookeeper.Stored;
import dev.gyre.zookeeper.TopicNode;
import dev.gyre.zookeeper.Write;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.junit.jupiter.api.Test;

/** A view is no snapshot: one node in it can be far older than another. */
class MixedViewTest extends Story {
  @Test
  void aViewThatMissedABrokersFirstBindingStopsNobody() {
    var nodes = new HashMap<>(world.zooKeeper.snapshot().nodes);
    nodes.remove(world.state().bindings().get(c.id).node().path());
    a.broker.apply(standingOf(nodes), 0);
    write(1);
    world.alterTopic(2, true);
    write(1);
    assertThat(history.node.leader()).isEqualTo(a.id);
  }

  @Test
  void anElectionThatMissedAChangeOfDurabilityIsRefused() {
    world.zooKeeper.put(new ControllerNode(9, b.id, b.broker.incarnation));
    Stored<TopicNode> syncing = world.state().topics().get(world.topic().id());
    world.alterTopic(2, false);
    Runnable unhang = lasting(a.hangDisk(false));
    write(1);
    a.cutPower(0);
    unhang.run();
    a.start();
    until(() -> world.state().isCurrent(a.id, a.broker.incarnation));
    assertThat(logOf(a).endOffset()).isLessThan(history.end());

    var nodes = new HashMap<>(world.zooKeeper.snapshot().nodes);
    nodes.put(syncing.node().path(), syncing);
    List<Write> election =
        new Controller(b.id, b.broker.incarnation, Runnable::run)
            .decide(standingOf(nodes), world.setup.sessionTimeout(), 0)
            .transactions()
            .get(0);
    assertThat(election)
        .anyMatch(write -> write.node() instanceof PartitionNode next && next.leader() == a.id);
    assertThat(world.zooKeeper.commit(world.zooKeeper.openSession(), election)).isFalse();
  }

  @Test
  void aCancelIsNotPlannedOnAReadThatMissedTheMove() {
    Stored<PartitionNode> unmoved = world.state().partitionsOf(world.topic()).get(0);
    Machine joiner = world.join();
    until(() -> world.state().ring().node().has(joiner.id));
    world.order(Orders.drain(c.id));
    until(() -> history.node.assignment().move() != null);
    world.order(Orders.cancel());
    world.zooKeeper.put(new ControllerNode(9, b.id, b.broker.incarnation));
    var nodes = new HashMap<>(world.zooKeeper.snapshot().nodes);
    nodes.put(unmoved.node().path(), unmoved);
    var controller = new Controller(b.id, b.broker.incarnation, Runnable::run);
    long session = world.zooKeeper.openSession();

    for (Standing read : List.of(standingOf(nodes), standingOf(world.zooKeeper.snapshot().nodes))) {
      controller
          .decide(read, world.setup.sessionTimeout(), 0)
          .transactions()
          .forEach(writes -> world.zooKeeper.commit(session, writes));
    }

    assertThat(world.state().rebalance().node().openOrder()).isNull();
    assertThat(history.node.assignment().move()).isNull();
  }

  private static Standing standingOf(Map<String, Stored<?>> nodes) {
    return new Standing(new Snapshot(nodes).state(0, 0), Set.of());
  }
}
