package dev.gyre.system.clients;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;
import static org.awaitility.Awaitility.await;

import dev.gyre.client.net.Deadline;
import dev.gyre.producer.Receipt;
import dev.gyre.protocol.message.Credit;
import dev.gyre.protocol.message.PartitionRef;
import dev.gyre.protocol.message.Produce;
import dev.gyre.protocol.message.Subscribe;
import io.netty.buffer.PooledByteBufAllocator;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class BoundedMemoryTest {
  private static final int BUDGET = 32 << 20;

  @TempDir Path root;
  private final FaultyDisk disk = new FaultyDisk();
  private final List<RawClient> clients = new ArrayList<>();
  private LocalCluster cluster;
  private String topic;
  private PartitionRef partition;

  @BeforeEach
  void start() throws Exception {
    cluster =
        new LocalCluster(
            root,
            Map.of("request-memory", "32MB", "delivery-memory", "32MB", "stall-timeout", "3s"));
    cluster.start(1, disk, Map.of());
    topic = cluster.newTopic(1);
    partition = new PartitionRef(cluster.admin().describeTopic(topic).id(), 0);
  }

  @AfterEach
  void stop() throws Exception {
    disk.release();
    for (RawClient client : clients) {
      client.close();
    }
    cluster.close();
  }

  @Test
  void aFloodOfProducersWaitsInItsSocketsWhileTheDiskIsStuck() throws Exception {
    byte[] batch = RawClient.batch(1_000_000);
    long before = pinnedBytes();
    disk.hold();
    ExecutorService threads = Executors.newCachedThreadPool();
    var floods = new ArrayList<Future<?>>();
    for (int i = 0; i < 16; i++) {
      RawClient client = connect();
      floods.add(threads.submit(() -> flood(client, batch, 12)));
    }
    threads.shutdown();
    await().until(() -> pinnedBytes() - before > BUDGET * 3 / 4);
    await().during(Duration.ofSeconds(1)).until(() -> pinnedBytes() - before < BUDGET * 5 / 4);
    assertThat(cluster.admin().describeTopic(topic).partitions().get(0).problem())
        .contains("waits for its disk");

    disk.release();
    for (Future<?> flood : floods) {
      flood.get();
    }
    assertThat(cluster.admin().describeTopic(topic).partitions().get(0).endOffset())
        .isEqualTo(16 * 12);
  }

  @Test
  void stalledConsumersHoldABoundedAmountAndAreDropped() throws Exception {
    flood(connect(), RawClient.batch(1_000_000), 20);
    long before = pinnedBytes();
    for (int i = 0; i < 40; i++) {
      RawClient stalled = connect();
      stalled.send(0, new Credit(Integer.MAX_VALUE));
      stalled.send(0, new Subscribe(1, partition, 0));
    }
    await().during(Duration.ofSeconds(1)).until(() -> pinnedBytes() - before < BUDGET * 5 / 4);
    assertThat(cluster.readAll(topic)).hasSize(20);
    RawClient last = clients.get(clients.size() - 1);
    await()
        .atMost(Duration.ofMinutes(1))
        .until(() -> catchThrowable(() -> last.send(0, new Credit(1))) instanceof IOException);
    await().atMost(Duration.ofMinutes(1)).until(() -> pinnedBytes() - before < 1 << 20);
  }

  @Test
  void aConsumerThatDoesNotPollHoldsItsBufferAndStaysConnected() throws Exception {
    flood(connect(), RawClient.batch(100_000), 200);
    long before = pinnedBytes();
    try (var consumer = cluster.consumer().topics(topic).bufferBytes(1 << 20).connect()) {
      await().until(() -> pinnedBytes() - before >= 1 << 17);
      await().during(Duration.ofSeconds(1)).until(() -> pinnedBytes() - before < 3 << 20);
      assertThat(LocalCluster.take(consumer, 200)).hasSize(200);
    }
  }

  @Test
  void aFullBufferBlocksTheSenderUntilTheDeliveryTimeout() {
    var producer =
        cluster.producer().bufferBytes(1 << 20).deliveryTimeout(Duration.ofSeconds(2)).connect();
    producer.send(topic, "k", "first").join();
    disk.hold();
    var sends = new ArrayList<CompletableFuture<Receipt>>();
    // No memory comes free before the first record times out.
    Deadline firstTimeout = Deadline.after(Duration.ofSeconds(2));
    while (firstTimeout.remainingNanos() > 0) {
      sends.add(producer.send(topic, "k", "x".repeat(10_000)));
    }
    assertThat(sends.size()).isLessThanOrEqualTo((1 << 20) / 10_000 + 1);
    assertThatThrownBy(sends.get(0)::join)
        .hasMessageContainingAll("Gave up after 2s", "may have been stored");
    assertThatThrownBy(producer::close).hasMessageContaining("sends failed");
    assertThat(sends).allMatch(CompletableFuture::isCompletedExceptionally);
  }

  private RawClient connect() throws IOException {
    clients.add(new RawClient(cluster.broker(1)).greet());
    return clients.get(clients.size() - 1);
  }

  private Object flood(RawClient client, byte[] batch, int count) throws IOException {
    for (int i = 0; i < count; i++) {
      client.produce(partition, batch);
    }
    for (int i = 0; i < count; i++) {
      assertThat(((Produce.Reply) client.receive()).outcomes().get(0).failure()).isNull();
    }
    return client;
  }

  private static long pinnedBytes() {
    return PooledByteBufAllocator.DEFAULT.pinnedDirectMemory();
  }
}
