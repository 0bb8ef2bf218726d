package dev.gyre.system.clients;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatCode;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import dev.gyre.broker.disk.FileOps;
import dev.gyre.client.Admin;
import dev.gyre.client.TopicDescription.Partition;
import dev.gyre.client.TopicPartition;
import dev.gyre.consumer.Consumer;
import dev.gyre.consumer.Message;
import dev.gyre.protocol.message.PartitionRef;
import dev.gyre.protocol.message.Produce;
import dev.gyre.protocol.message.RingChange;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.IntStream;
import org.awaitility.core.ConditionFactory;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Retention and compaction on three real brokers. */
class UpkeepTest {
  private static final String PADDING = " ".repeat(1000);
  private static final Map<String, String> COMPACTED =
      Map.of(
          "compact",
          "true",
          "segment-size",
          "64KB",
          "compact-within",
          "1s",
          "tombstone-retention",
          "1s");

  @TempDir Path root;
  private final Map<Integer, FaultyDisk> disks =
      Map.of(1, new FaultyDisk(), 2, new FaultyDisk(), 3, new FaultyDisk());
  private LocalCluster cluster;
  private Admin admin;
  private String topic;

  @BeforeEach
  void start() throws Exception {
    cluster = new LocalCluster(root, Map.of("lag-timeout", "1s"));
    disks.keySet().forEach(this::start);
    admin = cluster.admin();
  }

  @AfterEach
  void stop() throws Exception {
    disks.values().forEach(FaultyDisk::release);
    cluster.close();
  }

  @Test
  void retentionThatIsSetLaterEmptiesAQuietPartitionAndGivesEverythingBack() {
    topic = cluster.newTopic(1);
    send(0, 500);
    assertThat(heldFiles()).isNotEmpty();

    admin.alterTopic(topic, Map.of("retention", "1s"));

    eventually().until(() -> partition().startOffset() == 500);
    eventually().untilAsserted(() -> assertThat(heldFiles()).isEmpty());
    admin.alterTopic(topic, Map.of("retention", "forever"));
    send(500, 501);
    assertThat(readToEnd()).extracting(Message::offset).containsExactly(500L);
  }

  @Test
  void aFollowerThatRetentionHasPassedCatchesUpAndKnowsOldRetries() throws IOException {
    topic = cluster.newTopic(1, Map.of("retention-size", "256KB"));
    List<Integer> replicas = partition().replicas();
    int late = replicas.get(1);
    cluster.broker(late).close();
    assertThat(produceAsProducerSeven(replicas.get(0))).isZero();
    send(1, 2_000);
    eventually().until(() -> partition().startOffset() > 1_000);

    start(late);
    eventually().until(() -> partition().inSync().contains(late));
    cluster.broker(replicas.get(0)).close();

    eventually().until(() -> partition().leader() == late && partition().endOffset() == 2_000);
    assertThat(partition().startOffset()).isBetween(1_000L, 1_750L);
    assertThat(produceAsProducerSeven(late)).isZero();
    assertThat(readToEnd()).hasSize((int) (2_000 - partition().startOffset()));
  }

  @Tag("long")
  @Test
  void deletedRecordsStayDeletedUnderEveryLeader() {
    topic = cluster.newTopic(1);
    send(0, 100);
    var first = new TopicPartition(topic, 0);
    assertThatThrownBy(() -> admin.deleteRecords(Map.of(first, 101L)))
        .hasMessageContaining("ends at 100");

    assertThat(admin.deleteRecords(Map.of(first, 57L))).containsEntry(first, 57L);
    assertThat(admin.deleteRecords(Map.of(first, 3L))).containsEntry(first, 57L);

    cluster.broker(partition().leader()).close();
    assertThat(readToEnd()).extracting(Message::offset).hasSize(43).startsWith(57L);
  }

  @Test
  @Tag("long")
  void aReplicaThatWasAwayWhileATombstoneCameAndWentDoesNotBringItsKeyBack() {
    topic = cluster.newTopic(1, COMPACTED);
    List<Integer> replicas = partition().replicas();
    put("gone", "1");
    put("kept", "2");
    cluster.broker(replicas.get(1)).close();
    put("gone", null);
    eventually().until(() -> readToEnd().size() == 1);

    start(replicas.get(1));
    eventually().until(() -> partition().inSync().size() == 3);
    cluster.broker(replicas.get(0)).close();

    eventually().until(() -> partition().leader() == replicas.get(1));
    assertThat(readToEnd()).extracting(Message::key).containsExactly("kept");
  }

  @Tag("long")
  @Test
  void readsWritesAndAMoveGoOnWhileALogIsCompacted() throws Exception {
    topic = cluster.newTopic(2, 2, COMPACTED);
    var expected = new HashMap<String, String>();
    var seen = new HashMap<String, String>();
    var random = new Random(1);
    try (var producer = cluster.producer().connect();
        var consumer = cluster.consumer().topics(topic).connect()) {
      // No tombstone may go before the consumer has read it, however busy the machine is.
      admin.alterTopic(topic, Map.of("tombstone-retention", "1h"));
      for (int round = 0; round < 60 || !admin.rebalanceStatus().isDone(); round++) {
        for (int i = 0; i < 200; i++) {
          String value = random.nextInt(10) == 0 ? null : round + "." + i + PADDING;
          String key = "key-" + random.nextInt(500);
          producer.send(topic, key, value);
          expected.compute(key, (same, old) -> value);
        }
        producer.flush();
        applyTo(seen, consumer.poll(Duration.ofMillis(100)));
        Thread.sleep(50);
        if (round == 30) {
          admin.rebalance(
              new RingChange(List.of(partition().leader()), List.of(), Map.of()), "1MB");
        }
      }
      applyTo(seen, readToEnd(consumer));
    }
    assertThat(seen).isEqualTo(expected);

    admin.alterTopic(topic, Map.of("tombstone-retention", "1s"));
    eventually().until(() -> readToEnd().size() == expected.size());
    assertThat(applyTo(new HashMap<>(), readToEnd())).isEqualTo(expected);
  }

  @Tag("long")
  @Test
  void aDamagedSegmentOfACompactedLogIsRepairedFromACopyThatWasCompactedApart() throws IOException {
    topic = cluster.newTopic(1, COMPACTED);
    IntStream.range(0, 40).forEach(i -> put("key-" + i % 4, "" + i));
    eventually().until(() -> readToEnd().size() == 4);
    int leader = partition().leader();
    cluster.broker(leader).close();
    for (Path file : segmentFiles(leader)) {
      Files.delete(file);
    }

    start(leader);
    eventually().until(() -> partition().leader() == leader);
    eventually()
        .untilAsserted(
            () ->
                assertThat(readToEnd())
                    .extracting(Message::value)
                    .containsExactly("36", "37", "38", "39"));
  }

  @Test
  @Tag("long")
  void recordsWithoutATimeAreRefusedWhereRetentionWouldDeleteThemAtOnce() throws IOException {
    topic = cluster.newTopic(1, Map.of("retention", "7d"));
    try (var client = new RawClient(cluster.broker(partition().leader())).greet()) {
      client.produce(
          new PartitionRef(admin.describeTopic(topic).id(), 0), RawClient.batchWithoutTime());
      assertThat(((Produce.Reply) client.receive()).outcomes().get(0).failure().message())
          .contains("no timestamp");
    }
  }

  @Test
  void withEveryDiskAtItsFloorCommitsAlteringAndDeletingStillWork() {
    topic = cluster.newTopic(1);
    send(0, 100);
    disks.values().forEach(disk -> disk.usableBytes = 900L << 20);
    assertThat(admin.health().warnings()).hasSize(3);
    send(100, 101);

    disks.values().forEach(disk -> disk.usableBytes = 500L << 20);
    eventually()
        .untilAsserted(
            () -> assertThatThrownBy(() -> put("k", "v")).hasMessageContaining("disk is full"));
    var first = new TopicPartition(topic, 0);
    try (var consumer = cluster.consumer().group("g").topics(topic).connect()) {
      LocalCluster.take(consumer, 101);
      consumer.commit();
      assertThat(consumer.committed().get(first)).isGreaterThanOrEqualTo(101);
    }
    admin.deleteRecords(Map.of(first, 50L));
    admin.alterTopic(topic, Map.of("retention", "1s"));
    eventually().until(() -> partition().startOffset() == partition().endOffset());
    admin.deleteTopic(topic);
    eventually().untilAsserted(() -> assertThat(heldFiles()).isEmpty());
  }

  @Tag("long")
  @Test
  void aTopicThatIsDeletedWhileABrokerIsDownIsGoneFromItOnceItReturns() {
    topic = cluster.newTopic(2);
    send(0, 100);
    cluster.broker(3).close();

    admin.deleteTopic(topic);
    admin.createTopic(topic, 1, 2, Map.of());
    assertThat(segmentFiles(3)).isNotEmpty();
    start(3);

    eventually().untilAsserted(() -> assertThat(heldFiles()).isEmpty());
    assertThat(readToEnd()).isEmpty();
  }

  private void start(int broker) {
    cluster.start(broker, disks.get(broker), Map.of());
  }

  private void send(int from, int to) {
    try (var producer = cluster.producer().connect()) {
      for (int i = from; i < to; i++) {
        producer.send(topic, "key-" + i, i + PADDING);
        if (i % 20 == 0) {
          producer.flush();
        }
      }
    }
  }

  private void put(String key, String value) {
    try (var producer = cluster.producer().connect()) {
      producer.send(topic, key, value);
    }
  }

  /** Returns the offset that the broker acknowledges. */
  private long produceAsProducerSeven(int broker) throws IOException {
    try (var client = new RawClient(cluster.broker(broker)).greet()) {
      client.produce(
          new PartitionRef(admin.describeTopic(topic).id(), 0), RawClient.batchOfProducer(7, 0));
      return ((Produce.Reply) client.receive()).outcomes().get(0).baseOffset();
    }
  }

  private List<Message<String, String>> readToEnd() {
    try (var consumer = cluster.consumer().topics(topic).connect()) {
      return readToEnd(consumer);
    }
  }

  private static List<Message<String, String>> readToEnd(Consumer<String, String> consumer) {
    var messages = new ArrayList<Message<String, String>>();
    Map<TopicPartition, Long> ends = consumer.endOffsets();
    eventually()
        .pollInSameThread()
        .pollInterval(Duration.ofMillis(1))
        .until(
            () -> {
              messages.addAll(consumer.poll(Duration.ofMillis(20)));
              return ends.keySet().stream()
                  .allMatch(partition -> consumer.position(partition) >= ends.get(partition));
            });
    return messages;
  }

  private static Map<String, String> applyTo(
      Map<String, String> table, List<Message<String, String>> messages) {
    messages.forEach(message -> table.compute(message.key(), (key, old) -> message.value()));
    return table;
  }

  private Partition partition() {
    return admin.describeTopic(topic).partitions().get(0);
  }

  private List<Path> segmentFiles(int broker) {
    try (var files =
        Files.find(
            cluster.data(broker).resolve("partitions"),
            3,
            (path, attributes) -> isOurSegment(path.toString()))) {
      return files.toList();
    } catch (IOException | UncheckedIOException deletedMeanwhile) {
      return segmentFiles(broker);
    }
  }

  /**
   * The topic's segments that take disk space and, where Linux shows those, mappings or
   * descriptors.
   */
  private List<String> heldFiles() {
    var held = new ArrayList<String>();
    disks
        .keySet()
        .forEach(broker -> segmentFiles(broker).forEach(file -> held.add(file.toString())));
    assertThatCode(
            () -> {
              if (Files.exists(Path.of("/proc/self/maps"))) {
                held.addAll(Files.readAllLines(Path.of("/proc/self/maps")));
                for (Path descriptor : FileOps.list(Path.of("/proc/self/fd"))) {
                  held.add(descriptor.toFile().getCanonicalPath());
                }
              }
            })
        .doesNotThrowAnyException();
    return held.stream()
        .filter(
            name ->
                name.contains(root.getFileName().toString()) && name.contains("/" + topic + "-"))
        .toList();
  }

  private boolean isOurSegment(String path) {
    return path.contains("/" + topic + "-") && path.endsWith(".cq4");
  }

  private static ConditionFactory eventually() {
    return await().atMost(Duration.ofSeconds(60));
  }
}
