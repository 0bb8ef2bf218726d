package dev.gyre.system.clients;

import static dev.gyre.system.clients.LocalCluster.assertOnceAndInOrder;
import static dev.gyre.system.clients.LocalCluster.take;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.gyre.client.GroupDescription;
import dev.gyre.client.Serde;
import dev.gyre.client.Serdes;
import dev.gyre.client.TopicPartition;
import dev.gyre.consumer.Consumer;
import dev.gyre.consumer.GroupListener;
import dev.gyre.consumer.Handler;
import dev.gyre.consumer.HandlerFailure;
import dev.gyre.consumer.Message;
import dev.gyre.consumer.MissedRecords;
import dev.gyre.consumer.RecordHandler;
import dev.gyre.consumer.RecordsMissedException;
import dev.gyre.producer.Outgoing;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.CountDownLatch;
import java.util.function.BooleanSupplier;
import org.awaitility.Awaitility;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The handler API, on one broker. Each test's group is named after its topic. */
class HandlerTest {
  static final Serde<Integer> NUMBERS =
      new Serde<>() {
        @Override
        public byte[] serialize(Integer value) {
          return value.toString().getBytes(UTF_8);
        }

        @Override
        public Integer deserialize(byte[] bytes) {
          return Integer.valueOf(new String(bytes, UTF_8));
        }
      };
  private static final Duration BRIEF = Duration.ofMillis(1);

  @TempDir static Path root;
  static LocalCluster cluster;

  private final String topic = cluster.newTopic(2);
  private final Queue<Message<String, String>> handled = new ConcurrentLinkedQueue<>();
  private final Queue<HandlerFailure> failures = new ConcurrentLinkedQueue<>();

  @BeforeAll
  static void start() throws Exception {
    cluster = LocalCluster.of(root, 1);
  }

  @AfterAll
  static void stop() throws Exception {
    cluster.close();
  }

  @Test
  void keysRunInParallelAndEachInOrderThroughRetries() {
    cluster.fill(topic, 5_000);
    var allAtOnce = new CountDownLatch(8);
    Set<String> failedOnce = ConcurrentHashMap.newKeySet();
    RecordHandler<String, String> function =
        message -> {
          allAtOnce.countDown();
          allAtOnce.await();
          if (message.value().endsWith("7") && failedOnce.add(message.value())) {
            throw new IllegalStateException("Not yet.");
          }
          handled.add(message);
        };
    run(member().handler(function).concurrency(8), () -> lag() == 0 && !handled.isEmpty());
    assertOnceAndInOrder(List.copyOf(handled), 5_000);
    assertThat(failures)
        .hasSize(500)
        .allMatch(failure -> failure.attempt() == 1 && !failure.deadLettered());
  }

  @Test
  void whatIsFinishedAboveAStuckKeyIsRepeatedNeitherByAHandlerNorByAPoll() {
    cluster.fill(topic, 970);
    run(
        member().handler(failingAt(Set.of("key-0", "key-1"))).concurrency(4),
        () -> handled.size() == 950);
    assertThat(lag()).isEqualTo(20);
    run(member().handler(failingAt(Set.of("key-0"))), () -> handled.size() == 960);
    try (var consumer = member().connect()) {
      handled.addAll(Polls.untilItOwns(2, consumer));
      consumer.commit(consumer.committed());
      assertThat(lag()).isEqualTo(10);
      handled.addAll(take(consumer, 970 - handled.size()));
      consumer.commit();
    }
    assertThat(lag()).isZero();
    assertOnceAndInOrder(List.copyOf(handled), 970);
  }

  @Test
  void aHandoverWaitsForRunningCallsWhileTheOtherPartitionGoesOnAndRepeatsNothing() {
    cluster.fill(topic, 4_000);
    var slowCalls = List.of(new CompletableFuture<Void>(), new CompletableFuture<Void>());
    Set<Integer> blocked = ConcurrentHashMap.newKeySet();
    RecordHandler<String, String> slow =
        message -> {
          if (blocked.add(message.partition())) {
            slowCalls.get(message.partition()).get();
          }
          handled.add(message);
        };
    var heirGained = new CompletableFuture<Integer>();
    var listener =
        new GroupListener() {
          @Override
          public void onGained(List<TopicPartition> partitions) {
            heirGained.complete(partitions.size());
          }
        };
    Handler old = member().handler(slow).concurrency(4).start();
    await(() -> blocked.size() == 2);
    Handler heir = member().listener(listener).handler(handled::add).concurrency(4).start();
    try (old;
        heir) {
      try (var producer = cluster.producer().connect()) {
        producer.send(Outgoing.of(topic, "late-0", "4000").withPartition(0));
        producer.send(Outgoing.of(topic, "late-1", "4001").withPartition(1));
      }
      await(() -> handled.stream().anyMatch(message -> message.key().startsWith("late")));
      assertThat(heirGained).isNotDone();
      slowCalls.forEach(call -> call.complete(null));
      assertThat(heirGained.join()).isEqualTo(1);
      await(() -> lag() == 0);
    }
    assertOnceAndInOrder(List.copyOf(handled), 4_002);
  }

  @Test
  void deadLettersKeepTheRecordAndTellItsOriginAndCause() {
    String letters = cluster.newTopic(1);
    try (var producer = cluster.producer().connect()) {
      for (String value : List.of("1", "two", "13", "4")) {
        producer.send(Outgoing.of(topic, "k", value).withPartition(1).withHeader("trace", value));
      }
    }
    var numbers = new CopyOnWriteArrayList<Integer>();
    RecordHandler<String, Integer> function =
        message -> {
          if (message.value() == 13) {
            throw new StackOverflowError("Unlucky.");
          }
          numbers.add(message.value());
        };
    run(
        Consumer.builder(cluster.servers(), Serdes.string(), NUMBERS)
            .group(topic)
            .topics(topic)
            .handler(function)
            .deadLetters(letters, 3),
        () -> numbers.size() == 2);
    assertThat(numbers).containsExactly(1, 4);
    assertThat(lag()).isZero();
    assertThat(failures)
        .extracting(HandlerFailure::deadLettered)
        .containsExactly(false, false, true, false, false, true);
    List<Message<String, String>> stored = cluster.readAll(letters);
    assertThat(stored)
        .extracting(letter -> letter.key() + letter.value())
        .containsExactly("ktwo", "k13");
    assertThat(stored.get(0).headers().toString())
        .contains(
            "trace=two",
            "gyre.topic=" + topic,
            "gyre.partition=1",
            "gyre.offset=1",
            "gyre.attempts=3",
            "NumberFormatException");
    assertThat(stored.get(1).headers().toString()).contains("Unlucky.");
  }

  @Test
  void aRecordThatTheDeadLetterTopicRefusesStaysUnfinished() {
    String letters = cluster.newTopic(1, Map.of("compact", "true"));
    try (var producer = cluster.producer().connect()) {
      producer.send(topic, null, "keyless");
    }
    RecordHandler<String, String> failing =
        message -> {
          throw new IllegalStateException("No.");
        };
    run(member().handler(failing).deadLetters(letters, 1), () -> failures.size() >= 2);
    assertThat(failures.element().cause()).hasMessageContaining("Cannot store the record");
    assertThat(lag()).isEqualTo(1);
  }

  @Test
  void aLetterIsStoredDespiteAnInterruptAndALongCauseThatIsNotAscii() {
    String letters = cluster.newTopic(1, Map.of("max-record-size", "6KB"));
    cluster.fill(topic, 1);
    RecordHandler<String, String> failing =
        message -> {
          Thread.currentThread().interrupt();
          throw new IllegalStateException("🌀".repeat(5_000));
        };
    run(member().handler(failing).deadLetters(letters, 1), () -> !failures.isEmpty());
    assertThat(failures).extracting(HandlerFailure::deadLettered).containsExactly(true);
    assertThat(cluster.readAll(letters).get(0).headers())
        .filteredOn(header -> header.name().equals("gyre.cause"))
        .singleElement()
        .satisfies(cause -> assertThat(cause.text()).endsWith("🌀"));
  }

  @Test
  void aCallThatIsInterruptedByTheEndOfTheHandlerLeavesNoLetter() {
    String letters = cluster.newTopic(1);
    cluster.fill(topic, 1);
    var running = new CompletableFuture<Void>();
    RecordHandler<String, String> endless =
        message -> {
          running.complete(null);
          Thread.sleep(Long.MAX_VALUE);
        };
    Handler handler =
        member()
            .pollTimeout(Duration.ofMillis(300))
            .handler(endless)
            .deadLetters(letters, 1)
            .onFailure(failures::add)
            .start();
    await(running::isDone);
    assertThatThrownBy(handler::close).hasMessageContaining("Calls were still running");
    await(() -> !failures.isEmpty());
    assertThat(failures.element().cause()).isInstanceOf(InterruptedException.class);
    assertThat(failures.element().deadLettered()).isFalse();
    assertThat(lag()).isEqualTo(1);
  }

  @Test
  void missedRecordsStopItUnlessItWasToldToSkipThem() {
    member().connect().close();
    cluster.fill(topic, 100);
    cluster.admin().deleteRecords(Map.of(new TopicPartition(topic, 0), 5L));
    assertThatThrownBy(member().handler(handled::add).start()::await)
        .isInstanceOf(RecordsMissedException.class);
    var reports = new CopyOnWriteArrayList<MissedRecords>();
    run(member().skipMissed(reports::add).handler(handled::add), () -> lag() == 0);
    assertThat(reports).extracting(MissedRecords::count).containsExactly(5L);
    assertThat(handled).hasSize(95);
  }

  @Test
  void aFailureReportThatThrowsStopsIt() {
    cluster.fill(topic, 1);
    Handler handler =
        member()
            .handler(failingAt(Set.of("key-0")))
            .onFailure(
                failure -> {
                  throw new IllegalStateException("Enough.");
                })
            .start();
    assertThatThrownBy(handler::await).hasMessageContaining("Enough.");
    assertThat(lag()).isEqualTo(1);
  }

  @Test
  void whatMakesNoSenseIsRefused() {
    assertThatThrownBy(() -> cluster.consumer().topics(topic).handler(handled::add))
        .hasMessageContaining("needs a group");
    var builder = member().handler(handled::add);
    assertThatThrownBy(() -> builder.window(1_025)).hasMessageContaining("from 1 to 1024");
    assertThatThrownBy(() -> builder.deadLetters(topic, 1)).hasMessageContaining("another topic");
    assertThatThrownBy(() -> builder.deadLetters("missing", 1).start())
        .hasMessageContaining("no topic missing");
  }

  private RecordHandler<String, String> failingAt(Set<String> keys) {
    return message -> {
      if (keys.contains(message.key())) {
        throw new IllegalStateException("Stuck.");
      }
      handled.add(message);
    };
  }

  private void run(Handler.Builder<?, ?> builder, BooleanSupplier done) {
    Handler handler =
        builder.backoff(BRIEF, BRIEF.multipliedBy(10)).onFailure(failures::add).start();
    try (handler) {
      await(done);
    }
  }

  private static void await(BooleanSupplier done) {
    Awaitility.await()
        .atMost(Duration.ofSeconds(60))
        .pollInterval(Duration.ofMillis(10))
        .until(done::getAsBoolean);
  }

  private long lag() {
    return cluster.admin().describeGroup(topic).partitions().stream()
        .mapToLong(GroupDescription.Partition::lag)
        .sum();
  }

  private Consumer.Builder<String, String> member() {
    return cluster.consumer().group(topic).topics(topic);
  }
}
