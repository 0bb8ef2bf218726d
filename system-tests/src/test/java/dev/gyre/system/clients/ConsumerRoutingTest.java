package dev.gyre.system.clients;

import static dev.gyre.system.clients.ScriptedCluster.TOPIC;
import static dev.gyre.system.clients.ScriptedCluster.failure;
import static dev.gyre.system.clients.ScriptedCluster.led;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import dev.gyre.client.Serdes;
import dev.gyre.consumer.Consumer;
import dev.gyre.consumer.Message;
import dev.gyre.consumer.Position;
import dev.gyre.protocol.ErrorCode;
import dev.gyre.protocol.batch.BatchThinner;
import dev.gyre.protocol.batch.RecordBatch;
import dev.gyre.protocol.message.Delivery;
import dev.gyre.protocol.message.FetchEpochs;
import dev.gyre.protocol.message.FetchMetadata;
import dev.gyre.protocol.message.ListOffsets;
import dev.gyre.protocol.message.StreamEnded;
import dev.gyre.protocol.message.Subscribe;
import dev.gyre.system.clients.ScriptedBroker.Received;
import io.netty.buffer.ByteBufUtil;
import io.netty.buffer.Unpooled;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.extension.RegisterExtension;

@Timeout(60)
class ConsumerRoutingTest {
  @RegisterExtension final ScriptedCluster cluster = new ScriptedCluster();

  @Test
  void aFeedLeavesADeposedLeaderWhoseLateDeliveriesAreDropped() {
    try (var consumer = connect()) {
      Received old = subscription(1, 0);
      deliver(old, batchAt(0));
      assertThat(offsets(consumer, 1)).containsExactly(0L);
      cluster.tell(List.of(2, 3), led(0, 2, 2));

      Received fresh = subscription(2, 1);
      deliver(old, batchAt(1));
      deliver(old, batchAt(2));
      // This gives those deliveries time to arrive.
      long probes = cluster.broker(1).count(FetchEpochs.class);
      await().until(() -> cluster.broker(1).count(FetchEpochs.class) > probes);
      deliver(fresh, batchAt(1));
      assertThat(offsets(consumer, 1)).containsExactly(1L);
      assertThat(consumer.poll(Duration.ZERO)).isEmpty();
    }
  }

  @Test
  void aQuietFeedCostsNoLookupWhileNothingChanges() {
    try (var consumer = connect()) {
      subscription(1, 0);
      await().until(() -> cluster.count(FetchEpochs.class) > 2);
      long lookups = cluster.count(FetchMetadata.class);
      await().until(() -> cluster.count(FetchEpochs.class) > 6);

      assertThat(cluster.count(FetchMetadata.class)).isEqualTo(lookups);
      assertThat(consumer.poll(Duration.ZERO)).isEmpty();
    }
  }

  @Test
  void damageIsReadAgainWhileTheBrokerRepairsIt() {
    try (var consumer = connect()) {
      deliver(subscription(1, 0), damaged(batchAt(0)));
      Received repairing = subscription(1, 0);
      repairing.reply(new StreamEnded(streamOf(repairing), failure(ErrorCode.STORAGE_FAILED)));
      Received repaired = subscription(1, 0);
      deliver(repaired, batchAt(0));
      deliver(repaired, batchAt(9));
      deliver(subscription(1, 1), batchAt(1));

      assertThat(offsets(consumer, 2)).containsExactly(0L, 1L);
    }
  }

  @Test
  void theSameDamageTwiceIsReported() {
    try (var consumer = connect()) {
      deliver(subscription(1, 0), damaged(batchAt(0)));
      deliver(subscription(1, 0), damaged(batchAt(0)));

      assertThatThrownBy(() -> consumer.poll(Duration.ofSeconds(30)))
          .hasMessageContainingAll("at offset 0", "checksum");
    }
  }

  @Test
  void aStreamThatBeginsTooLateIsNoSilentGap() {
    try (var consumer = connect()) {
      deliver(subscription(1, 0), batchAt(4));
      deliver(subscription(1, 0), batchAt(4));

      assertThatThrownBy(() -> consumer.poll(Duration.ofSeconds(30)))
          .hasMessageContaining("claims the offset 4");
    }
  }

  @Test
  void anEmptyBatchMayBeginEarlyInMidStreamAndOneWithRecordsMayNot() {
    try (var consumer = connect()) {
      Received stream = subscription(1, 0);
      deliver(stream, batchAt(0));
      deliver(stream, batchAt(1));
      deliver(
          stream,
          ByteBufUtil.getBytes(
              Unpooled.wrappedBuffer(new BatchThinner().filler(0, 4, 1, 0).bytes())));
      assertThat(
              Polls.until(
                  () -> consumer.position(consumer.assignment().get(0)) == 4, List.of(consumer)))
          .extracting(Message::offset)
          .containsExactly(0L, 1L);
      deliver(stream, batchAt(4));
      assertThat(offsets(consumer, 1)).containsExactly(4L);
      assertThat(cluster.count(Subscribe.class)).isOne();

      deliver(stream, batchAt(4));
      deliver(subscription(1, 5), batchAt(5));
      assertThat(offsets(consumer, 1)).containsExactly(5L);
    }
  }

  @Test
  void onlyPositionsThatDependOnTheEndAskForTheTrueOne() {
    try (var consumer = connect()) {
      consumer.seek(consumer.assignment(), Position.offset(3));
      consumer.seek(consumer.assignment(), Position.latest());
      consumer.seek(consumer.assignment(), Position.time(Instant.EPOCH));
      consumer.endOffsets();
    }
    assertThat(cluster.broker(1).heard)
        .filteredOn(ListOffsets.class::isInstance)
        .extracting(message -> ((ListOffsets) message).enoughEnd())
        .containsExactly(0L, 3L, ListOffsets.TRUE_END, ListOffsets.TRUE_END, ListOffsets.TRUE_END);
  }

  private Consumer<String, String> connect() {
    cluster.giveOffsets(1, 5);
    return Consumer.builder(cluster.seed(), Serdes.string(), Serdes.string())
        .topics(TOPIC)
        .connect();
  }

  private Received subscription(int broker, long offset) {
    Received received = cluster.broker(broker).take(Subscribe.class);
    assertThat(((Subscribe) received.message()).offset()).isEqualTo(offset);
    return received;
  }

  private static long streamOf(Received subscription) {
    return ((Subscribe) subscription.message()).stream();
  }

  private static void deliver(Received subscription, byte[] batch) {
    subscription.reply(new Delivery(streamOf(subscription)), batch);
  }

  private static byte[] batchAt(long offset) {
    byte[] bytes = RawClient.batch(10);
    RecordBatch.at(ByteBuffer.wrap(bytes), 0).stampOffset(offset, 1);
    return bytes;
  }

  private static byte[] damaged(byte[] batch) {
    batch[batch.length - 2] ^= 1;
    return batch;
  }

  private static List<Long> offsets(Consumer<String, String> consumer, int count) {
    return LocalCluster.take(consumer, count).stream().map(Message::offset).toList();
  }
}
