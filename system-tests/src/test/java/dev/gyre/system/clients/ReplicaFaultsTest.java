package dev.gyre.system.clients;

import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatCode;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import dev.gyre.broker.log.CopyName;
import dev.gyre.broker.store.StoreInspector;
import dev.gyre.client.TopicDescription.Partition;
import dev.gyre.consumer.Position;
import dev.gyre.protocol.ErrorCode;
import dev.gyre.protocol.batch.RecordBatch;
import dev.gyre.zookeeper.BindingNode;
import dev.gyre.zookeeper.Snapshot;
import java.io.IOException;
import java.io.RandomAccessFile;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.awaitility.core.ConditionFactory;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Three real brokers whose disks, files and ZooKeeper let them down. */
class ReplicaFaultsTest {
  private static final Map<String, String> SMALL_SEGMENTS = Map.of("segment-size", "64KB");

  @TempDir Path root;
  private final Map<Integer, FaultyDisk> disks =
      Map.of(1, new FaultyDisk(), 2, new FaultyDisk(), 3, new FaultyDisk());
  private LocalCluster cluster;
  private String topic;

  @BeforeEach
  void start() throws Exception {
    cluster = new LocalCluster(root, Map.of("lag-timeout", "2s"));
    disks.keySet().forEach(this::start);
  }

  @AfterEach
  void stop() throws Exception {
    disks.values().forEach(FaultyDisk::release);
    cluster.close();
  }

  @Test
  void aFlippedBitOnAReplicaThatComesToLeadIsRepairedAndNeverSeen() throws Exception {
    topic = cluster.newTopic(1, SMALL_SEGMENTS);
    send(0, 300);
    int preferred = partition().replicas().get(0);
    cluster.broker(preferred).close();
    flipBit(preferred, 100);
    Files.delete(segmentWith(preferred, 250));
    assertThat(damageIn(preferred)).hasSize(2);
    start(preferred);
    eventually().until(() -> partition().leader() == preferred);

    LocalCluster.assertOnceAndInOrder(cluster.readAll(topic), 300);
    cluster.broker(preferred).close();
    assertThat(damageIn(preferred)).isEmpty();
  }

  @Test
  void aSegmentThatIsDamagedEverywhereInDifferentPlacesIsStillRepaired() throws Exception {
    topic = cluster.newTopic(1);
    send(0, 30);
    int leader = partition().leader();
    for (int broker : disks.keySet()) {
      flipBit(broker, 5 * broker);
    }

    LocalCluster.assertOnceAndInOrder(cluster.readAll(topic), 30);
    cluster.broker(leader).close();
    assertThat(damageIn(leader)).isEmpty();
  }

  @Test
  void aBatchThatIsDamagedOnEveryReplicaIsReportedAndTheRestIsKept() throws Exception {
    topic = cluster.newTopic(1);
    send(0, 30);
    for (int broker : disks.keySet()) {
      flipBit(broker, 10);
    }
    try (var consumer = cluster.consumer().topics(topic).connect()) {
      assertThat(LocalCluster.take(consumer, 10)).hasSize(10);
      assertThatThrownBy(() -> consumer.poll(Duration.ofSeconds(60)))
          .hasFieldOrPropertyWithValue("code", ErrorCode.CORRUPT_BATCH)
          .hasMessageContaining("at offset 10");
      consumer.seek(consumer.assignment(), Position.offset(11));
      assertThat(LocalCluster.take(consumer, 19)).hasSize(19);
    }
  }

  @Test
  void aBrokerWhoseSyncHangsLeavesLeadershipAndTheInSyncSetsAndComesBack() {
    topic = cluster.newTopic(3);
    try (var producer = cluster.producer().connect()) {
      disks.get(1).hold();
      IntStream.range(0, 300).forEach(i -> producer.send(topic, "key-" + i % 30, "" + i));
    }

    assertThat(cluster.admin().health().brokers()).as("its session lives").contains(1);
    eventually()
        .until(
            () ->
                partitions().stream()
                    .allMatch(one -> one.leader() != 1 && !one.inSync().contains(1)));
    disks.get(1).release();
    eventually()
        .until(
            () ->
                partitions().stream()
                    .allMatch(
                        one -> one.leader() == one.replicas().get(0) && one.inSync().size() == 3));
    LocalCluster.assertOnceAndInOrder(cluster.readAll(topic), 300);
  }

  @Test
  void withOneBrokerLeftWritesAreRefusedAndWhatIsCommittedCanBeRead() {
    topic = cluster.newTopic(1);
    send(0, 10);
    int leader = partition().leader();
    disks.keySet().stream()
        .filter(broker -> broker != leader)
        .forEach(broker -> cluster.broker(broker).close());

    var producer = cluster.producer().deliveryTimeout(Duration.ofSeconds(5)).connect();
    producer.send(topic, "k", "v");
    assertThatThrownBy(producer::close)
        .hasMessageContaining("1 replica is in sync and 2 are required");
    try (var consumer = cluster.consumer().topics(topic).connect()) {
      LocalCluster.assertOnceAndInOrder(LocalCluster.take(consumer, 10), 10);
    }
  }

  @Test
  void afterZooKeeperIsRestoredFromAnOlderBackupNothingIsTruncatedUntilTheLongestLogIsChosen()
      throws Exception {
    cluster.admin().alterSettings(Map.of("auto-rebalance", "false"));
    topic = cluster.newTopic(1);
    send(0, 10);
    List<Integer> replicas = partition().replicas();
    // The backup lacks nothing but the partition's state, so the brokers do not refuse it.
    eventually().until(cluster::inZooKeeper, state -> isAtRest(state, replicas));
    cluster.restartZooKeeper(live -> Trees.copy(live, root.resolve("backup")));

    // The backup would make this one the leader, with the shortest log.
    cluster.broker(replicas.get(0)).close();
    send(10, 20);
    replicas.forEach(broker -> cluster.broker(broker).close());
    cluster.restartZooKeeper(live -> Trees.replace(live, root.resolve("backup")));

    replicas.forEach(this::start);

    eventually()
        .untilAsserted(() -> assertThat(partition().problem()).contains("restore from a backup"));
    assertThat(partition().leader()).isEqualTo(-1);
    assertThat(Stream.of(1, 2).map(i -> recordsIn(replicas.get(i)))).containsExactly(20L, 20L);
    cluster.admin().recover(topic, List.of());
    send(20, 30);
    LocalCluster.assertOnceAndInOrder(cluster.readAll(topic), 30);
  }

  @Test
  void aBrokerWhoseIdHasGoneToAnotherRunStops() {
    cluster.inZooKeeper(
        state -> {
          var bound = state.bindings().get(1);
          var usurper =
              BindingNode.first(
                  1,
                  UUID.randomUUID(),
                  UUID.randomUUID(),
                  bound.node().peerHost(),
                  bound.node().peerPort());
          return bound.replace(usurper.after(bound.node(), null));
        });

    assertThatThrownBy(() -> cluster.broker(1).terminated().get(60, SECONDS))
        .hasMessageContaining("no longer names this process as broker 1");
  }

  private void start(int broker) {
    cluster.start(broker, disks.get(broker), Map.of());
  }

  /** One batch of a kilobyte for each number. */
  private void send(int from, int to) {
    try (var producer = cluster.producer().connect()) {
      IntStream.range(from, to)
          .forEach(i -> producer.send(topic, "k", valueOf(i) + " ".repeat(1000)).join());
    }
  }

  private static String valueOf(int number) {
    return "%08d".formatted(number);
  }

  private List<Partition> partitions() {
    return cluster.admin().describeTopic(topic).partitions();
  }

  private Partition partition() {
    return partitions().get(0);
  }

  private Path segmentWith(int broker, int number) throws IOException {
    try (var files =
        Files.find(
            cluster.data(broker).resolve("partitions"),
            3,
            (path, attributes) -> path.toString().endsWith(".cq4"))) {
      return files.filter(file -> find(file, number) >= 0).findAny().orElseThrow();
    }
  }

  private static int find(Path segment, int number) {
    try (var in = Files.newInputStream(segment)) {
      return new String(in.readNBytes(1 << 20), java.nio.charset.StandardCharsets.ISO_8859_1)
          .indexOf(valueOf(number) + " ");
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private void flipBit(int broker, int number) throws IOException {
    Path segment = segmentWith(broker, number);
    try (var file = new RandomAccessFile(segment.toFile(), "rw")) {
      file.seek(find(segment, number) + 100);
      file.write(' ' ^ 1);
    }
  }

  private List<String> damageIn(int broker) {
    return inspect(broker).damage;
  }

  private long recordsIn(int broker) {
    return inspect(broker).records;
  }

  private Findings inspect(int broker) {
    var findings = new Findings();
    assertThatCode(() -> StoreInspector.inspect(cluster.data(broker), findings))
        .doesNotThrowAnyException();
    return findings;
  }

  private static boolean isAtRest(Snapshot state, List<Integer> brokers) {
    return brokers.stream().allMatch(broker -> state.keptBy(broker).equals(state.stamp()));
  }

  private static ConditionFactory eventually() {
    return await().atMost(Duration.ofMinutes(2));
  }

  private final class Findings implements StoreInspector.Visitor {
    final List<String> damage = new ArrayList<>();
    long records;

    @Override
    public boolean wants(CopyName copy) {
      return copy.topic().equals(topic);
    }

    @Override
    public void batch(CopyName copy, RecordBatch batch) {
      records += batch.recordCount();
    }

    @Override
    public void damage(Path file, String problem) {
      damage.add(problem);
    }
  }
}
