package dev.gyre.broker.elastic;

import static org.assertj.core.api.Assertions.assertThat;

import dev.gyre.broker.controller.Standing;
import dev.gyre.broker.peer.TrafficSurvey;
import dev.gyre.broker.simulation.FakeZooKeeper;
import dev.gyre.protocol.message.PartitionRef;
import dev.gyre.protocol.message.PartitionTraffic;
import dev.gyre.zookeeper.BindingNode;
import dev.gyre.zookeeper.PartitionNode;
import dev.gyre.zookeeper.Seat;
import dev.gyre.zookeeper.TopicNode;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class WardTest {
  private final FakeZooKeeper store = new FakeZooKeeper(UUID.randomUUID());
  private final TopicNode topic =
      new TopicNode(UUID.randomUUID(), "orders", 1, 2, Map.of(), false, TopicNode.Stage.IN_USE);
  private final BindingNode leader = start(1);
  private final BindingNode follower = start(2);
  private final PartitionNode partition =
      PartitionNode.first(
          topic.id(), 0, List.of(1, 2), leader, List.of(new Seat(1, 0), new Seat(2, 0)), 2);

  @BeforeEach
  void place() {
    store.put(topic);
    store.put(partition);
  }

  @Test
  void aPartitionThatCannotTakeWritesIsNotTakenForQuiet() {
    assertThat(reliable(Set.of())).containsExactly(0);
    assertThat(reliable(Set.of(follower.incarnation()))).isEmpty();
  }

  @Test
  void norIsOneThatADeposedLeaderHasMeasured() {
    store.put(partition.ledBy(follower, partition.inSync()));
    assertThat(reliable(Set.of())).isEmpty();
  }

  private Set<Integer> reliable(Set<UUID> refusing) {
    var ref = new PartitionRef(topic.id(), 0);
    var quiet = new PartitionTraffic(ref, 0, 0, 20_000, 0, PartitionTraffic.NO_CUT, List.of());
    var findings = new TrafficSurvey.Findings(Map.of(ref, quiet), Set.of(), List.of());
    return Ward.reliable(new Standing(store.state(0), refusing), topic.id(), findings).keySet();
  }

  private BindingNode start(int id) {
    var binding = BindingNode.first(id, UUID.randomUUID(), UUID.randomUUID(), "host", id);
    store.register(binding);
    return binding;
  }
}
