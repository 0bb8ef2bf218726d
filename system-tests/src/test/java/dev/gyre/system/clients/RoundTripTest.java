package dev.gyre.system.clients;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;
import static org.awaitility.Awaitility.await;

import dev.gyre.client.KeyOwner;
import dev.gyre.client.TopicDescription;
import dev.gyre.consumer.Message;
import dev.gyre.producer.Callback;
import dev.gyre.producer.Outgoing;
import dev.gyre.producer.Receipt;
import dev.gyre.protocol.Compression;
import dev.gyre.protocol.ErrorCode;
import dev.gyre.protocol.GyreException;
import dev.gyre.protocol.Header;
import dev.gyre.protocol.Limits;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

class RoundTripTest {
  @TempDir static Path root;
  static LocalCluster cluster;

  @BeforeAll
  static void start() throws Exception {
    cluster = LocalCluster.of(root, 3);
  }

  @AfterAll
  static void stop() throws Exception {
    cluster.close();
  }

  @ParameterizedTest
  @EnumSource
  void everyRecordComesBackOnceAndEachKeyInOrder(Compression compression) {
    String topic = cluster.newTopic(12, Map.of("segment-size", "256KB"));
    try (var producer = cluster.producer().compression(compression).connect()) {
      for (int i = 0; i < 100_000; i++) {
        producer.send(topic, "key-" + i % 97, i + " ".repeat(i % 150));
      }
    }
    LocalCluster.assertOnceAndInOrder(cluster.readAll(topic), 100_000);
    long bytes =
        cluster.admin().describeTopic(topic).partitions().stream()
            .mapToLong(TopicDescription.Partition::bytes)
            .sum();
    assertThat(bytes < 4_000_000)
        .as("whether %d bytes are compressed", bytes)
        .isEqualTo(compression != Compression.NONE);
  }

  @Test
  void aRecordKeepsAllItsParts() {
    String topic = cluster.newTopic(3);
    var headers =
        List.of(
            Header.of("trace", "ä"),
            new Header("none", null),
            new Header("trace", new byte[] {0, -1}));
    try (var producer = cluster.producer().connect()) {
      producer.send(
          Outgoing.of(topic, "k", "v")
              .withPartition(2)
              .withHeaders(headers)
              .withTimestamp(Instant.ofEpochMilli(9_000)));
      producer.send(
          Outgoing.of(topic, "k", (String) null)
              .withPartition(2)
              .withTimestamp(Instant.ofEpochMilli(5)));
      var last =
          producer.send(
              Outgoing.of(topic, (String) null, "").withPartition(2).withTimestamp(Instant.EPOCH));
      assertThat(last.join()).isEqualTo(new Receipt(topic, 2, 2));
    }
    assertThat(cluster.readAll(topic))
        .containsExactly(
            new Message<>(topic, 2, 0, 9_000, "k", "v", headers),
            new Message<>(topic, 2, 1, 5, "k", null, List.of()),
            new Message<>(topic, 2, 2, 0, null, "", List.of()));
  }

  @Test
  void threadsShareAProducerWithASmallBuffer() throws Exception {
    String topic = cluster.newTopic(40);
    ExecutorService threads = Executors.newFixedThreadPool(6);
    var receipts = new ConcurrentHashMap<Receipt, String>();
    try (var producer = cluster.producer().bufferBytes(1 << 20).connect()) {
      List<Callable<Object>> jobs =
          IntStream.range(0, 6)
              .mapToObj(
                  thread ->
                      Executors.callable(
                          () -> {
                            for (int i = thread; i < 120_000; i += 6) {
                              String value = i + " ".repeat(i % 1000 == 0 ? 100_000 : 50);
                              producer
                                  .send(topic, thread + "/" + i % 101, value)
                                  .thenAccept(at -> receipts.put(at, value));
                            }
                          }))
              .toList();
      for (Future<Object> job : threads.invokeAll(jobs)) {
        job.get();
      }
    } finally {
      threads.shutdown();
    }
    var messages = cluster.readAll(topic);
    LocalCluster.assertOnceAndInOrder(messages, 120_000);
    await().until(() -> receipts.size() == 120_000);
    assertThat(messages)
        .allMatch(
            m -> m.value().equals(receipts.get(new Receipt(topic, m.partition(), m.offset()))));
  }

  @Test
  void recordsWithoutKeysSpreadOverAllPartitions() {
    String topic = cluster.newTopic(6);
    try (var producer = cluster.producer().connect()) {
      IntStream.range(0, 6_000).forEach(i -> producer.send(topic, null, "x".repeat(100)));
    }
    assertThat(cluster.admin().describeTopic(topic).partitions())
        .allSatisfy(p -> assertThat(p.endOffset()).isBetween(800L, 1_200L));
  }

  @Test
  void aRecordOverTheLimitIsRefusedUntilTheLimitIsRaised() {
    String topic = cluster.newTopic(1);
    String largest = "x".repeat(Limits.MAX_RECORD_BYTES);
    try (var producer = cluster.producer().bufferBytes(1 << 20).connect()) {
      producer.send(topic, null, "x".repeat(1 << 20));
      assertThat(producer.send(topic, "k", "x".repeat(1 << 20))).isCompletedExceptionally();
      assertThatThrownBy(producer::flush)
          .hasMessageContainingAll("1048577 bytes", "max-record-size", "Nothing was stored");

      cluster.admin().alterTopic(topic, Map.of("max-record-size", "15MB"));
      await()
          .ignoreExceptions()
          .until(() -> producer.send(topic, null, largest).join().offset() == 1);
      catchThrowable(producer::flush);
      producer.send(topic, null, "after");
    }
    assertThat(cluster.readAll(topic))
        .extracting(message -> message.value().length())
        .containsExactly(1 << 20, largest.length(), 5);
  }

  @Test
  void aLimitThatIsLoweredFailsTheLargeRecordAndTheProducerGoesOn() {
    String topic = cluster.newTopic(1);
    try (var producer = cluster.producer().connect()) {
      producer.send(topic, "k", "before").join();
      cluster.admin().alterTopic(topic, Map.of("max-record-size", "1KB"));
      await()
          .until(
              () ->
                  producer
                      .send(topic, "k", "x".repeat(2_000))
                      .handle((receipt, failure) -> failure != null)
                      .join());
      assertThatThrownBy(producer::flush)
          .hasMessageContainingAll("max-record-size", "Nothing was stored");
      producer.send(topic, "k", "after");
    }
    assertThat(cluster.readAll(topic))
        .extracting(Message::value)
        .startsWith("before")
        .endsWith("after");
  }

  @Test
  void aFailedSendThatNobodyLookedAtIsThrownByClose() {
    var producer = cluster.producer().connect();
    producer.send("nowhere", "k", "v");
    assertThatThrownBy(producer::close)
        .isInstanceOfSatisfying(
            GyreException.class, e -> assertThat(e.code()).isEqualTo(ErrorCode.UNKNOWN_TOPIC))
        .hasMessageContaining("gyre topic create nowhere");
    assertThatThrownBy(() -> producer.send("nowhere", "k", "v"))
        .isInstanceOf(IllegalStateException.class);
  }

  @Test
  void aCallbackThatBlocksHoldsUpNoOtherSend() throws Exception {
    String topic = cluster.newTopic(1);
    var release = new CompletableFuture<Void>();
    var blocked = new CountDownLatch(1);
    Thread test = Thread.currentThread();
    try (var producer = cluster.producer().connect()) {
      while (blocked.getCount() > 0) {
        producer
            .send(topic, "k", "v")
            .thenRun(
                () -> {
                  if (Thread.currentThread() != test && blocked.getCount() > 0) {
                    blocked.countDown();
                    release.join();
                  }
                });
        blocked.await(100, MILLISECONDS);
      }
      assertThat(producer.send(topic, "k", "next").get(30, SECONDS).offset()).isPositive();
      producer.flush();
    } finally {
      release.complete(null);
    }
  }

  @Test
  void aThreadLearnsOfItsFailedSendThoughAnotherHasFlushed() {
    try (var producer = cluster.producer().connect()) {
      producer.send("nowhere", "k", "v");
      assertThatThrownBy(() -> CompletableFuture.runAsync(producer::flush).join())
          .hasMessageContaining("A send failed");
      CompletableFuture.runAsync(producer::flush, task -> new Thread(task).start()).join();
      assertThatThrownBy(producer::flush).hasMessageContaining("A send failed");
    }
  }

  @Test
  void aRecordWithTooManyHeadersIsRefused() {
    String topic = cluster.newTopic(1);
    var most =
        Outgoing.of(topic, "k", "v")
            .withHeaders(Collections.nCopies(Limits.MAX_HEADERS, Header.of("", "")));
    try (var producer = cluster.producer().connect()) {
      producer.send(most);
      producer.send(most.withHeader("one", "more"));
      assertThatThrownBy(producer::flush).hasMessageContaining("1025 headers");
    }
    assertThat(cluster.readAll(topic))
        .singleElement()
        .satisfies(message -> assertThat(message.headers()).hasSize(1024));
  }

  @Test
  void aCallbackGetsEachOutcomeOnceAndInOrderEvenIfItThrows() {
    String topic = cluster.newTopic(1);
    var outcomes = new CopyOnWriteArrayList<Object>();
    Callback callback =
        (receipt, failure) -> {
          outcomes.add(failure == null ? receipt.offset() : failure.code());
          if (outcomes.size() <= 2) {
            throw new IllegalStateException("Thrown on purpose.");
          }
        };
    try (var producer = cluster.producer().connect()) {
      producer.send("nowhere", "k", "v", callback);
      IntStream.range(0, 3).forEach(i -> producer.send(topic, "k", "v", callback));
      assertThatThrownBy(producer::flush).hasMessageContaining("A send failed");
    }
    assertThat(outcomes).containsExactly(ErrorCode.UNKNOWN_TOPIC, 0L, 1L, 2L);
  }

  @Test
  void aCallbackMaySendAndFlush() throws Exception {
    String topic = cluster.newTopic(1);
    try (var producer = cluster.producer().connect()) {
      var second =
          producer
              .send(topic, "k", "first")
              .thenApply(
                  first -> {
                    var sent = producer.send(topic, "k", "second");
                    producer.flush();
                    return sent;
                  });
      assertThat(second.get(30, SECONDS).get(30, SECONDS).offset()).isEqualTo(1);
    }
  }

  @Test
  void aDeletedTopicEndsItsReadersAndANewOneStartsEmpty() {
    String topic = cluster.newTopic(3);
    cluster.fill(topic, 300);
    try (var consumer = cluster.consumer().topics(topic).connect();
        var producer = cluster.producer().connect()) {
      LocalCluster.take(consumer, 300);
      producer.send(topic, "k", "old").join();
      LocalCluster.take(consumer, 1);
      cluster.admin().deleteTopic(topic);
      assertThatThrownBy(() -> consumer.poll(Duration.ofSeconds(30)))
          .hasMessageContaining("has been deleted");
      await().until(() -> IntStream.rangeClosed(1, 3).allMatch(id -> !holds(id, topic)));

      cluster.admin().createTopic(topic, 2);
      producer.send(topic, "k", "meant for the old one");
      assertThatThrownBy(producer::flush)
          .hasMessageContainingAll("has been deleted", "Nothing was stored");
      producer.send(topic, "k", "new");
    }
    assertThat(cluster.readAll(topic)).extracting(Message::value).containsExactly("new");
  }

  @ParameterizedTest
  @ValueSource(strings = {"../up", "a/b", "..", "", "a\nb"})
  void aTopicNameThatIsAPathIsRefused(String name) {
    assertThatThrownBy(() -> cluster.admin().createTopic(name, 1))
        .isInstanceOfSatisfying(
            GyreException.class, e -> assertThat(e.code()).isEqualTo(ErrorCode.INVALID_TOPIC_NAME));
  }

  @Test
  void theLongestTopicNameFitsOnDisk() {
    String topic = "n".repeat(249);
    cluster.admin().createTopic(topic, 1);
    cluster.fill(topic, 10);
    assertThat(cluster.readAll(topic)).hasSize(10);
  }

  @Test
  void aKeysOwnerIsTheBrokerThatStoredIt() {
    String topic = cluster.newUnreplicatedTopic(12);
    try (var producer = cluster.producer().connect()) {
      KeyOwner owner = cluster.admin().owner(topic, "alice".getBytes(UTF_8));
      assertThat(producer.send(topic, "alice", "v").join().partition())
          .isEqualTo(owner.partition());
      assertThat(IntStream.rangeClosed(1, 3).filter(id -> holds(id, topic)))
          .containsExactly(owner.leader());
      assertThat(owner.clockwise()).containsExactlyInAnyOrder(1, 2, 3);
    }
  }

  private static boolean holds(int broker, String topic) {
    return Arrays.stream(cluster.data(broker).resolve("partitions").toFile().list())
        .anyMatch(name -> name.matches(topic + "-\\d+\\..*"));
  }
}
