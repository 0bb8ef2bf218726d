package dev.gyre.system.clients;

import static dev.gyre.client.GroupDescription.Stage.FINISHED;
import static dev.gyre.client.GroupDescription.Stage.READABLE;
import static dev.gyre.client.GroupDescription.Stage.WAITING;
import static dev.gyre.system.clients.Generations.BATCH;
import static dev.gyre.system.clients.LocalCluster.take;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.gyre.client.Credentials;
import dev.gyre.client.GroupDescription.Partition;
import dev.gyre.client.Serde;
import dev.gyre.client.Serdes;
import dev.gyre.client.TopicPartition;
import dev.gyre.consumer.Consumer;
import dev.gyre.consumer.Cut;
import dev.gyre.consumer.GroupListener;
import dev.gyre.consumer.Message;
import dev.gyre.consumer.MissedRecords;
import dev.gyre.consumer.Position;
import dev.gyre.consumer.UnreadableRecordException;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicReference;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Groups on topics that are split and merged. Each test's group has its topic's name. */
class LineageGroupTest {
  @TempDir static Path root;
  static LocalCluster cluster;

  private final Generations data = new Generations(cluster);
  private final List<Message<String, String>> read = new CopyOnWriteArrayList<>();

  @BeforeAll
  static void start() throws Exception {
    cluster = LocalCluster.of(root, 1);
  }

  @AfterAll
  static void stop() throws Exception {
    cluster.close();
  }

  @Test
  void membersThatStartedAtLatestMissNothingInChildrenEvenOfEmptyParents() {
    data.write();
    try (var one = member().from(Position.latest()).connect();
        var other = member().from(Position.latest()).connect()) {
      data.split(0).split(1).write().merge(4, 2).write();
      readCommittingRecordsOnly(2 * BATCH, List.of(one, other));
      data.assertAllFrom(BATCH, read);
    }
  }

  @Test
  void aGroupStartsAtATimeWithoutAHole() {
    data.write(Instant.ofEpochSecond(1000)).split(0).write();
    try (var one = member().from(Position.time(Instant.ofEpochSecond(1050))).connect()) {
      readCommittingRecordsOnly(data.written() - 50, List.of(one));
      data.assertAllFrom(50, read);
    }
  }

  @Test
  void childrenWaitForTheCommitAndCountAsLag() {
    var ended = new ArrayList<TopicPartition>();
    var listener =
        new GroupListener() {
          @Override
          public void onEnded(List<TopicPartition> partitions) {
            ended.addAll(partitions);
          }
        };
    try (var one = member().listener(listener).connect()) {
      data.write().split(0).write();
      read.addAll(Polls.until(() -> !ended.isEmpty(), List.of(one)));
      read.addAll(one.poll(Duration.ofMillis(100)));
      assertThat(ended).containsExactly(data.partition(0));
      assertThat(read).hasSize(BATCH);
      assertThat(places()).extracting(Partition::stage).containsExactly(READABLE, WAITING, WAITING);
      assertThat(lag()).isEqualTo(2 * BATCH);

      one.commit();
      read.addAll(take(one, BATCH));
      data.assertAllFrom(0, read);
      assertThat(one.assignment()).containsExactly(data.partition(1), data.partition(2));
      assertThat(places())
          .extracting(Partition::stage)
          .containsExactly(FINISHED, READABLE, READABLE);
      assertThat(lag()).isEqualTo(BATCH);
    }
  }

  @Test
  void aMemberThatPausesWhatItGainsGetsNothingFromChildren() {
    var self = new AtomicReference<Consumer<String, String>>();
    var listener =
        new GroupListener() {
          @Override
          public void onGained(List<TopicPartition> partitions) {
            if (!read.isEmpty()) {
              self.get().pause(partitions);
            }
          }
        };
    data.write().split(0).write();
    try (var one = member().listener(listener).connect()) {
      self.set(one);
      read.addAll(take(one, BATCH));
      one.pause(one.assignment());
      one.commit();
      assertThat(Polls.untilItOwns(2, one)).isEmpty();
      assertThat(one.poll(Duration.ofMillis(100))).isEmpty();

      one.resume(one.assignment());
      read.addAll(take(one, BATCH));
      data.assertAllFrom(0, read);
    }
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void aNewGroupMissesWhatAWaitingChildHadLostUnlessASeekCreatedIt(boolean sought) {
    data.write().split(0).write();
    cluster.admin().deleteRecords(Map.of(data.partition(1), 2L));
    if (sought) {
      seek(List.of(), Position.earliest(), List.of());
    }
    var missed = new ArrayList<MissedRecords>();
    try (var one = member().skipMissed(missed::add).connect()) {
      readCommittingRecordsOnly(data.written() - 2, List.of(one));
      assertThat(missed)
          .isEqualTo(sought ? List.of() : List.of(new MissedRecords(data.partition(1), 0, 2, 2)));
    }
  }

  @Test
  void aParentThatHasBeenEmptiedIsReportedAndPassed() {
    cluster.admin().seekGroup(data.topic, Map.of(data.partition(0), 0L));
    data.write().split(0).write();
    cluster.admin().deleteRecords(Map.of(data.partition(0), (long) BATCH));
    var missed = new ArrayList<MissedRecords>();
    try (var one = member().skipMissed(missed::add).connect()) {
      data.assertAllFrom(BATCH, take(one, BATCH));
      assertThat(missed).containsExactly(new MissedRecords(data.partition(0), 0, BATCH, BATCH));
    }
  }

  @Test
  void aParentsLastRecordCanBeSteppedOverBeforeOrAfterTheCommit() {
    data.write().split(0).write();
    for (boolean commitsFirst : List.of(true, false)) {
      try (var one =
          Consumer.builder(cluster.servers(), Serdes.string(), refusing("" + (BATCH - 1)))
              .group(data.topic + commitsFirst)
              .topics(data.topic)
              .connect()) {
        take(one, BATCH - 1);
        if (commitsFirst) {
          one.commit();
        }
        one.skip(Polls.untilThrown(UnreadableRecordException.class, one));
        if (!commitsFirst) {
          assertThat(one.poll(Duration.ofMillis(100))).isEmpty();
          one.commit(Map.of(data.partition(0), BATCH - 1L));
        }
        data.assertAllFrom(BATCH, take(one, BATCH));
      }
    }
  }

  @Test
  void aHandlerFinishesAParentWhoseTailItsPredecessorHadFinished() {
    data.grow();
    // The last record of its key in the root, so that nothing waits for it there.
    String stuck = "40";
    try (var handler =
        member()
            .handler(
                message -> {
                  if (stuck.equals(message.value())) {
                    throw new IllegalStateException("Not yet.");
                  }
                  read.add(message);
                })
            .onFailure(failure -> {})
            .concurrency(4)
            .start()) {
      soon(() -> places().get(0).lag() == 1);
    }
    assertThat(read).hasSize(BATCH - 1);

    try (var handler = member().handler(read::add).concurrency(4).start()) {
      soon(() -> lag() == 0);
    }
    data.assertAllFrom(0, read);
  }

  @Test
  void seekingBackIntoAParentResetsItsDescendants() {
    data.grow();
    seek(List.of(), Position.latest(), List.of());
    assertThat(lag()).isZero();
    seek(List.of(0), Position.offset(20), places());
    assertThat(lag()).isEqualTo(data.written() - 20);
    try (var one = member().connect()) {
      readCommittingRecordsOnly(data.written() - 20, List.of(one));
      data.assertAllFrom(20, read);
    }
  }

  private Consumer.Builder<String, String> member() {
    return cluster.consumer().group(data.topic).topics(data.topic);
  }

  private void seek(List<Integer> partitions, Position position, List<Partition> places) {
    cluster
        .admin()
        .seekGroup(
            data.topic,
            Cut.find(
                cluster.servers(), Credentials.none(), data.topic, partitions, position, places));
  }

  private List<Partition> places() {
    return cluster.admin().describeGroup(data.topic).partitions();
  }

  private long lag() {
    return places().stream().mapToLong(Partition::lag).sum();
  }

  private void readCommittingRecordsOnly(int count, List<Consumer<String, String>> members) {
    soon(
        () -> {
          for (var member : members) {
            if (read.addAll(member.poll(Duration.ofMillis(5)))) {
              member.commit();
            }
          }
          return read.size() >= count;
        });
  }

  private static void soon(Callable<Boolean> condition) {
    await().pollInterval(Duration.ofMillis(5)).atMost(Duration.ofMinutes(1)).until(condition);
  }

  private static Serde<String> refusing(String value) {
    return new Serde<>() {
      @Override
      public byte[] serialize(String text) {
        return Serdes.string().serialize(text);
      }

      @Override
      public String deserialize(byte[] bytes) {
        String text = Serdes.string().deserialize(bytes);
        if (text.equals(value)) {
          throw new IllegalArgumentException("Unreadable.");
        }
        return text;
      }
    };
  }
}
