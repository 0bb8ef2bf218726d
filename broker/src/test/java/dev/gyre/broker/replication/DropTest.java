package dev.gyre.broker.replication;

import static org.assertj.core.api.Assertions.assertThat;

import dev.gyre.broker.controller.Standing;
import dev.gyre.broker.simulation.FakeLogs;
import dev.gyre.broker.simulation.FakeZooKeeper;
import dev.gyre.zookeeper.Assignment;
import dev.gyre.zookeeper.BindingNode;
import dev.gyre.zookeeper.PartitionNode;
import dev.gyre.zookeeper.Seat;
import dev.gyre.zookeeper.TopicNode;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class DropTest {
  private final FakeZooKeeper store = new FakeZooKeeper(UUID.randomUUID());
  private final FakeLogs logs = new FakeLogs();
  private final BindingNode self =
      BindingNode.first(1, UUID.randomUUID(), UUID.randomUUID(), "host", 1);
  private final Replicator replicator =
      new Replicator(1, self.incarnation(), Duration.ofSeconds(5), logs);
  private final TopicNode topic =
      new TopicNode(UUID.randomUUID(), "orders", 1, 1, Map.of(), false, TopicNode.Stage.IN_USE);

  @BeforeEach
  void retireThisBroker() {
    BindingNode other = BindingNode.first(2, UUID.randomUUID(), UUID.randomUUID(), "host", 2);
    PartitionNode first =
        PartitionNode.first(topic.id(), 0, List.of(2), other, List.of(new Seat(2, 0)), 1);
    List.of(self, other, topic, first.with(new Assignment(List.of(2), null, List.of(1))))
        .forEach(store::put);
    look();
  }

  @Test
  void aDropIsConfirmedOnlyOnceItIsDurable() {
    assertThat(replicator.proposals()).isEmpty();

    logs.force(logs.written(), Runnable::run);

    assertThat(replicator.proposals())
        .singleElement()
        .satisfies(
            writes ->
                assertThat(((PartitionNode) writes.get(0).node()).assignment().retired())
                    .isEmpty());
  }

  /**
   * It would be in one transaction with the broker's other proposals, and have them all refused.
   */
  @Test
  void aDropThatOutlastsItsTopicProposesNothing() {
    store.put(topic.with(TopicNode.Stage.DELETED));
    look();

    logs.force(logs.written(), Runnable::run);

    assertThat(replicator.proposals()).isEmpty();
  }

  private void look() {
    replicator.onCluster(new Standing(store.state(store.openSession()), Set.of()));
    for (int tick = 0; tick < Drops.DELAY_TICKS; tick++) {
      replicator.onTick();
    }
  }
}
