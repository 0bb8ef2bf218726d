package dev.gyre.broker.cluster;

import static org.assertj.core.api.Assertions.assertThat;

import dev.gyre.broker.controller.Standing;
import dev.gyre.protocol.message.PartitionRef;
import dev.gyre.protocol.message.PartitionTraffic;
import dev.gyre.protocol.message.PlanRebalance;
import dev.gyre.protocol.message.RingChange;
import dev.gyre.ring.PartitionId;
import dev.gyre.ring.Placement;
import dev.gyre.zookeeper.ClusterState;
import dev.gyre.zookeeper.PartitionNode;
import dev.gyre.zookeeper.Pins;
import dev.gyre.zookeeper.Stored;
import dev.gyre.zookeeper.TopicNode;
import dev.gyre.zookeeper.Users;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.UUID;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

@Tag("long")
class LargeByLoadTest {
  private static final int PARTITIONS = 50_000;

  private final Standing empty = new ControlledCluster(200).standing();
  private final TopicNode topic =
      new TopicNode(new UUID(1, 1), "t", PARTITIONS, 3, Map.of(), false, TopicNode.Stage.IN_USE);

  @Test
  void fiftyThousandBusyPartitionsAreEvenedOutByTheFewThatHavePins() {
    Standing standing = new Standing(withTopic(), Set.of());
    var random = new Random(1);
    Map<PartitionRef, PartitionTraffic> traffic = new HashMap<>();
    for (int index = 0; index < PARTITIONS; index++) {
      var ref = new PartitionRef(topic.id(), index);
      long rate = random.nextInt(random.nextInt(30) == 0 ? 1_000_000 : 20_000);
      traffic.put(ref, new PartitionTraffic(ref, 0, rate, 15_000, 1000 * rate, -1, List.of()));
    }
    var measured = new Measurement(traffic, List.of());

    long startNanos = System.nanoTime();
    PlanRebalance.Reply plan =
        MoveReport.preview(standing, new PlanRebalance(RingChange.BY_LOAD), measured);
    Duration took = Duration.ofNanos(System.nanoTime() - startNanos);

    assertThat(took).isLessThan(Duration.ofSeconds(10));
    assertThat(plan.after().pinned()).isEqualTo(Pins.MAX);
    assertThat(plan.load().brokers())
        .anyMatch(broker -> broker.before() > 1.4 * broker.share())
        .allMatch(broker -> broker.after() <= 1.071 * broker.share());
  }

  /** Built by hand, since the fake store copies every node for each write. */
  private ClusterState withTopic() {
    ClusterState state = empty.state();
    Map<PartitionId, Integer> counts = new HashMap<>();
    for (int index = 0; index < PARTITIONS; index++) {
      counts.put(new PartitionId(topic.name(), index), topic.replicas());
    }
    List<Stored<PartitionNode>> nodes = new ArrayList<>();
    Placement.placeNew(state.ring().node().toRing(), counts, Map.of()).entrySet().stream()
        .sorted(Map.Entry.comparingByKey())
        .forEach(placed -> nodes.add(node(placed.getKey().index(), placed.getValue())));
    return new ClusterState(
        state.generation(),
        state.session(),
        state.clusterId(),
        state.ring(),
        state.settings(),
        state.rebalance(),
        state.controller(),
        state.catalog(),
        state.bindings(),
        state.alive(),
        Map.of(topic.id(), new Stored<>(topic, 0)),
        Map.of(topic.id(), nodes),
        List.of(),
        Users.NONE);
  }

  private Stored<PartitionNode> node(int index, List<Integer> on) {
    var seats = on.stream().map(empty::seatFor).toList();
    return new Stored<>(
        PartitionNode.first(topic.id(), index, on, empty.binding(on.get(0)), seats, 2), 0);
  }
}
