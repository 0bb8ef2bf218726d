package dev.gyre.broker.cluster;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.within;

import dev.gyre.protocol.message.LoadInfo;
import dev.gyre.protocol.message.PartitionRef;
import dev.gyre.protocol.message.PartitionTraffic;
import dev.gyre.protocol.message.PlanRebalance;
import dev.gyre.protocol.message.RingChange;
import dev.gyre.protocol.message.RingInfo;
import dev.gyre.ring.Reshape;
import dev.gyre.zookeeper.PartitionNode;
import dev.gyre.zookeeper.Pins;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.IntStream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class ByLoadTest {
  private static final long LONG_MILLIS = 15_000;

  private final ControlledCluster cluster = new ControlledCluster(6);
  private final Random random = new Random(1);

  /** By partition of the busy topic. Those that broker 2 leads at first are the hot ones. */
  private long[] rates;

  @BeforeEach
  void createTopics() {
    cluster.create("idle", 20);
    cluster.create("busy", 36);
    rates =
        cluster.partitions("busy").stream()
            .mapToLong(node -> (node.leader() == 2 ? 60_000 : 10_000) + random.nextInt(5_000))
            .toArray();
  }

  @Test
  void trafficIsEvenedOutAsPreviewedAndNothingUndoesIt() {
    var idle = cluster.replicas("idle");
    PlanRebalance.Reply plan = preview(measure(0, LONG_MILLIS));
    assertThat(peak()).isGreaterThan(2);

    balance();
    var balanced = cluster.replicas("busy");

    assertThat(peak()).isLessThanOrEqualTo(1.07);
    assertThat(plan.load().brokers())
        .hasSize(6)
        .allMatch(broker -> broker.after() == led().get(broker.id()));
    assertRingLooksEven();

    cluster.order(Orders.rebalance());
    cluster.order(Orders.byLoad(measure(0.04, LONG_MILLIS)));
    cluster.order(Orders.cancel());
    assertThat(cluster.replicas("idle")).isEqualTo(idle);
    cluster.order(Orders.resume());

    assertThat(cluster.replicas("busy")).isEqualTo(balanced);
  }

  @Test
  void noiseDoesNotReshuffleFewLargePartitions() {
    rates = IntStream.range(0, 36).mapToLong(index -> index < 14 ? 100_000 : 0).toArray();
    balance();
    var balanced = cluster.replicas("busy");

    for (int round = 0; round < 10; round++) {
      assertThat(preview(measure(0.04, LONG_MILLIS)).moves()).isEmpty();
    }
    rates[20] = 300_000;
    balance();

    assertThat(cluster.replicas("busy")).isNotEqualTo(balanced);
  }

  @Test
  void aNewLeadersFirstFiguresDoNotCountAgainstAPin() {
    balance();

    assertThat(preview(measure(1, 500)).moves()).isEmpty();
    assertThat(preview(measure(1, LONG_MILLIS)).moves()).isNotEmpty();
  }

  @Test
  void pinnedPartitionsFollowAJoinADrainALossAndANewReplicaCount() {
    balance();

    cluster.start(7);
    cluster.settle();
    assertThat(led()).hasSize(7);
    assertThat(peak()).isLessThanOrEqualTo(1.11);
    assertThat(cluster.replicas("idle").stream().filter(on -> on.contains(7))).hasSizeBetween(8, 9);
    assertRingLooksEven();

    cluster.order(Orders.drain(3));
    cluster.kill(4);
    cluster.settle();
    cluster.order(Orders.alterTopic("busy", 2, Map.of()));

    assertThat(cluster.replicas("busy"))
        .allSatisfy(on -> assertThat(on).hasSize(2).doesNotContain(3, 4));
    assertThat(peak()).isLessThanOrEqualTo(1.11);
  }

  @Test
  void byCountDropsThePinsAndSilenceKeepsThem() {
    balance();
    Pins pins = pins();

    rates = new long[36];
    balance();
    assertThat(pins()).isEqualTo(pins).isNotEqualTo(Pins.NONE);

    cluster.order(Orders.rebalance(RingChange.NONE.by(RingChange.Basis.COUNT), ""));
    assertThat(pins()).isEqualTo(Pins.NONE);
    assertThat(cluster.partitions("busy").stream().filter(node -> node.leader() == 2)).hasSize(6);
  }

  @Test
  void aSilentLeaderRefusesTheOrder() {
    var partial = new Measurement(measure(0, LONG_MILLIS).partitions(), List.of(5));

    assertThatThrownBy(() -> cluster.order(Orders.byLoad(partial)))
        .hasMessageContainingAll("Broker 5 leads", "Nothing was changed");
  }

  @Test
  void aPartitionThatFitsNowhereIsNamed() {
    rates[7] = 1_000_000;

    assertThat(preview(measure(0, LONG_MILLIS)).load().tooHot())
        .containsExactly(new LoadInfo.HotPartition("busy", 7, 1_000_000));
  }

  @Test
  void parentsLeaveTheirPinsToTheirChildrenAndMoveOnlyWhenTheyMust() {
    balance();
    List<PartitionNode> parents =
        cluster.partitions("busy").stream().filter(node -> node.leader() <= 3).toList();
    for (PartitionNode parent : parents) {
      cluster.store.put(cluster.topic("busy").grownBy(new Reshape(List.of(parent.index()), 1000)));
    }
    int pinned = pins().partitions().size();
    cluster.settle();
    cluster.order(Orders.rebalance());

    RingInfo ring = RingReport.now(cluster.standing());
    assertThat(ring.sealed()).isEqualTo(parents.size());
    assertThat(ring.pinned()).isEqualTo(pinned + parents.size());

    cluster.order(Orders.rebalance(RingChange.NONE.by(RingChange.Basis.COUNT), ""));
    assertRingLooksEven();
    assertThat(parents)
        .allMatch(node -> cluster.replicas("busy").get(node.index()).equals(node.replicas()));

    cluster.order(Orders.drain(2));
    cluster.kill(3);
    cluster.settle();
    assertThat(cluster.replicas("busy"))
        .allSatisfy(on -> assertThat(on).hasSize(3).doesNotContain(2, 3));
  }

  private void balance() {
    cluster.order(Orders.byLoad(measure(0, LONG_MILLIS)));
  }

  private Pins pins() {
    return cluster.state().rebalance().node().pins();
  }

  private PlanRebalance.Reply preview(Measurement measured) {
    return MoveReport.preview(cluster.standing(), new PlanRebalance(RingChange.BY_LOAD), measured);
  }

  private Measurement measure(double noise, long millis) {
    Map<PartitionRef, PartitionTraffic> all = new HashMap<>();
    for (PartitionNode node : cluster.partitions("busy")) {
      var ref = new PartitionRef(node.topic(), node.index());
      long rate = Math.round(rates[node.index()] * (1 + noise * (2 * random.nextDouble() - 1)));
      all.put(
          ref, new PartitionTraffic(ref, node.leaderEpoch(), rate, millis, 1000, -1, List.of()));
    }
    return new Measurement(all, List.of());
  }

  private Map<Integer, Long> led() {
    Map<Integer, Long> led = new HashMap<>();
    cluster.partitions("busy").forEach(p -> led.merge(p.leader(), rates[p.index()], Long::sum));
    return led;
  }

  private double peak() {
    var traffic = led().values().stream().mapToLong(rate -> rate).summaryStatistics();
    return traffic.getMax() / traffic.getAverage();
  }

  private void assertRingLooksEven() {
    assertThat(RingReport.now(cluster.standing()).members())
        .allSatisfy(
            member -> {
              assertThat(member.leaderShare()).isCloseTo(member.leaders(), within(1.0));
              assertThat(member.replicaShare()).isCloseTo(member.replicas(), within(1.0));
            });
  }
}
