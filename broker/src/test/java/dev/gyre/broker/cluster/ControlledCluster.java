package dev.gyre.broker.cluster;

import static org.assertj.core.api.Assertions.assertThat;

import dev.gyre.broker.controller.Controller;
import dev.gyre.broker.controller.Standing;
import dev.gyre.broker.simulation.FakeZooKeeper;
import dev.gyre.ring.Member;
import dev.gyre.zookeeper.Assignment;
import dev.gyre.zookeeper.BindingNode;
import dev.gyre.zookeeper.ClusterState;
import dev.gyre.zookeeper.PartitionNode;
import dev.gyre.zookeeper.RegistrationNode;
import dev.gyre.zookeeper.Stored;
import dev.gyre.zookeeper.TopicNode;
import dev.gyre.zookeeper.Write;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import java.util.stream.IntStream;

/** The real controller over brokers that finish every move at once. Broker 1 is in control. */
final class ControlledCluster {
  final FakeZooKeeper store = new FakeZooKeeper(new UUID(0, 0));
  private final long session = store.openSession();
  private final Map<Integer, RegistrationNode> brokers = new HashMap<>();
  private final Controller controller;
  private long nowNanos;

  ControlledCluster(int size) {
    IntStream.rangeClosed(1, size).forEach(this::start);
    controller = new Controller(1, brokers.get(1).incarnation(), Runnable::run);
    settle();
  }

  void start(int broker) {
    var id = new UUID(1, broker);
    brokers.put(
        broker,
        new RegistrationNode(new Member(broker, "", 1), id, id, store.openSession(), "h", 1, null));
    store.put(BindingNode.first(broker, id, id, "h", 1));
    store.put(brokers.get(broker));
  }

  void kill(int broker) {
    store.remove(brokers.get(broker));
  }

  void create(String name, int partitions) {
    var id = new UUID(2, name.hashCode());
    store.put(new TopicNode(id, name, partitions, 3, Map.of(), false, TopicNode.Stage.IN_USE));
    settle();
  }

  void order(Orders.Order order) {
    assertThat(store.commit(session, order.next(state()))).isTrue();
    settle();
  }

  ClusterState state() {
    return store.state(session);
  }

  Standing standing() {
    return new Standing(state(), Set.of());
  }

  TopicNode topic(String name) {
    return state().topic(name).orElseThrow().node();
  }

  List<PartitionNode> partitions(String name) {
    return state().partitionsOf(topic(name)).stream().map(Stored::node).toList();
  }

  List<List<Integer>> replicas(String name) {
    return partitions(name).stream().map(PartitionNode::replicas).toList();
  }

  /** Lets hours pass, and requires the controller to come to rest. */
  void settle() {
    List<List<Write>> transactions = List.of();
    for (int round = 0; round < 12; round++) {
      nowNanos += Duration.ofHours(1).toNanos();
      transactions = controller.decide(standing(), Duration.ofSeconds(6), nowNanos).transactions();
      transactions.forEach(writes -> store.commit(session, writes));
      state().partitionsAt(TopicNode.Stage.IN_USE).map(Stored::node).forEach(this::finishMove);
    }
    assertThat(transactions).isEmpty();
  }

  private void finishMove(PartitionNode node) {
    if (node.assignment().move() != null) {
      List<Integer> goal = node.assignment().goal();
      Standing standing = standing();
      store.put(
          node.reassigned(Assignment.of(goal), standing.binding(goal.get(0)), 1)
              .withInSync(goal.stream().map(standing::seatFor).toList(), 1));
    }
  }
}
