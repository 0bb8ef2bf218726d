package dev.gyre.broker.contract;

import dev.gyre.broker.store.TestStore;
import dev.gyre.ring.Member;
import dev.gyre.zookeeper.BindingNode;
import dev.gyre.zookeeper.PartitionNode;
import dev.gyre.zookeeper.RegistrationNode;
import dev.gyre.zookeeper.Seat;
import dev.gyre.zookeeper.TopicNode;
import java.util.List;
import java.util.Map;
import java.util.UUID;

/** ZooKeeper nodes for the contracts. */
final class Nodes {
  static final TopicNode TOPIC =
      new TopicNode(
          TestStore.TOPIC, "t", 2, 2, Map.of("min-in-sync", "1"), false, TopicNode.Stage.IN_USE);

  private Nodes() {}

  static BindingNode binding(int broker, UUID incarnation, int port) {
    return BindingNode.first(broker, new UUID(0, broker), incarnation, "127.0.0.1", port);
  }

  static RegistrationNode registration(BindingNode run, long session) {
    return new RegistrationNode(
        new Member(run.broker(), "", 1),
        run.directory(),
        run.incarnation(),
        session,
        run.peerHost(),
        run.peerPort(),
        null);
  }

  /** On brokers 1 and 2, with only the leader in sync. */
  static PartitionNode partition(int index, BindingNode leader) {
    return PartitionNode.first(
        TOPIC.id(), index, List.of(1, 2), leader, List.of(new Seat(leader.broker(), 0)), 1);
  }
}
