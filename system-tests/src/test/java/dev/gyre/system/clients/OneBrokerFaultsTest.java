package dev.gyre.system.clients;

import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;
import static org.awaitility.Awaitility.await;

import dev.gyre.broker.Broker;
import dev.gyre.broker.disk.LocalDisk;
import dev.gyre.client.Admin;
import dev.gyre.consumer.Message;
import dev.gyre.consumer.Position;
import dev.gyre.protocol.ErrorCode;
import dev.gyre.protocol.message.Credit;
import dev.gyre.protocol.message.PartitionRef;
import dev.gyre.protocol.message.StreamEnded;
import dev.gyre.protocol.message.Subscribe;
import java.io.IOException;
import java.io.RandomAccessFile;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class OneBrokerFaultsTest {
  @TempDir Path root;
  private final FaultyDisk disk = new FaultyDisk();
  private LocalCluster cluster;

  @BeforeEach
  void start() throws Exception {
    cluster = new LocalCluster(root, Map.of());
  }

  @AfterEach
  void stop() throws Exception {
    disk.release();
    cluster.close();
  }

  @Test
  void aFullDiskRefusesWritesWithTheCauseWhileReadsGoOn() {
    cluster.start(1, disk, Map.of());
    String topic = cluster.newTopic(1);
    try (var producer = cluster.producer().connect()) {
      var stored = new ArrayList<String>();
      disk.usableBytes = 100 << 20;
      assertThatThrownBy(() -> producer.send(topic, "k", "refused").join())
          .hasMessageContainingAll("disk is full", "100 MB free", "Nothing was stored");
      disk.usableBytes = Long.MAX_VALUE;
      stored.add("first");
      producer.send(topic, "k", "first").join();
      disk.usableBytes = 100 << 20;
      while (producer
          .send(topic, "k", "more")
          .handle((receipt, failure) -> failure == null)
          .join()) {
        stored.add("more");
      }
      assertThatThrownBy(producer::flush).hasMessageContaining("2 sends failed");
      assertThat(cluster.readAll(topic)).extracting(Message::value).isEqualTo(stored);

      disk.usableBytes = Long.MAX_VALUE;
      assertThat(producer.send(topic, "k", "last").join().offset()).isEqualTo(stored.size());
    }
  }

  @Test
  void aRecordIsNeitherAcknowledgedNorVisibleBeforeItIsSynced() {
    cluster.start(1, disk, Map.of());
    String topic = cluster.newTopic(1);
    try (var producer = cluster.producer().connect();
        var consumer = cluster.consumer().topics(topic).connect()) {
      cluster.admin().health();
      disk.hold();
      var sent = producer.send(topic, "k", "v");
      await().until(() -> cluster.admin().describeTopic(topic).partitions().get(0).bytes() > 0);
      assertThat(consumer.poll(Duration.ofMillis(300))).isEmpty();
      assertThat(consumer.endOffsets().values()).containsExactly(0L);
      assertThat(sent).isNotDone();
      disk.release();
      assertThat(LocalCluster.take(consumer, 1)).hasSize(1);
    }
  }

  @Test
  void aFailedSyncStopsTheBrokerAndTheRetryIsStoredOnceAfterARestart() {
    Broker broker = cluster.start(1, disk, Map.of());
    String topic = cluster.newTopic(1);
    try (var producer = cluster.producer().connect()) {
      producer.send(topic, "k", "0").join();
      disk.broken = true;
      var sent = producer.send(topic, "k", "1");
      assertThatThrownBy(() -> broker.terminated().get(60, SECONDS))
          .hasMessageContainingAll("has stopped", "Input/output error");
      assertThat(sent).isNotDone();
      cluster.start(1);
    }
    LocalCluster.assertOnceAndInOrder(cluster.readAll(topic), 2);
  }

  @Test
  void lostAcknowledgementsAndCutConnectionsDoubleAndSkipNothing() throws Exception {
    try (var proxy = new Proxy()) {
      String topic = startBehind(proxy, 4);
      var random = new Random(1);
      var read = new ArrayList<Message<String, String>>();
      try (var producer = cluster.producer().connect();
          var consumer = cluster.consumer().topics(topic).connect()) {
        for (int i = 0; i < 60_000; i++) {
          var sent = producer.send(topic, "key-" + i % 31, i + " ".repeat(100));
          if (i % 3_000 == 0) {
            sent.join();
            proxy.loseReplies = true;
          } else if (i % 3_000 == 2_000) {
            read.addAll(consumer.poll(Duration.ofMillis(random.nextInt(30))));
            proxy.cut();
            proxy.loseReplies = false;
          }
        }
        producer.flush();
        read.addAll(LocalCluster.take(consumer, 60_000 - read.size()));
      }
      LocalCluster.assertOnceAndInOrder(read, 60_000);
      assertThat(cluster.readAll(topic)).hasSize(60_000);
    }
  }

  @Test
  void aBatchDamagedOnItsWayIsReadAgain() throws Exception {
    try (var proxy = new Proxy()) {
      String topic = startBehind(proxy, 1);
      try (var producer = cluster.producer().connect()) {
        producer.send(topic, "k", "################");
      }
      proxy.damageOnce.set(true);
      try (var consumer = cluster.consumer().topics(topic).connect()) {
        assertThat(LocalCluster.take(consumer, 1))
            .extracting(Message::value)
            .containsExactly("################");
        assertThat(proxy.damageOnce).isFalse();
      }
    }
  }

  @Test
  void damageInASegmentThatIsSentUnreadIsFoundByTheConsumerAndThenByTheBroker() throws Exception {
    cluster.start(1);
    String topic = cluster.newTopic(1);
    try (var producer = cluster.producer().connect()) {
      IntStream.range(0, 20)
          .forEach(i -> producer.send(topic, "k", (i == 15 ? "#" : "x").repeat(300_000)));
    }
    try (var files =
            Files.find(
                cluster.data(1).resolve("partitions"),
                3,
                (path, attributes) -> path.toString().endsWith(".cq4"));
        var segment = new RandomAccessFile(files.findAny().orElseThrow().toFile(), "rw")) {
      segment.seek(15 * 300_000 + 150_000);
      segment.write('?');
    }
    try (var consumer = cluster.consumer().topics(topic).connect()) {
      assertThat(LocalCluster.take(consumer, 15)).hasSize(15);
      assertThatThrownBy(() -> consumer.poll(Duration.ofSeconds(30)))
          .hasMessageContainingAll("at offset 15", "checksum");
      consumer.seek(consumer.assignment(), Position.offset(16));
      assertThat(LocalCluster.take(consumer, 4)).hasSize(4);
    }
    try (var client = new RawClient(cluster.broker(1)).greet()) {
      client.send(0, new Credit(1 << 20));
      client.send(
          0, new Subscribe(1, new PartitionRef(cluster.admin().describeTopic(topic).id(), 0), 15));
      assertThat(((StreamEnded) client.receive()).failure().code())
          .isEqualTo(ErrorCode.CORRUPT_BATCH);
    }
  }

  @Test
  void clientsAreRedirectedWhenTheOwnerReturnsAtAnotherAddress() {
    cluster.start(1);
    cluster.start(2);
    String topic = cluster.newUnreplicatedTopic(4);
    try (var producer = cluster.producer().connect();
        var consumer = cluster.consumer().topics(topic).connect()) {
      IntStream.range(0, 100).forEach(i -> producer.send(topic, "key-" + i % 20, "" + i));
      producer.flush();
      String old = "" + cluster.broker(2).address().port();
      cluster.broker(2).close();
      IntStream.range(100, 200).forEach(i -> producer.send(topic, "key-" + i % 20, "" + i));
      assertThat(cluster.admin().health().problems()).hasSize(2);

      cluster.start(3, new LocalDisk(), Map.of("port", old));
      cluster.start(2, new LocalDisk(), Map.of("port", "0"));
      producer.flush();
      LocalCluster.assertOnceAndInOrder(LocalCluster.take(consumer, 200), 200);
    }
  }

  @Test
  void clientsGiveUpOnAnOwnerThatStaysAwayAndSayWhichItIs() {
    cluster.start(1);
    String topic = cluster.newTopic(1);
    cluster.start(2);
    var producer = cluster.producer().deliveryTimeout(Duration.ofSeconds(3)).connect();
    try (var consumer = cluster.consumer().topics(topic).timeout(Duration.ofSeconds(3)).connect()) {
      cluster.broker(1).close();
      producer.send(topic, "k", "v");
      assertThatThrownBy(producer::close)
          .hasMessageContainingAll("Gave up after 3s", "waits for broker 1", "Nothing was stored");
      assertThatThrownBy(() -> consumer.poll(Duration.ofSeconds(30)))
          .hasMessageContainingAll("Gave up after 3s", "waits for broker 1");
    }
  }

  @Test
  void aSendThatACallbackMakesDuringCloseIsReportedByClose() {
    cluster.start(1, disk, Map.of());
    String topic = cluster.newTopic(1);
    var producer = cluster.producer().connect();
    producer.send(topic, "k", "0").join();
    disk.hold();
    producer.send(topic, "k", "1").thenCompose(stored -> producer.send(topic, "k", "2"));
    var outcome = new CompletableFuture<Throwable>();
    var closer = new Thread(() -> outcome.complete(catchThrowable(producer::close)));
    closer.start();
    await().until(() -> closer.getState() == Thread.State.TIMED_WAITING);
    disk.release();
    assertThat(outcome.join()).hasMessageContaining("was being closed");
  }

  @Test
  void recordsWithoutKeysAvoidAnOfflinePartitionUntilItIsBack() throws Exception {
    cluster.start(1);
    cluster.start(2);
    String topic = cluster.newUnreplicatedTopic(2);
    cluster.broker(2).close();
    await().until(() -> cluster.admin().health().brokers().size() == 1);
    try (var producer = cluster.producer().connect()) {
      Callable<Integer> send =
          () -> producer.send(topic, null, "x".repeat(20_000)).join().partition();
      int online = send.call();
      assertThat(List.of(send.call(), send.call())).containsOnly(online);
      cluster.start(2);
      await().until(send, partition -> partition != online);
    }
  }

  @Test
  void aClientBeyondMaxConnectionsIsToldWhy() {
    cluster.start(1, disk, Map.of("max-connections", "1"));
    cluster.admin().listTopics();
    assertThatThrownBy(() -> Admin.connect(cluster.servers()))
        .hasMessageContaining("max-connections");
  }

  @Test
  void aDirectoryStaysWithItsBrokerId() {
    cluster.start(1).close();
    assertThatThrownBy(() -> cluster.start(2, disk, Map.of("data", cluster.data(1).toString())))
        .hasMessageContaining("It belongs to broker 1");
  }

  private String startBehind(Proxy proxy, int partitions) throws IOException {
    cluster.startBehind(proxy, disk);
    return cluster.newTopic(partitions);
  }
}
