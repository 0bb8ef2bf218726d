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
import dev.gyre.producer.Receipt;
import dev.gyre.protocol.ErrorCode;
import dev.gyre.protocol.message.FetchMetadata;
import dev.gyre.protocol.message.Metadata;
import dev.gyre.protocol.message.PartitionInfo;
import dev.gyre.protocol.message.Produce;
import dev.gyre.protocol.message.TopicInfo;
import dev.gyre.ring.KeyRange;
import dev.gyre.ring.Lineage;
import dev.gyre.ring.Reshape;
import dev.gyre.system.clients.ScriptedBroker.Received;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.extension.RegisterExtension;

/** Partition 0, on broker 1, is split so that the key falls to partition 1, on broker 2. */
@Timeout(60)
class ProducerSealTest {
  private static final List<Reshape> SPLIT = List.of(Reshape.split(0, KeyRange.POINTS - 1));
  private static final Map<Integer, Long> SEALED = Map.of(0, 8L);

  @RegisterExtension final ScriptedCluster cluster = new ScriptedCluster();

  @Test
  void aParentKeepsItsKeysUntilItIsSealed() {
    tellSplit(Map.of(), led(1, 2, 1));
    try (var producer = builder().connect()) {
      for (String key : new String[] {"k", null}) {
        var sent = producer.send(TOPIC, key, "v");
        store(produceAt(1), 7);
        assertThat(sent.join().partition()).isZero();
      }
    }
  }

  @Test
  void aRefusedBatchWaitsForTheRouteToShowTheSealAndSoDoesClose() {
    var producer = builder().connect();
    var sent = producer.send(TOPIC, "k", "v");
    var closed = CompletableFuture.runAsync(producer::close, task -> new Thread(task).start());
    refuse(produceAt(1), ErrorCode.SEALED);
    long lookups = cluster.count(FetchMetadata.class);
    await().until(() -> cluster.count(FetchMetadata.class) > lookups + 2);
    tellSplit(SEALED, led(1, 2, 1));

    Received moved = produceAt(2);
    assertThat(closed).isNotDone();
    store(moved, 0);
    closed.join();
    assertThat(sent).isCompletedWithValue(new Receipt(TOPIC, 1, 0));
    assertThat(cluster.count(Produce.class)).isEqualTo(2);
  }

  @Test
  void anUnansweredBatchIsSettledWithTheParentBeforeItsKeyMovesOn() throws IOException {
    try (var producer = builder().connect()) {
      var first = producer.send(TOPIC, "k", "first");
      Received lost = produceAt(1);
      tellSplit(SEALED, led(1, 2, 1));
      lost.socket().close();
      Received again = produceAt(1);
      var second = producer.send(TOPIC, "k", "second");
      var other = producer.send(Outgoing.of(TOPIC, "k", "other").withPartition(2));
      store(produceAt(3), 0);
      other.join();

      assertThat(again.payload()).isEqualTo(lost.payload());
      assertThat(cluster.broker(2).count(Produce.class)).isZero();
      store(again, 7);
      store(produceAt(2), 0);
      assertThat(first.join()).isEqualTo(new Receipt(TOPIC, 0, 7));
      assertThat(second.join()).isEqualTo(new Receipt(TOPIC, 1, 0));
    }
  }

  @Test
  @Tag("long")
  void aMovedRecordExpiresByItsOwnDeadlineBehindAYoungerOne() throws InterruptedException {
    tellSplit(Map.of(), offline(1, 1));
    var producer = builder().deliveryTimeout(Duration.ofSeconds(6)).connect();
    var old = producer.send(TOPIC, "k", "old");
    Received held = produceAt(1);
    Thread.sleep(3000);
    var young = producer.send(Outgoing.of(TOPIC, "k", "young").withPartition(1));
    tellSplit(SEALED, offline(1, 1));
    refuse(held, ErrorCode.SEALED);

    assertThatThrownBy(old::join).hasMessageContainingAll("t/1", "Nothing was stored");
    tellSplit(SEALED, led(1, 2, 2));
    store(produceAt(2), 0);
    assertThat(young.join()).isEqualTo(new Receipt(TOPIC, 1, 0));
    assertThatThrownBy(producer::close).hasMessageContaining("A send failed");
  }

  private void tellSplit(Map<Integer, Long> ends, PartitionInfo heir) {
    Metadata view = cluster.broker(1).view;
    var topic =
        new TopicInfo(
            TOPIC,
            view.topics().get(0).id(),
            1 << 20,
            Map.of(),
            List.of(led(0, 1, 1), heir, led(2, 3, 1)),
            Lineage.of(1, SPLIT, ends));
    for (int id = 1; id <= 3; id++) {
      cluster.broker(id).view = new Metadata(view.clusterId(), 1, view.brokers(), List.of(topic));
    }
  }

  private Received produceAt(int broker) {
    return cluster.broker(broker).take(Produce.class);
  }

  private static void refuse(Received request, ErrorCode code) {
    request.reply(new Produce.Reply(List.of(new Produce.Outcome(-1, failure(code)))));
  }

  private static void store(Received request, long offset) {
    request.reply(new Produce.Reply(List.of(Produce.Outcome.stored(offset))));
  }

  private Producer.Builder<String, String> builder() {
    return Producer.builder(cluster.seed(), Serdes.string(), Serdes.string());
  }
}
