package dev.gyre.system.clients;

import static dev.gyre.system.clients.Generations.BATCH;
import static dev.gyre.system.clients.LocalCluster.take;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.gyre.consumer.Consumer;
import dev.gyre.consumer.Message;
import dev.gyre.consumer.MissedRecords;
import dev.gyre.consumer.Position;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** A consumer without a group, on topics that are split and merged. */
class LineageConsumerTest {
  private static final Duration A_MOMENT = Duration.ofMillis(100);

  @TempDir static Path root;
  static LocalCluster cluster;

  /** No test changes it. */
  static Generations grown;

  @BeforeAll
  static void start() throws Exception {
    cluster = LocalCluster.of(root, 1);
    grown = new Generations(cluster).grow();
  }

  @AfterAll
  static void stop() throws Exception {
    cluster.close();
  }

  @Test
  void itFollowsSplitsAndMergesAsTheyHappen() {
    var live = new Generations(cluster);
    try (var consumer = cluster.consumer().topics(live.topic).from(Position.latest()).connect()) {
      live.grow().split(3).split(6).write();
      live.assertAllFrom(0, take(consumer, live.written()));
      assertThat(consumer.assignment()).hasSize(10);
      assertThat(consumer.endOffsets())
          .allSatisfy((partition, end) -> assertThat(consumer.position(partition)).isEqualTo(end));
    }
  }

  @Test
  void aPausedParentHoldsBackItsDescendantsAndNoOthers() {
    try (var consumer = from(Position.earliest())) {
      consumer.pause(List.of(grown.partition(2)));
      Map<?, Long> ends = cluster.admin().endOffsets(grown.topic, List.of(0, 1, 3, 4));
      var read = take(consumer, ends.values().stream().mapToInt(Long::intValue).sum());
      read.addAll(consumer.poll(A_MOMENT));
      assertThat(read).extracting(Message::partition).containsOnly(0, 1, 3, 4);

      consumer.resume(List.of(grown.partition(2)));
      read.addAll(take(consumer, grown.written() - read.size()));
      grown.assertAllFrom(0, read);
    }
  }

  @Test
  void aParentThatIsSealedWhilePausedHoldsItsChildrenBackToo() {
    var live = new Generations(cluster);
    try (var consumer = cluster.consumer().topics(live.topic).connect()) {
      var all = consumer.assignment();
      consumer.pause(all);
      live.split(0).write();
      assertThat(Polls.untilItOwns(3, consumer)).isEmpty();
      assertThat(consumer.poll(A_MOMENT)).isEmpty();
      consumer.resume(all);
      live.assertAllFrom(0, take(consumer, BATCH));
    }
  }

  @Test
  void aParentThatIsPausedAtItsSealHoldsBackChildrenThatAreNotTakenUpYet() {
    var live = new Generations(cluster).write();
    try (var consumer = cluster.consumer().topics(live.topic).connect()) {
      var read = take(consumer, BATCH);
      live.split(0).write();
      await().until(() -> !consumer.successors(live.partition(0)).isEmpty());
      var all = consumer.assignment();
      assertThat(all).containsExactly(live.partition(0));

      consumer.pause(all);
      assertThat(Polls.untilItOwns(3, consumer)).isEmpty();
      assertThat(consumer.poll(A_MOMENT)).isEmpty();
      consumer.resume(all);
      read.addAll(take(consumer, BATCH));
      live.assertAllFrom(0, read);
    }
  }

  @Test
  void aChosenPartitionNamesItsSuccessorsOnceItIsRead() {
    try (var consumer = cluster.consumer().partitions(grown.topic, 0).connect()) {
      assertThat(consumer.successors(grown.partition(0))).isEmpty();
      take(consumer, BATCH);
      assertThat(consumer.successors(grown.partition(0))).containsExactly(1, 2);
    }
  }

  @Test
  void goingBackIntoAnAncestorReplaysItsDescendantsAfterIt() {
    try (var consumer = from(Position.latest())) {
      assertThat(consumer.poll(A_MOMENT)).isEmpty();
      consumer.seek(grown.partition(0), Position.offset(10));
      assertThat(consumer.position(grown.partition(5))).isZero();
      grown.assertAllFrom(10, take(consumer, grown.written() - 10));
    }
  }

  @Test
  void storedPositionsCanBeRestoredInAnyOrder() {
    try (var first = from(Position.time(Instant.ofEpochSecond(200)));
        var second = from(Position.earliest())) {
      first.assignment().stream()
          .sorted(Comparator.reverseOrder())
          .forEach(each -> second.seek(each, Position.offset(first.position(each))));
      grown.assertAllFrom(200, take(second, grown.written() - 200));
    }
  }

  @Test
  void aTimeOrAnOffsetInAnAncestorIsFollowedByAllOfItsDescendants() {
    try (var byTime = from(Position.time(Instant.ofEpochSecond(70)));
        var byOffset = from(Position.offset(50))) {
      grown.assertAllFrom(70, take(byTime, grown.written() - 70));
      grown.assertAllFrom(50, take(byOffset, grown.written() - 50));
    }
  }

  @Test
  void aClockThatWentBackLeavesNoHole() {
    var skewed = new Generations(cluster).write(Instant.ofEpochSecond(1000)).split(0).write();
    Position time = Position.time(Instant.ofEpochSecond(1050));
    try (var consumer = cluster.consumer().topics(skewed.topic).from(time).connect()) {
      skewed.assertAllFrom(50, take(consumer, skewed.written() - 50));
    }
  }

  @Test
  void chosenPartitionsAreInOrderAmongThemselves() {
    try (var consumer = cluster.consumer().partitions(grown.topic, 1, 5).connect()) {
      consumer.pause(List.of(grown.partition(1)));
      assertThat(consumer.poll(A_MOMENT)).isEmpty();
      consumer.resume(List.of(grown.partition(1)));
      long count = consumer.endOffsets().values().stream().mapToLong(end -> end).sum();
      var read = take(consumer, (int) count);
      read.addAll(consumer.poll(A_MOMENT));
      assertThat(read).extracting(Message::partition).containsOnly(1, 5).isSorted();
    }
  }

  @Test
  void whatIsRemovedFromAChildThatWaitsIsReported() {
    var trimmed = new Generations(cluster).write().split(0).write();
    var missed = new ArrayList<MissedRecords>();
    try (var consumer =
        cluster.consumer().topics(trimmed.topic).skipMissed(missed::add).connect()) {
      cluster.admin().deleteRecords(Map.of(trimmed.partition(1), 2L));
      Generations.assertKeysInOrder(take(consumer, trimmed.written() - 2));
      assertThat(missed).containsExactly(new MissedRecords(trimmed.partition(1), 0, 2, 2));
    }
  }

  private static Consumer<String, String> from(Position position) {
    return cluster.consumer().topics(grown.topic).from(position).connect();
  }
}
