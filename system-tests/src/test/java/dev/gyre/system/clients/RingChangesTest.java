package dev.gyre.system.clients;

import static dev.gyre.system.clients.MoveWatch.drain;
import static dev.gyre.system.clients.MoveWatch.targets;
import static dev.gyre.system.clients.MoveWatch.undrain;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.gyre.broker.disk.LocalDisk;
import dev.gyre.client.Move;
import dev.gyre.client.RebalanceStatus;
import dev.gyre.protocol.ErrorCode;
import dev.gyre.protocol.message.RingChange;
import dev.gyre.protocol.message.RingInfo.MemberInfo;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** Real brokers join, leave and change weight, and the partitions follow. */
@Tag("long")
class RingChangesTest extends MovingTest {
  @Test
  void aNewBrokerGetsItsShareByItselfAndNothingElseMoves() throws Exception {
    start(3);
    var before = fill(8, 3, 200);

    cluster.start(4);

    watch.awaitBalancedOver(List.of(1, 2, 3, 4));
    assertThat(targets(before, watch.replicas(topic))).hasSize(6).containsOnly(4);
    send(200);
    assertIntact(1, 2, 3, 4);
  }

  @Test
  void withoutAutoRebalanceANewBrokerWaitsForTheOrder() throws Exception {
    start(1);
    admin.alterSettings(Map.of("auto-rebalance", "false"));
    var before = fill(4, 1, 100);

    cluster.start(2);

    MoveWatch.eventually()
        .during(Duration.ofMillis(300))
        .until(() -> admin.rebalanceStatus().isDone());
    assertThat(admin.planRebalance(RingChange.NONE).moves())
        .extracting(Move::to)
        .containsExactly(2, 2);
    assertThat(watch.replicas(topic)).isEqualTo(before);
    admin.rebalance(RingChange.NONE);
    watch.awaitBalancedOver(List.of(1, 2));
    assertIntact(1, 2);
  }

  @Test
  void aDrainedBrokerStaysOffTheRingAcrossARestartUntilItIsUndrained() throws Exception {
    start(2);
    fill(4, 1, 100);
    admin.rebalance(drain(2));
    watch.awaitBalancedOver(List.of(1));
    assertIntact(1, 2);

    cluster.broker(2).close();
    cluster.start(2);

    send(100);
    watch.awaitBalancedOver(List.of(1));
    assertThat(admin.ring().drained()).containsExactly(2);
    assertIntact(1, 2);
    admin.rebalance(undrain(2));
    watch.awaitBalancedOver(List.of(1, 2));
    assertIntact(1, 2);
  }

  @Test
  void aDeadBrokerIsDrainedFromTheOtherReplicasAndDropsItsCopiesIfItReturns() throws Exception {
    start(3);
    var before = fill(6, 2, 200);
    cluster.broker(3).close();

    admin.rebalance(drain(3));

    watch.await(RebalanceStatus::isDone);
    assertThat(watch.replicas(topic).values())
        .allSatisfy(replicas -> assertThat(replicas).containsExactlyInAnyOrder(1, 2));
    assertThat(targets(before, watch.replicas(topic))).hasSize(4);
    assertThat(watch.directories(3, topic)).hasSize(4);
    send(200);
    assertIntact(1, 2);
    cluster.start(3);
    watch.awaitBalancedOver(List.of(1, 2));
    assertIntact(1, 2, 3);
  }

  @Test
  void aDrainThatLeavesTooFewBrokersOrRacksIsRefusedAndChangesNothing() {
    Map.of(1, "east", 2, "east", 3, "west")
        .forEach((id, rack) -> cluster.start(id, new LocalDisk(), Map.of("rack", rack)));
    start(3);
    var before = fill(3, 2, 0);
    long version = admin.ring().version();

    assertThatThrownBy(() -> admin.rebalance(drain(1, 2)))
        .hasFieldOrPropertyWithValue("code", ErrorCode.INVALID_REQUEST)
        .hasMessageContainingAll("1 broker running", topic + " has 2 replicas");
    assertThatThrownBy(() -> admin.rebalance(drain(3)))
        .hasFieldOrPropertyWithValue("code", ErrorCode.INVALID_REQUEST)
        .hasMessageContainingAll("1 rack", "another rack");

    assertThat(admin.rebalanceStatus().isDone()).isTrue();
    assertThat(admin.ring().version()).isEqualTo(version);
    assertThat(watch.replicas(topic)).isEqualTo(before);
  }

  @Test
  void sharesFollowWeights() throws Exception {
    start(2);
    var before = fill(8, 1, 200);

    admin.rebalance(new RingChange(List.of(), List.of(), Map.of(2, 3.0)));

    watch.awaitBalancedOver(List.of(1, 2));
    assertThat(admin.ring().members()).extracting(MemberInfo::replicas).containsExactly(2, 6);
    assertThat(targets(before, watch.replicas(topic))).containsExactly(2, 2);
    assertIntact(1, 2);
  }

  @Test
  void theReplicaCountRisesAndFalls() throws Exception {
    start(3);
    fill(3, 1, 100);

    for (int count : List.of(3, 1)) {
      admin.alterTopic(topic, count, Map.of());

      watch.awaitBalancedOver(List.of(1, 2, 3));
      assertThat(admin.describeTopic(topic).partitions())
          .allSatisfy(p -> assertThat(p.inSync()).hasSize(count).hasSameElementsAs(p.replicas()));
      send(100);
      assertIntact(1, 2, 3);
    }
  }

  @Test
  void aBrokerThatStaysAwayIsReplacedAndItsStaleCopiesGoWhenItReturns() throws Exception {
    start(3);
    // So that it gets no new share, which would hide its old copies.
    admin.alterSettings(Map.of("heal-after", "1s", "auto-rebalance", "false"));
    fill(6, 2, 200);

    long start = System.nanoTime();
    cluster.broker(3).close();

    watch.await(status -> status.ring().members().get(2).lost());
    assertThat(Duration.ofNanos(System.nanoTime() - start))
        .isGreaterThanOrEqualTo(Duration.ofSeconds(1));
    watch.await(RebalanceStatus::isDone);
    assertThat(admin.describeTopic(topic).partitions())
        .allSatisfy(p -> assertThat(p.inSync()).containsExactlyInAnyOrder(1, 2));
    assertThat(watch.directories(3, topic)).hasSize(4);
    send(200);

    cluster.start(3);

    watch.await(status -> status.isDone() && !status.ring().members().get(2).lost());
    assertThat(watch.directories(3, topic)).isEmpty();
    admin.alterSettings(Map.of("auto-rebalance", "true"));
    watch.awaitBalancedOver(List.of(1, 2, 3));
    assertIntact(1, 2, 3);
  }
}
