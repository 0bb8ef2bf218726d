package dev.gyre.broker.controller;

import static org.assertj.core.api.Assertions.assertThat;

import dev.gyre.broker.simulation.FakeZooKeeper;
import dev.gyre.ring.Reshape;
import dev.gyre.zookeeper.BindingNode;
import dev.gyre.zookeeper.PartitionNode;
import dev.gyre.zookeeper.RegistrationNode;
import dev.gyre.zookeeper.Seal;
import dev.gyre.zookeeper.Seat;
import dev.gyre.zookeeper.TopicNode;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import org.junit.jupiter.api.Test;

/** Partition n is held by broker n + 1 alone. */
class SealPlanTest {
  private static final Reshape SPLIT = Reshape.split(0, 1_000);
  private static final Reshape MERGE = new Reshape(List.of(1, 2), 1_000);

  private final FakeZooKeeper store = new FakeZooKeeper(UUID.randomUUID());
  private final List<RegistrationNode> brokers = new ArrayList<>();
  private TopicNode topic =
      new TopicNode(UUID.randomUUID(), "orders", 1, 1, Map.of(), false, TopicNode.Stage.IN_USE);

  @Test
  void aParentIsOrderedOnceEveryChildIsPlacedAndLed() {
    order(SPLIT);
    place(2);
    assertThat(ordered()).isEmpty();

    place(3);
    store.remove(brokers.get(2));
    assertThat(ordered()).isEmpty();

    store.put(brokers.get(2));
    assertThat(ordered()).containsExactly(0);

    store.put(node(0).with(Seal.ORDERED));
    assertThat(ordered()).isEmpty();
  }

  @Test
  void aChildWithTooFewReplicasInSyncDoesNotTakeOver() {
    order(SPLIT);
    place(3);
    store.put(node(1).withInSync(node(1).inSync(), 2));

    assertThat(ordered()).isEmpty();
  }

  @Test
  void aGenerationWaitsForTheEndsOfTheOneBefore() {
    order(SPLIT);
    order(MERGE);
    place(4);
    store.put(node(0).with(Seal.ORDERED));
    assertThat(ordered()).isEmpty();

    store.put(node(0).with(new Seal(5)));
    assertThat(ordered()).containsExactly(1, 2);
  }

  @Test
  void aMergeWaitsForBothParentsUnlessOneIsOrderedAlready() {
    order(SPLIT);
    order(MERGE);
    place(4);
    store.put(node(0).with(new Seal(5)));
    store.remove(brokers.get(2));
    assertThat(ordered()).isEmpty();

    store.put(node(2).with(Seal.ORDERED));
    assertThat(ordered()).containsExactly(1);
  }

  private void order(Reshape reshape) {
    topic = topic.grownBy(reshape);
    store.put(topic);
  }

  private void place(int count) {
    for (int id = brokers.size() + 1; id <= count; id++) {
      var binding = BindingNode.first(id, UUID.randomUUID(), UUID.randomUUID(), "host", id);
      brokers.add(store.register(binding));
      store.put(
          PartitionNode.first(
              topic.id(), id - 1, List.of(id), binding, List.of(new Seat(id, 0)), 1));
    }
  }

  private PartitionNode node(int index) {
    return store.state(0).partitionsOf(topic).get(index).node();
  }

  private List<Integer> ordered() {
    return SealPlan.orderSeals(new Standing(store.state(0), Set.of())).stream()
        .map(write -> (PartitionNode) write.node())
        .filter(node -> Seal.ORDERED.equals(node.seal()))
        .map(PartitionNode::index)
        .toList();
  }
}
