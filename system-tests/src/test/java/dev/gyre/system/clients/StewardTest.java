package dev.gyre.system.clients;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.gyre.client.Admin;
import dev.gyre.client.TopicDescription.Partition;
import dev.gyre.client.TopicTraffic;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.stream.Stream;
import org.awaitility.core.ConditionFactory;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** What three real brokers do with an elastic topic by themselves. */
class StewardTest {
  private static final String PADDING = " ".repeat(1000);
  private static final List<Integer> BROKERS = List.of(1, 2, 3);

  @TempDir Path root;
  private LocalCluster cluster;
  private Admin admin;
  private String topic;
  private int sent;

  @BeforeEach
  void start() throws Exception {
    cluster = new LocalCluster(root, Map.of("checkpoint-interval", "200ms"));
    BROKERS.forEach(cluster::start);
    admin = cluster.admin();
  }

  @AfterEach
  void stop() throws Exception {
    cluster.close();
  }

  @Tag("long")
  @Test
  void loadSplitsUpToTheMaximumAndSilenceMergesUnderAnotherController() {
    topic =
        cluster.newTopic(
            1,
            Map.of(
                "elastic",
                "true",
                "split-above",
                "4KB",
                "sustained-for",
                "1s",
                "cool-down",
                "1s",
                "min-partitions",
                "2",
                "max-partitions",
                "5"));
    sendUntil(() -> openPartitions() == 5);
    long endNanos = System.nanoTime() + Duration.ofSeconds(4).toNanos();
    sendUntil(() -> System.nanoTime() - endNanos > 0);
    assertThat(partitions()).hasSize(9);

    cluster.broker(admin.health().controller()).close();
    eventually().until(() -> openPartitions() == 2);
    await().during(Duration.ofSeconds(3)).until(() -> partitions().size() == 12);
    LocalCluster.assertOnceAndInOrder(cluster.readAll(topic), sent);
  }

  @Test
  void aParentIsEmptiedOnceItsDescendantsHoldTheRetentionSize() throws IOException {
    topic =
        cluster.newTopic(
            1, Map.of("elastic", "true", "retention-size", "256KB", "sustained-for", "1s"));
    send(100);
    admin.splitPartition(topic, 0);
    send(150);
    admin.mergePartitions(topic, 1, 2);
    assertThat(directoriesOf(0)).hasSize(3);
    send(150);

    eventually().until(() -> directoriesOf(0).isEmpty());
    assertThat(partitions()).extracting(Partition::startOffset).containsExactly(100L, 0L, 0L, 0L);
  }

  @Tag("long")
  @Test
  void lineageAndEndsOutliveRetentionAndARestart() throws IOException {
    topic = cluster.newTopic(1, Map.of("elastic", "true", "sustained-for", "1s"));
    send(100);
    admin.splitPartition(topic, 0);
    admin.alterTopic(topic, Map.of("retention", "1s"));
    eventually().until(() -> directoriesOf(0).isEmpty());

    admin.alterTopic(topic, Map.of("retention", "forever", "retention-size", "256KB"));
    send(100);
    admin.mergePartitions(topic, 1, 2);
    // In small batches, or a short first segment could be more than the retention size needs.
    for (int i = 0; i < 14; i++) {
      send(20);
    }
    eventually().until(() -> directoriesOf(1).isEmpty() && directoriesOf(2).isEmpty());

    List<Object> before = history();
    BROKERS.forEach(id -> cluster.broker(id).close());
    cluster.restartZooKeeper(directory -> {});
    BROKERS.forEach(cluster::start);
    eventually().untilAsserted(() -> assertThat(history()).isEqualTo(before));
    assertThat(partitions().subList(0, 3))
        .allMatch(parent -> parent.sealed() && parent.startOffset() == parent.endOffset());
    assertThat(partitions().stream().mapToLong(Partition::endOffset).sum()).isEqualTo(sent);
    assertThat(directoriesOf(0)).isEmpty();
    try (var consumer = cluster.consumer().topics(topic).group("late").connect()) {
      assertThat(LocalCluster.take(consumer, 280)).allMatch(message -> message.partition() == 3);
    }
  }

  @Tag("long")
  @Test
  void trafficIsMeasuredWhileABrokerIsDown() {
    topic = cluster.newUnreplicatedTopic(3);
    send(100);
    int lost = partitions().get(1).leader();
    cluster.broker(lost).close();
    List<TopicTraffic.Partition> measured = admin.measureTraffic(topic).partitions();
    assertThat(measured.get(1).problem()).isNotEmpty();
    assertThat(measured.get(1).bytesPerSecond()).isEqualTo(-1);
    assertThat(measured)
        .filteredOn(partition -> partition.id() != 1)
        .hasSize(2)
        .allMatch(partition -> partition.problem() == null);
  }

  private void send(int count) {
    try (var producer = cluster.producer().connect()) {
      for (int i = 0; i < count; i++) {
        producer.send(topic, "key-" + sent % 97, sent++ + PADDING);
      }
    }
  }

  private void sendUntil(Callable<Boolean> done) {
    try (var producer = cluster.producer().connect()) {
      eventually()
          .until(
              () -> {
                for (int i = 0; i < 97; i++) {
                  producer.send(topic, "key-" + i, sent++ + PADDING);
                }
                producer.flush();
                return done.call();
              });
    }
  }

  private List<Partition> partitions() {
    return admin.describeTopic(topic).partitions();
  }

  private long openPartitions() {
    return partitions().stream().filter(partition -> partition.children().isEmpty()).count();
  }

  private List<Object> history() {
    return partitions().stream()
        .<Object>map(
            it ->
                List.of(
                    it.range(),
                    it.parents(),
                    it.children(),
                    it.sealed(),
                    it.startOffset(),
                    it.endOffset()))
        .toList();
  }

  private List<Path> directoriesOf(int partition) throws IOException {
    var found = new ArrayList<Path>();
    for (int broker : BROKERS) {
      try (Stream<Path> all = Files.list(cluster.data(broker).resolve("partitions"))) {
        all.filter(path -> path.getFileName().toString().startsWith(topic + "-" + partition + "."))
            .forEach(found::add);
      }
    }
    return found;
  }

  private static ConditionFactory eventually() {
    return await().atMost(Duration.ofSeconds(90));
  }
}
