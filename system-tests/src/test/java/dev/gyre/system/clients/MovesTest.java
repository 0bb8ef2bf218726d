package dev.gyre.system.clients;

import static dev.gyre.system.clients.MoveWatch.drain;
import static dev.gyre.system.clients.MoveWatch.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import dev.gyre.client.Move;
import dev.gyre.client.RebalanceStatus;
import dev.gyre.protocol.message.PartitionRef;
import dev.gyre.protocol.message.Produce;
import dev.gyre.protocol.message.RingChange;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What happens to a move between real brokers while it is under way. */
class MovesTest extends MovingTest {
  /** At this throttle, no test has the patience to see its topic move. */
  private static final String CRAWL = "1KB";

  @Test
  void aCancelHalfWayLeavesNoCopyOverAndAResumeGoesOn() throws Exception {
    start(2);
    var before = fill(3, 2, 1_000);
    admin.alterSettings(Map.of("throttle", CRAWL));
    cluster.start(3);
    watch.awaitHalfWay();

    admin.cancelRebalance();

    assertThat(watch.await(RebalanceStatus::isDone).paused()).isTrue();
    assertThat(watch.replicas(topic)).isEqualTo(before);
    assertIntact(1, 2, 3);

    send(100);
    admin.alterSettings(Map.of("throttle", "unlimited"));
    admin.resumeRebalance();

    watch.awaitBalancedOver(List.of(1, 2, 3));
    assertIntact(1, 2, 3);
  }

  @Test
  void deletingATopicHalfWayLeavesNoFiles() throws Exception {
    start(2);
    fill(2, 1, 1_000);
    admin.rebalance(drain(1), CRAWL);
    Move move = watch.awaitHalfWay();
    assertThat(watch.directories(2, topic)).contains(move.partition());

    admin.deleteTopic(topic);

    watch.awaitBalancedOver(List.of(2));
    eventually()
        .until(
            () -> watch.directories(1, topic).isEmpty() && watch.directories(2, topic).isEmpty());
  }

  @Test
  void aTargetWithoutRoomIsNotFilledAndTheMoveEndsOnceThereIsRoom() throws Exception {
    start(1);
    fill(2, 1, 500);
    var disk = new FaultyDisk();
    // Producers could still write here, and that room is theirs.
    disk.usableBytes = (256 << 20) + 10 * RECORD_BYTES;

    cluster.start(2, disk, Map.of("min-free-space", "128MB"));

    watch.await(status -> status.moves().stream().anyMatch(move -> !move.problem().isEmpty()));
    send(100);
    eventually()
        .during(Duration.ofMillis(500))
        .until(() -> admin.rebalanceStatus().moves().get(0).copied() == 0);
    assertThat(admin.rebalanceStatus().moves())
        .singleElement()
        .extracting(Move::problem)
        .asString()
        .contains("Broker 2 lacks disk room", "min-free-space");
    assertThat(watch.directories(2, topic)).isEmpty();

    disk.usableBytes = Long.MAX_VALUE;

    watch.awaitBalancedOver(List.of(1, 2));
    assertIntact(1, 2);
  }

  @ParameterizedTest
  @ValueSource(ints = {1, 80})
  void theThrottleHoldsBackHoweverSmallThePartitions(int partitions) throws Exception {
    int records = 1_600;
    int bytesPerSecond = 1 << 20;
    start(1);
    admin.alterSettings(Map.of("auto-rebalance", "false"));
    fill(partitions, 1, records);
    cluster.start(2);

    long start = System.nanoTime();
    admin.rebalance(drain(1), "1MB");
    watch.await(status -> !status.planning() && status.moves().isEmpty());

    // A tenth is for the last round, which is sent before it is paid for, and for saved allowance.
    assertThat((System.nanoTime() - start) / 1e9)
        .isGreaterThan(0.9 * records * RECORD_BYTES / bytesPerSecond);
    watch.awaitBalancedOver(List.of(2));
    assertIntact(1, 2);
  }

  @Test
  void liftingTheThrottleHalfWayTakesEffectAndLastsUntilNoMoveIsLeft() throws Exception {
    start(2);
    long usual = admin.rebalanceStatus().throttle();
    fill(2, 1, 1_000);
    admin.rebalance(drain(1), CRAWL);
    watch.awaitHalfWay();

    admin.rebalance(RingChange.NONE, "unlimited");

    watch.awaitBalancedOver(List.of(2));
    watch.await(status -> status.throttle() == usual);
    assertIntact(1, 2);
  }

  @Test
  void aBatchThatIsSentAgainAfterAMoveIsStoredOnce() throws Exception {
    start(1);
    fill(1, 1, 10);
    admin.alterSettings(Map.of("auto-rebalance", "false"));
    cluster.start(2);
    var partition = new PartitionRef(admin.describeTopic(topic).id(), 0);
    assertThat(produce(1, partition, 0)).isEqualTo(10);
    assertThat(produce(1, partition, 1)).isEqualTo(11);

    admin.rebalance(drain(1));
    watch.awaitBalancedOver(List.of(2));
    eventually().until(() -> admin.describeTopic(topic).partitions().get(0).endOffset() == 12);

    assertThat(produce(2, partition, 0)).isEqualTo(10);
    assertThat(produce(2, partition, 1)).isEqualTo(11);
    assertThat(produce(2, partition, 2)).isEqualTo(12);
    assertThat(cluster.readAll(topic)).hasSize(13);
  }

  /** Returns the offset that the broker acknowledges. */
  private long produce(int broker, PartitionRef partition, int sequence) throws IOException {
    try (var client = new RawClient(cluster.broker(broker)).greet()) {
      client.produce(partition, RawClient.batchOfProducer(7, sequence));
      var outcome = ((Produce.Reply) client.receive()).outcomes().get(0);
      assertThat(outcome.failure()).isNull();
      return outcome.baseOffset();
    }
  }
}
