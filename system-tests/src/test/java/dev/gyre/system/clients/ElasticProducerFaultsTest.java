package dev.gyre.system.clients;

import static dev.gyre.system.clients.ElasticProducerTest.ELASTIC;
import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.gyre.broker.cluster.ReshapeOrder;
import dev.gyre.broker.disk.LocalDisk;
import dev.gyre.client.Admin;
import dev.gyre.client.TopicDescription;
import dev.gyre.protocol.Compression;
import dev.gyre.ring.KeyRange;
import dev.gyre.ring.Lineage;
import dev.gyre.ring.Reshape;
import dev.gyre.zookeeper.ClusterState;
import dev.gyre.zookeeper.StateMirror;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Splits and merges while producers are under strain. */
@Tag("long")
@Timeout(300)
class ElasticProducerFaultsTest {
  private static final Duration PATIENCE = Duration.ofMinutes(1);

  @TempDir Path root;

  @Test
  void acknowledgementsAreLostAroundEachSealUntilTheBufferIsFull() throws Exception {
    try (var proxy = new Proxy();
        var cluster = new LocalCluster(root, Map.of())) {
      cluster.startBehind(proxy, new LocalDisk());
      String topic = cluster.newTopic(1, ELASTIC);
      UUID id = cluster.admin().describeTopic(topic).id();
      try (var producer =
              cluster.producer().compression(Compression.ZSTD).bufferBytes(1 << 20).connect();
          var load = new NumberedLoad(topic)) {
        load.start(producer, 5, 500);
        load.start(producer, 5, 500);
        for (Reshape reshape : splitsAndMerges(2)) {
          load.awaitProgress();
          proxy.loseReplies = true;
          reshape(cluster, id, topic, reshape, () -> {});
          load.awaitStandstill();
          proxy.loseReplies = false;
          proxy.cut();
        }
        load.awaitProgress();
        load.verify(cluster);
      }
    }
  }

  @ParameterizedTest
  @ValueSource(ints = {0, 20, 60})
  void theParentsLeaderDiesAroundTheSeal(int millisAfterOrder) throws Exception {
    try (var cluster = new LocalCluster(root, Map.of())) {
      var disks = List.of(new FaultyDisk(), new FaultyDisk(), new FaultyDisk());
      for (int id = 1; id <= disks.size(); id++) {
        cluster.start(id, disks.get(id - 1), Map.of());
      }
      String topic = cluster.newTopic(1, ELASTIC);
      TopicDescription described = cluster.admin().describeTopic(topic);
      int leader = described.partitions().get(0).leader();
      try (var producer = cluster.producer().connect();
          var load = new NumberedLoad(topic)) {
        load.start(producer, 2, 100);
        load.start(producer, 2, 100);
        load.awaitProgress();
        reshape(
            cluster,
            described.id(),
            topic,
            splitsAndMerges(1).get(0),
            () -> {
              LockSupport.parkNanos(MILLISECONDS.toNanos(millisAfterOrder));
              // A broker whose disk fails stops at once, and hands nothing over.
              disks.get(leader - 1).broken = true;
            });
        await().atMost(PATIENCE).until(cluster.broker(leader).terminated()::isDone);
        load.awaitProgress();
        load.verify(cluster);
      }
    }
  }

  @Test
  void sendersThatCompeteForASmallBufferKeepTheirOrder() throws Exception {
    try (var cluster = LocalCluster.of(root, 3)) {
      String topic = cluster.newTopic(1, ELASTIC);
      try (var producer = cluster.producer().bufferBytes(1 << 20).connect();
          var load = new NumberedLoad(topic)) {
        Stream.of(1, 2, 3).forEach(thread -> load.start(producer, 1, 5_000));
        load.start(producer, 20, 10);
        thereAndBack(cluster.admin(), topic, 0, 2, load::awaitProgress);
        load.verify(cluster);
      }
    }
  }

  @Test
  void aWarmClusterGoesToSixteenPartitionsAndBackWithShortStalls() throws Exception {
    try (var cluster = LocalCluster.of(root, 3)) {
      String topic = cluster.newTopic(1, ELASTIC);
      try (var producer = cluster.producer().connect();
          var load = new NumberedLoad(topic)) {
        load.start(producer, 5, 100);
        int warm = thereAndBack(cluster.admin(), topic, 0, 3, load::awaitProgress);
        load.takeLongestWait();
        var waits = new ArrayList<Long>();
        thereAndBack(
            cluster.admin(),
            topic,
            warm,
            4,
            () -> {
              load.awaitProgress();
              waits.add(load.takeLongestWait().toMillis());
            });
        load.verify(cluster);
        // Loose enough for a busy machine. A producer that waited for its periodic probe would
        // fail.
        assertThat(waits.stream().sorted().toList().get(waits.size() / 2))
            .as("the median of the steps' longest waits, %s ms", waits)
            .isLessThan(750);
      }
    }
  }

  /** Orders it in ZooKeeper, which no fault here cuts off, and waits for the seals. */
  private static void reshape(
      LocalCluster cluster, UUID id, String topic, Reshape reshape, Runnable afterOrder) {
    try (var session = cluster.openSession()) {
      var mirror = StateMirror.open(session, null);
      var order = new ReshapeOrder(topic, id, reshape);
      await().pollInSameThread().until(() -> session.commit(order.next(mirror.refresh())));
      afterOrder.run();
      await()
          .pollInSameThread()
          .atMost(PATIENCE)
          .until(
              () -> {
                ClusterState state = mirror.refresh();
                Lineage lineage = state.lineageOf(state.topics().get(id).node());
                return reshape.parents().stream().allMatch(lineage::isSealed);
              });
    }
  }

  /** Splits a partition to this depth, and returns the one that it is merged into again. */
  private static int thereAndBack(
      Admin admin, String topic, int partition, int depth, Runnable afterStep) {
    if (depth == 0) {
      return partition;
    }
    List<Integer> children = admin.splitPartition(topic, partition);
    afterStep.run();
    int lower = thereAndBack(admin, topic, children.get(0), depth - 1, afterStep);
    int upper = thereAndBack(admin, topic, children.get(1), depth - 1, afterStep);
    int merged = admin.mergePartitions(topic, lower, upper);
    afterStep.run();
    return merged;
  }

  private static List<Reshape> splitsAndMerges(int pairs) {
    var reshapes = new ArrayList<Reshape>();
    for (int parent = 0; parent < 3 * pairs; parent += 3) {
      reshapes.add(Reshape.split(parent, KeyRange.POINTS / 2));
      reshapes.add(new Reshape(List.of(parent + 1, parent + 2), KeyRange.POINTS / 2));
    }
    return reshapes;
  }
}
