package dev.gyre.system.clients;

import static dev.gyre.system.clients.LocalCluster.assertOnceAndInOrder;
import static dev.gyre.system.clients.LocalCluster.take;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatCode;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.gyre.broker.disk.LocalDisk;
import dev.gyre.client.TopicPartition;
import dev.gyre.consumer.GroupListener;
import dev.gyre.consumer.Handler;
import dev.gyre.protocol.Groups;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.stream.IntStream;
import org.awaitility.Awaitility;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Members that lose touch with their coordinator. */
class GroupFaultsTest {
  @TempDir Path root;

  private final List<String> heard = new CopyOnWriteArrayList<>();
  private final GroupListener recorder = new GroupRecorder(heard);

  @Test
  void aFrozenMemberHandsOutNoBufferedRecordAndItsCommitIsRefused() throws Exception {
    try (var proxy = new Proxy();
        var behind = new LocalCluster(root, Map.of())) {
      behind.startBehind(proxy, new LocalDisk());
      String name = behind.newTopic(1);
      behind.fill(name, 2_000);
      var members = behind.consumer().group("g").topics(name);
      try (var frozen =
          members.sessionTimeout(Duration.ofSeconds(1)).listener(recorder).connect()) {
        take(frozen, 1);
        proxy.freeze();
        try (var heir =
            members
                .sessionTimeout(Duration.ofSeconds(30))
                .listener(new GroupListener() {})
                .connect()) {
          assertOnceAndInOrder(take(heir, 2_000), 2_000);
          heir.commit();
          assertThat(frozen.poll(Duration.ofMillis(10))).isEmpty();
          CompletableFuture<Void> stale = frozen.commitAsync();
          proxy.thaw();
          assertThatThrownBy(stale::join).hasMessageContaining("no longer in group g");
          assertThat(heir.committed()).containsValue(2_000L);
          assertThat(frozen.poll(Duration.ZERO)).isEmpty();
          assertThat(heard).endsWith("lost 1");
        }
        assertThat(Polls.untilItOwns(1, frozen)).isEmpty();
      }
    }
  }

  @Test
  void aMemberKeepsItsPartitionsAndCommitsWhenItsCoordinatorStops() throws Exception {
    try (var three = LocalCluster.of(root, 3)) {
      String name = three.newTopic(2);
      three.fill(name, 3_000);
      try (var consumer = three.consumer().group("g").topics(name).listener(recorder).connect()) {
        var read = new ArrayList<>(take(consumer, 1));
        consumer.commit();
        Map<TopicPartition, Long> before = consumer.committed();
        three
            .broker(
                three
                    .admin()
                    .describeTopic(Groups.TOPIC)
                    .partitions()
                    .get(Groups.partitionOf("g"))
                    .leader())
            .close();
        assertThat(consumer.committed()).isEqualTo(before);
        read.addAll(take(consumer, 3_000 - read.size()));
        consumer.commit();
        assertThat(consumer.committed()).isEqualTo(consumer.endOffsets());
        assertOnceAndInOrder(read, 3_000);
        assertThat(heard).containsExactly("gained 2");
      }
    }
  }

  @Test
  @Tag("long")
  void aMemberLeavesASilentCoordinatorForItsSuccessorWithinTheSession() throws Exception {
    try (var proxy = new Proxy();
        var three = new LocalCluster(root, Map.of())) {
      three.startBehind(proxy, new LocalDisk());
      three.start(2);
      three.start(3);
      String name = three.newTopic(2);
      three.consumer().group("first").topics(name).connect().close();
      var partitions = three.admin().describeTopic(Groups.TOPIC).partitions();
      String group =
          IntStream.range(0, 100)
              .mapToObj(i -> "g" + i)
              .filter(some -> partitions.get(Groups.partitionOf(some)).leader() == 1)
              .findFirst()
              .orElseThrow();
      // A member that waited for its connection to time out would be evicted.
      try (var consumer = three.consumer().group(group).topics(name).listener(recorder).connect()) {
        Polls.untilItOwns(2, consumer);
        proxy.freeze();
        CompletableFuture<Void> commit = consumer.commitAsync();
        three.broker(1).close();
        commit.join();
        assertThat(heard).containsExactly("gained 2");
      }
    }
  }

  @Test
  @Tag("long")
  void aHandlerWithNothingToCommitClosesWithoutItsCoordinator() throws Exception {
    try (var one = LocalCluster.of(root, 1)) {
      Handler handler =
          one.consumer()
              .group("g")
              .topics(one.newTopic(1))
              .timeout(Duration.ofSeconds(10))
              .listener(recorder)
              .handler(message -> {})
              .start();
      Awaitility.await().until(() -> heard.contains("gained 1"));
      one.broker(1).close();
      assertThatCode(handler::close).doesNotThrowAnyException();
    }
  }

  @Test
  @Tag("long")
  void withoutACoordinatorEveryCallGivesUpAndSaysWhy() throws Exception {
    try (var one = LocalCluster.of(root, 1)) {
      var members = one.consumer().group("g").topics(one.newTopic(1));
      try (var consumer =
          members.sessionTimeout(Duration.ofSeconds(1)).timeout(Duration.ofSeconds(2)).connect()) {
        Polls.untilItOwns(1, consumer);
        consumer.pause(consumer.assignment());
        one.broker(1).close();
        CompletableFuture<Void> commit = consumer.commitAsync();
        assertThatThrownBy(consumer::commit)
            .hasMessageContainingAll("coordinator of group g", "may yet be stored");
        assertThatThrownBy(commit::join).hasMessageContaining("may yet be stored");
        assertThatThrownBy(() -> consumer.poll(Duration.ofMinutes(1)))
            .hasMessageContaining("Nothing is read until it does");
      }
    }
  }
}
