package dev.gyre.system.clients;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;
import static org.awaitility.Awaitility.await;

import dev.gyre.client.Serde;
import dev.gyre.client.Serdes;
import dev.gyre.client.TopicPartition;
import dev.gyre.consumer.Consumer;
import dev.gyre.consumer.Message;
import dev.gyre.consumer.Position;
import dev.gyre.consumer.UnreadableRecordException;
import dev.gyre.producer.Outgoing;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class ConsumerTest {
  @TempDir static Path root;
  static LocalCluster cluster;

  private final String topic = cluster.newTopic(2);
  private final TopicPartition first = new TopicPartition(topic, 0);
  private final TopicPartition second = new TopicPartition(topic, 1);

  @BeforeAll
  static void start() throws Exception {
    cluster = LocalCluster.of(root, 1);
  }

  @AfterAll
  static void stop() throws Exception {
    cluster.close();
  }

  @Test
  void itReadsOnlyThePartitionsThatItWasGiven() {
    send(0, 0, 5);
    send(1, 0, 3);
    try (var consumer = cluster.consumer().partitions(topic, 1).connect()) {
      assertThat(consumer.assignment()).containsExactly(second);
      assertThat(LocalCluster.take(consumer, 3))
          .extracting(Message::topicPartition)
          .containsOnly(second);
      assertThat(consumer.poll(Duration.ofMillis(100))).isEmpty();
      assertThatThrownBy(() -> consumer.position(first)).hasMessageContaining("not assigned");
    }
  }

  @Test
  void whatDoesNotExistIsRefusedOnConnecting() {
    assertThatThrownBy(() -> cluster.consumer().topics("missing").connect())
        .hasMessageContaining("There is no topic missing");
    assertThatThrownBy(() -> cluster.consumer().partitions(topic, 2).connect())
        .hasMessageContaining("Its partitions are 0 to 1");
  }

  @Test
  void latestIsSettledOnConnecting() {
    send(0, 0, 5);
    try (var consumer = cluster.consumer().topics(topic).from(Position.latest()).connect()) {
      send(0, 5, 7);
      assertThat(LocalCluster.take(consumer, 2))
          .extracting(Message::offset)
          .containsExactly(5L, 6L);
    }
  }

  @Test
  void itSeeksBackAndForthByOffsetAndTime() {
    send(0, 0, 5_000);
    try (var consumer = cluster.consumer().partitions(topic, 0).connect()) {
      Map.of(
              Position.offset(4_321),
              4_321L,
              Position.offset(17),
              17L,
              Position.earliest(),
              0L,
              Position.time(Instant.ofEpochMilli(20_001)),
              2_001L,
              Position.time(Instant.MIN),
              0L)
          .forEach(
              (position, offset) -> {
                consumer.seek(first, position);
                assertThat(consumer.position(first)).isEqualTo(offset);
                assertThat(LocalCluster.take(consumer, 1).get(0).offset()).isEqualTo(offset);
              });
      consumer.seek(first, Position.time(Instant.MAX));
      assertThatThrownBy(() -> consumer.seek(first, Position.offset(5_001)))
          .hasMessageContaining("starts at 0 and ends at 5000");
      assertThat(consumer.position(first)).isEqualTo(5_000);
      assertThat(consumer.poll(Duration.ofMillis(100))).isEmpty();
    }
  }

  @Test
  void aPausedPartitionHoldsUpNoOtherAndResumesWhereItWas() {
    send(0, 0, 30_000);
    try (var consumer = cluster.consumer().topics(topic).bufferBytes(64 << 10).connect()) {
      var read = LocalCluster.take(consumer, 1);
      consumer.pause(List.of(first));
      send(1, 0, 30_000);
      assertThat(LocalCluster.take(consumer, 30_000)).allMatch(message -> message.partition() == 1);
      consumer.resume(List.of(first));
      read.addAll(LocalCluster.take(consumer, 30_000 - read.size()));
      LocalCluster.assertOnceAndInOrder(read, 30_000);
    }
  }

  @ParameterizedTest
  @ValueSource(
      classes = {
        IllegalStateException.class,
        IOException.class,
        StackOverflowError.class,
        LinkageError.class
      })
  void aRecordThatCannotBeReadStopsItsPartitionUntilItIsSkipped(Class<? extends Throwable> type)
      throws Exception {
    Throwable failure = type.getConstructor().newInstance();
    send(0, 0, 5);
    var picky =
        new Serde<String>() {
          @Override
          public byte[] serialize(String value) {
            throw new UnsupportedOperationException();
          }

          @Override
          public String deserialize(byte[] bytes) {
            if (bytes[0] == '2') {
              throwUndeclared(failure);
            }
            return new String(bytes, UTF_8);
          }
        };
    try (var consumer =
        Consumer.builder(cluster.servers(), Serdes.string(), picky).topics(topic).connect()) {
      assertThat(LocalCluster.take(consumer, 2))
          .extracting(Message::value)
          .containsExactly("0", "1");
      for (int i = 0; i < 2; i++) {
        Throwable thrown = catchThrowable(() -> consumer.poll(Duration.ofSeconds(30)));
        if (failure instanceof LinkageError) {
          assertThat(thrown).isSameAs(failure);
        } else {
          assertThat(thrown).hasMessageContainingAll("offset 2", type.getName(), "skip(...)");
          assertThat(((UnreadableRecordException) thrown).raw().value())
              .asString(UTF_8)
              .isEqualTo("2");
        }
      }
      consumer.seek(first, Position.offset(3));
      assertThat(LocalCluster.take(consumer, 2))
          .extracting(Message::value)
          .containsExactly("3", "4");
    }
  }

  @Test
  void anotherThreadMayWakeAPollButNotShareIt() throws Exception {
    try (var consumer = cluster.consumer().topics(topic).connect()) {
      var polled = new CompletableFuture<List<Message<String, String>>>();
      var thread =
          new Thread(() -> polled.complete(consumer.poll(Duration.ofSeconds(Long.MAX_VALUE))));
      thread.start();
      await().until(() -> thread.getState() == Thread.State.TIMED_WAITING);
      assertThatThrownBy(consumer::close).hasMessageContaining("Only wakeup() is thread-safe");
      consumer.wakeup();
      assertThat(polled.get(30, SECONDS)).isEmpty();
    }
  }

  @SuppressWarnings("unchecked")
  private static <T extends Throwable> void throwUndeclared(Throwable failure) throws T {
    throw (T) failure;
  }

  /** Each record's value is its offset, and its time is ten times that. */
  private void send(int partition, int from, int to) {
    try (var producer = cluster.producer().connect()) {
      for (int i = from; i < to; i++) {
        producer.send(
            Outgoing.of(topic, "k", "" + i)
                .withPartition(partition)
                .withTimestamp(Instant.ofEpochMilli(10L * i)));
      }
    }
  }
}
