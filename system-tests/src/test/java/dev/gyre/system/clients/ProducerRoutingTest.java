package dev.gyre.system.clients;

import static dev.gyre.system.clients.ScriptedCluster.TOPIC;
import static dev.gyre.system.clients.ScriptedCluster.failure;
import static dev.gyre.system.clients.ScriptedCluster.led;
import static dev.gyre.system.clients.ScriptedCluster.offline;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import dev.gyre.client.Serdes;
import dev.gyre.producer.Outgoing;
import dev.gyre.producer.Producer;
import dev.gyre.producer.SendException;
import dev.gyre.protocol.ErrorCode;
import dev.gyre.protocol.message.FetchEpochs;
import dev.gyre.protocol.message.FetchMetadata;
import dev.gyre.protocol.message.Produce;
import dev.gyre.system.clients.ScriptedBroker.Received;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicLong;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.extension.RegisterExtension;

/** A broker that holds a request here still answers pings, so no silence limit comes to help. */
@Timeout(60)
class ProducerRoutingTest {
  @RegisterExtension final ScriptedCluster cluster = new ScriptedCluster();

  @Test
  void aBatchLeavesADeposedLeaderThatKnowsOfNoChange() {
    try (var producer = connect()) {
      var sent = producer.send(TOPIC, "k", "v");
      Received held = cluster.broker(1).take(Produce.class);
      cluster.tell(List.of(2, 3), led(0, 2, 2));

      Received again = cluster.broker(2).take(Produce.class);
      assertThat(again.payload()).isEqualTo(held.payload());
      store(again, 7);
      assertThat(sent.join().offset()).isEqualTo(7);
    }
  }

  @Test
  void theOldLeadersOtherPartitionsGoOnAndIdleOnesMoveToo() {
    cluster.tellAll(led(0, 1, 1), led(1, 1, 1), led(2, 1, 1));
    try (var producer = connect()) {
      producer.send(to(2));
      store(cluster.broker(1).take(Produce.class), 0);
      producer.flush();
      var moving = producer.send(to(0));
      cluster.broker(1).take(Produce.class);
      var staying = producer.send(to(1));
      cluster.tellAll(led(0, 2, 2), led(1, 1, 1), led(2, 3, 2));

      store(cluster.broker(2).take(Produce.class), 20);
      store(cluster.broker(1).take(Produce.class), 10);
      var idle = producer.send(to(2));
      store(cluster.broker(3).take(Produce.class), 30);

      assertThat(List.of(staying, moving, idle))
          .extracting(sent -> sent.join().offset())
          .containsExactly(10L, 20L, 30L);
    }
  }

  @Test
  void aLeaderIsKeptWhileNoOtherIsNamed() {
    try (var producer = connect()) {
      var sent = producer.send(TOPIC, "k", "v");
      Received held = cluster.broker(1).take(Produce.class);
      long lookups = cluster.count(FetchMetadata.class);
      cluster.tellAll(offline(0, 2));
      await().until(() -> cluster.count(FetchMetadata.class) > lookups);
      long probes = cluster.count(FetchEpochs.class);
      await().until(() -> cluster.count(FetchEpochs.class) > probes + 2);

      store(held, 3);
      assertThat(sent.join().offset()).isEqualTo(3);
      assertThat(cluster.count(Produce.class)).isEqualTo(1);
    }
  }

  @Test
  void aProducerStopsItsQuickProbesOnceNothingWaits() {
    try (var producer = connect()) {
      producer.send(TOPIC, "k", "v");
      Received held = cluster.broker(1).take(Produce.class);
      await().until(() -> cluster.count(FetchEpochs.class) > 0);
      store(held, 0);
      producer.flush();

      var probes = new AtomicLong();
      await()
          .during(Duration.ofMillis(700))
          .until(() -> cluster.count(FetchEpochs.class), now -> probes.getAndSet(now) == now);
    }
  }

  @Test
  void tooFewReplicasIsRetriedAndStoresNothing() {
    assertThat(failureAfter(ErrorCode.NOT_ENOUGH_REPLICAS).mayBeStored()).isFalse();
  }

  @Test
  void anUncommittedBatchMayBeStoredWhateverIsSaidLater() {
    SendException failure = failureAfter(ErrorCode.UNCOMMITTED, ErrorCode.NOT_ENOUGH_REPLICAS);

    assertThat(failure.mayBeStored()).isTrue();
    assertThat(failure).hasMessage(failure.reason() + " The record may have been stored.");
  }

  private SendException failureAfter(ErrorCode... passing) {
    var producer = connect();
    var outcome = new CompletableFuture<SendException>();
    producer.send(TOPIC, "k", "v", (receipt, failure) -> outcome.complete(failure));
    List.of(passing).forEach(this::refuse);
    refuse(ErrorCode.DISK_FULL);
    assertThatThrownBy(producer::close).hasMessageContaining("DISK_FULL");
    return outcome.join();
  }

  private void refuse(ErrorCode code) {
    var outcome = new Produce.Outcome(-1, failure(code));
    cluster.broker(1).take(Produce.class).reply(new Produce.Reply(List.of(outcome)));
  }

  private static void store(Received request, long offset) {
    request.reply(new Produce.Reply(List.of(Produce.Outcome.stored(offset))));
  }

  private static Outgoing<String, String> to(int partition) {
    return Outgoing.of(TOPIC, "k", "v").withPartition(partition);
  }

  private Producer<String, String> connect() {
    return Producer.builder(cluster.seed(), Serdes.string(), Serdes.string()).connect();
  }
}
