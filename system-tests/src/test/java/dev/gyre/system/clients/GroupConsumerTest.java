package dev.gyre.system.clients;

import static dev.gyre.system.clients.LocalCluster.assertOnceAndInOrder;
import static dev.gyre.system.clients.LocalCluster.take;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import dev.gyre.client.GroupDescription;
import dev.gyre.client.Serdes;
import dev.gyre.client.TopicPartition;
import dev.gyre.consumer.Consumer;
import dev.gyre.consumer.GroupListener;
import dev.gyre.consumer.Message;
import dev.gyre.consumer.MissedRecords;
import dev.gyre.consumer.Position;
import dev.gyre.consumer.RecordsMissedException;
import dev.gyre.consumer.UnreadableRecordException;
import dev.gyre.producer.Outgoing;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicReference;
import java.util.regex.Pattern;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Members of groups, on one broker. Each test's group is named after its topic. */
class GroupConsumerTest {
  @TempDir static Path root;
  static LocalCluster cluster;

  private final String topic = cluster.newTopic(2);
  private final TopicPartition first = new TopicPartition(topic, 0);
  private final TopicPartition second = new TopicPartition(topic, 1);
  private final List<String> heard = new CopyOnWriteArrayList<>();

  @BeforeAll
  static void start() throws Exception {
    cluster = LocalCluster.of(root, 1);
  }

  @AfterAll
  static void stop() throws Exception {
    cluster.close();
  }

  @Test
  void aGroupResumesAtItsCommitsAndClosingAddsNone() {
    send(first, 10);
    try (var consumer = member().listener(new GroupRecorder(heard)).connect()) {
      take(consumer, 10);
      consumer.commit(Map.of(first, 4L));
      assertThat(consumer.committed()).isEqualTo(Map.of(first, 4L, second, 0L));
    }
    assertThat(heard).containsExactly("gained 2");
    CompletableFuture<String> callbackThread;
    try (var consumer = member().connect()) {
      assertThat(take(consumer, 6).get(0).offset()).isEqualTo(4);
      LongStream.range(0, 1_000).forEach(i -> consumer.commitAsync(Map.of(first, i % 7)));
      callbackThread = consumer.commitAsync().thenApply(done -> Thread.currentThread().getName());
    }
    assertThat(callbackThread.join()).doesNotStartWith("gyre-consumer");
    assertThat(cluster.admin().describeGroup(topic).partitions())
        .extracting(GroupDescription.Partition::offset)
        .containsExactly(10L, 0L);
  }

  @Test
  void membersThatJoinAndLeaveWhileRecordsFlowHandleNoneTwice() {
    int count = 30_000;
    var handled = new ArrayList<Message<String, String>>();
    try (var producer = cluster.producer().connect();
        var steady = new Worker(handled)) {
      for (int round = 0; round < 6; round++) {
        try (var passing = new Worker(handled)) {
          for (int i = round * count / 6; i < (round + 1) * count / 6; i++) {
            producer.send(topic, "key-" + i % 97, "" + i);
            if (i % 500 == 0) {
              steady.step();
              passing.step();
            }
          }
          while (passing.consumer.assignment().isEmpty()) {
            steady.step();
            passing.step();
          }
        }
      }
      producer.flush();
      while (handled.size() < count) {
        steady.step();
      }
    }
    assertOnceAndInOrder(handled, count);
  }

  @Test
  void onlyThePartitionThatChangesHandsIsRevoked() {
    try (var old = member().listener(new GroupRecorder(heard)).connect()) {
      Polls.untilItOwns(2, old);
      try (var joiner = member().connect()) {
        Polls.until(() -> joiner.assignment().size() == 1, List.of(old, joiner));
        assertThatThrownBy(() -> old.commit(Map.of(joiner.assignment().get(0), 0L)))
            .hasMessageContaining("does not own");
      }
      Polls.untilItOwns(2, old);
    }
    assertThat(heard).containsExactly("gained 2", "revoked 1", "gained 1");
  }

  @Test
  @Tag("long")
  void aMemberThatBeatsButNeverGivesAPartitionUpIsEvicted() {
    var letGo = new CompletableFuture<Void>();
    var stubborn =
        new GroupRecorder(heard) {
          @Override
          public void onRevoked(List<TopicPartition> partitions) {
            letGo.join();
          }
        };
    var polls =
        CompletableFuture.runAsync(
            () -> {
              try (var holder =
                  member().pollTimeout(Duration.ofMillis(500)).listener(stubborn).connect()) {
                Polls.until(letGo::isDone, List.of(holder));
              }
            },
            task -> new Thread(task).start());
    await().until(() -> heard.contains("gained 2"));
    try (var other = member().connect()) {
      Polls.untilItOwns(2, other);
    } finally {
      letGo.complete(null);
    }
    polls.join();
  }

  @Test
  void aMemberThatStaysInOnGainedIsEvicted() {
    var stuck =
        new GroupListener() {
          @Override
          public void onGained(List<TopicPartition> partitions) {
            await().until(() -> cluster.admin().describeGroup(topic).members().isEmpty());
            heard.add("evicted");
          }
        };
    try (var consumer = member().pollTimeout(Duration.ofMillis(200)).listener(stuck).connect()) {
      Polls.until(() -> !heard.isEmpty(), List.of(consumer));
    }
  }

  @Test
  void aMemberThatStopsPollingLeavesAndItsNextPollJoinsAgain() {
    send(first, 3);
    try (var idle =
        member().pollTimeout(Duration.ofMillis(300)).listener(new GroupRecorder(heard)).connect()) {
      take(idle, 3);
      await().until(() -> cluster.admin().describeGroup(topic).members().isEmpty());
      assertThatThrownBy(idle::commit)
          .hasMessageContaining("did not poll, or stayed in a callback, for 300ms");
      assertThat(take(idle, 3).get(0).offset()).isZero();
      assertThat(heard).startsWith("gained 2", "lost 2", "gained 2");
    }
  }

  @Test
  void nothingIsReadUntilOnGainedHasSucceeded() {
    send(first, 3);
    var self = new AtomicReference<Consumer<String, String>>();
    var listener =
        new GroupListener() {
          @Override
          public void onGained(List<TopicPartition> partitions) {
            heard.add("gained");
            if (heard.size() == 1) {
              self.get().poll(Duration.ZERO);
            }
            self.get().seek(first, Position.offset(2));
          }
        };
    try (var consumer = member().listener(listener).connect()) {
      self.set(consumer);
      assertThat(Polls.untilThrown(IllegalStateException.class, consumer))
          .hasMessageContaining("cannot poll");
      assertThat(take(consumer, 1)).extracting(Message::offset).containsExactly(2L);
    }
  }

  @Test
  @Tag("long")
  void aGroupStartedAtLatestReadsANewPartitionFromItsStart() {
    send(first, 5);
    var members =
        cluster
            .consumer()
            .group(topic)
            .topicsMatching(Pattern.compile(topic + "(-new.)?"))
            .from(Position.latest());
    try (var consumer = members.connect()) {
      send(first, 1);
      assertThat(take(consumer, 1)).extracting(Message::offset).containsExactly(5L);
      consumer.commit();
      cluster.admin().createTopic(topic + "-new1", 1, 1, Map.of());
      cluster.admin().createTopic(topic + "-new1-not", 1, 1, Map.of());
      cluster.fill(topic + "-new1", 20);
      assertOnceAndInOrder(take(consumer, 20), 20);
      assertThat(consumer.assignment()).hasSize(3);
      consumer.commit();
    }
    // So too if it appears while the group has no member.
    cluster.admin().createTopic(topic + "-new2", 1, 1, Map.of());
    cluster.fill(topic + "-new2", 30);
    try (var consumer = members.connect()) {
      assertOnceAndInOrder(take(consumer, 30), 30);
    }
  }

  @Test
  void aRecreatedTopicInheritsNoOffsets() {
    cluster.fill(topic, 50);
    try (var consumer = member().connect()) {
      take(consumer, 50);
      consumer.commit();
      cluster.admin().deleteTopic(topic);
      cluster.admin().createTopic(topic, 3, 1, Map.of());
      cluster.fill(topic, 80);
      assertOnceAndInOrder(take(consumer, 80), 80);
      consumer.commit();
    }
  }

  @Test
  void missedRecordsAreCountedAndHoldOnlyTheirPartitionUntilASeek() {
    member().connect().close();
    send(first, 10);
    cluster.admin().deleteRecords(Map.of(first, 7L));
    var missed = new MissedRecords(first, 0, 7, 7);
    try (var consumer = member().connect()) {
      assertThat(Polls.untilThrown(RecordsMissedException.class, consumer).missed())
          .isEqualTo(missed);
      assertThat(Polls.untilThrown(RecordsMissedException.class, consumer))
          .hasMessageContaining("Missed 7 records");
      send(second, 1);
      await()
          .pollInSameThread()
          .pollInterval(Duration.ofMillis(1))
          .ignoreException(RecordsMissedException.class)
          .until(() -> !consumer.poll(Duration.ofSeconds(1)).isEmpty());
      consumer.seek(first, Position.earliest());
      assertThat(take(consumer, 3)).extracting(Message::offset).containsExactly(7L, 8L, 9L);
    }
    var reports = new ArrayList<MissedRecords>();
    try (var consumer = member().skipMissed(reports::add).connect()) {
      assertThat(take(consumer, 4)).hasSize(4);
      assertThat(reports).containsExactly(missed);
    }
  }

  @Test
  void earliestFollowsTheStartUntilSomethingHasBeenRead() {
    send(first, 10);
    try (var consumer = member().connect()) {
      cluster.admin().deleteRecords(Map.of(first, 7L));
      assertThat(take(consumer, 3).get(0).offset()).isEqualTo(7);
    }
    try (var alone = cluster.consumer().partitions(topic, 0).connect()) {
      take(alone, 3);
      alone.pause(List.of(first));
      send(first, 5);
      cluster.admin().deleteRecords(Map.of(first, 12L));
      alone.resume(List.of(first));
      assertThat(Polls.untilThrown(RecordsMissedException.class, alone).missed())
          .isEqualTo(new MissedRecords(first, 10, 12, 2));
    }
  }

  @Test
  void whatIsRemovedWhileAnotherMemberHasAPartitionIsMissedByTheOneThatPlacedIt() {
    try (var founder = member().connect()) {
      TopicPartition away;
      try (var other = member().connect()) {
        Polls.until(
            () -> founder.assignment().size() == 1 && other.assignment().size() == 1,
            List.of(founder, other));
        away = other.assignment().get(0);
        send(away, 10);
        cluster.admin().deleteRecords(Map.of(away, 7L));
      }
      assertThat(Polls.untilThrown(RecordsMissedException.class, founder).missed())
          .isEqualTo(new MissedRecords(away, 0, 7, 7));
    }
  }

  @Test
  void anUnreadableRecordIsNotCommittedUntilItIsSkipped() {
    try (var producer = cluster.producer().connect()) {
      Stream.of("1", "two", "3")
          .forEach(value -> producer.send(Outgoing.of(topic, "k", value).withPartition(0)));
    }
    try (var consumer =
        Consumer.builder(cluster.servers(), Serdes.string(), HandlerTest.NUMBERS)
            .group(topic)
            .topics(topic)
            .connect()) {
      var unreadable = Polls.untilThrown(UnreadableRecordException.class, consumer);
      assertThat(unreadable.raw().value()).asString(UTF_8).isEqualTo("two");
      consumer.commit();
      assertThat(consumer.committed()).containsEntry(first, 1L);
      consumer.skip(unreadable);
      assertThat(take(consumer, 1)).extracting(Message::value).containsExactly(3);
      assertThatThrownBy(() -> consumer.skip(unreadable)).hasMessageContaining("the position is 3");
    }
  }

  @Test
  @Tag("long")
  void aCompactedTopicRefusesOnlyTheRecordWithoutAKeyAndIsReadToItsEnd() {
    String compacted = cluster.newTopic(1, Map.of("compact", "true", "compact-within", "1s"));
    var only = new TopicPartition(compacted, 0);
    try (var producer = cluster.producer().connect()) {
      for (int i = 0; i < 1_000; i++) {
        producer.send(compacted, "key-" + i % 10, "" + i);
        if (i == 500) {
          assertThatThrownBy(producer.send(compacted, null, "keyless")::join)
              .hasMessageContaining("no key");
        }
      }
      assertThatThrownBy(producer::flush).hasMessageContaining("no key");
    }
    await()
        .atMost(Duration.ofSeconds(60))
        .untilAsserted(
            () -> {
              try (var consumer = cluster.consumer().group(topic).topics(compacted).connect()) {
                assertThat(
                        Polls.until(
                            () ->
                                !consumer.assignment().isEmpty()
                                    && consumer.position(only) == 1_000,
                            List.of(consumer)))
                    .extracting(Message::offset)
                    .isEqualTo(LongStream.range(990, 1_000).boxed().toList());
              }
            });
  }

  @Test
  void whatMakesNoSenseIsRefused() {
    assertThatThrownBy(() -> member().topics("missing").connect())
        .hasMessageContaining("no topic missing");
    assertThatThrownBy(() -> member().partitions(topic, 0).connect())
        .hasMessageContaining("assigns its partitions");
    assertThatThrownBy(() -> cluster.consumer().topicsMatching(Pattern.compile(".*")).connect())
        .hasMessageContaining("needs a group");
    assertThatThrownBy(() -> member().topicsMatching(Pattern.compile("x".repeat(5_000))).connect())
        .hasMessageContaining("4096 characters");
    assertThatThrownBy(() -> member().sessionTimeout(Duration.ofMillis(1)))
        .hasMessageContaining("from 1s");
    assertThatThrownBy(() -> member().group(" ")).isInstanceOf(IllegalArgumentException.class);
    try (var alone = cluster.consumer().topics(topic).connect()) {
      assertThatThrownBy(alone::commit).hasMessageContaining("group(...)");
    }
  }

  /** Commits only when a partition is revoked, and before it leaves, without waiting. */
  private final class Worker implements GroupListener, AutoCloseable {
    final Consumer<String, String> consumer = member().listener(this).connect();
    final List<Message<String, String>> handled;

    Worker(List<Message<String, String>> handled) {
      this.handled = handled;
    }

    void step() {
      handled.addAll(consumer.poll(Duration.ofMillis(1)));
    }

    @Override
    public void onRevoked(List<TopicPartition> partitions) {
      consumer.commitAsync();
    }

    @Override
    public void close() {
      consumer.commitAsync();
      consumer.close();
    }
  }

  private Consumer.Builder<String, String> member() {
    return cluster.consumer().group(topic).topics(topic);
  }

  private void send(TopicPartition partition, int count) {
    try (var producer = cluster.producer().connect()) {
      for (int i = 0; i < count; i++) {
        producer.send(Outgoing.of(topic, "k", "" + i).withPartition(partition.partition()));
      }
    }
  }
}
