package dev.gyre.system.clients;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.gyre.client.Admin;
import dev.gyre.producer.Outgoing;
import dev.gyre.producer.Producer;
import dev.gyre.producer.Receipt;
import dev.gyre.protocol.Compression;
import dev.gyre.ring.KeyPartitioner;
import dev.gyre.ring.KeyRange;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

/** Producers that are running while their topic's partitions are split and merged. */
@Timeout(180)
class ElasticProducerTest {
  static final Map<String, String> ELASTIC = Map.of("elastic", "true");

  @TempDir static Path root;
  static LocalCluster cluster;

  private final Admin admin = cluster.admin();

  @BeforeAll
  static void start() throws Exception {
    cluster = LocalCluster.of(root, 2);
  }

  @AfterAll
  static void stop() throws Exception {
    cluster.close();
  }

  @Test
  void keysStayInOrderThroughGenerationsOfATopicThatBecomesElastic() {
    String topic = cluster.newTopic(2);
    try (var plain = cluster.producer().connect();
        var packing = cluster.producer().compression(Compression.LZ4).connect();
        var load = new NumberedLoad(topic)) {
      List.of(plain, plain, packing, packing).forEach(producer -> load.start(producer, 2, 50));
      load.awaitProgress();
      admin.alterTopic(topic, ELASTIC);

      List<Integer> halves = admin.splitPartition(topic, 0);
      List<Integer> quarters = admin.splitPartition(topic, halves.get(1));
      load.awaitProgress();
      int most = admin.mergePartitions(topic, halves.get(0), quarters.get(0));
      admin.mergePartitions(topic, most, quarters.get(1));
      load.awaitProgress();

      load.verify(cluster);
    }
  }

  @Test
  void aProducerThatSleptThroughGenerationsAndANewOneChooseAlike() {
    String topic = cluster.newTopic(1, ELASTIC);
    try (var old = cluster.producer().connect();
        var fresh = cluster.producer().connect()) {
      old.send(topic, "k", "v").join();
      admin.splitPartition(topic, 0);
      admin.mergePartitions(topic, 1, 2);
      assertThat(admin.splitPartition(topic, 3)).containsExactly(4, 5);

      for (var producer : List.of(old, fresh)) {
        for (int i = 0; i < 10; i++) {
          String key = "key-" + i;
          int heir = KeyPartitioner.point(key.getBytes(UTF_8)) < KeyRange.POINTS / 2 ? 4 : 5;
          assertThat(partitionOf(producer, Outgoing.of(topic, key, "v"))).isEqualTo(heir);
          assertThat(partitionOf(producer, Outgoing.of(topic, key, "v").withPartition(1)))
              .isEqualTo(heir);
        }
        Outgoing<String, String> keyless = Outgoing.of(topic, null, "v".repeat(20_000));
        assertThat(partitionOf(producer, keyless.withPartition(0))).isEqualTo(4);
        assertThat(partitionOf(producer, keyless.withPartition(5))).isEqualTo(5);
        assertThat(IntStream.range(0, 4).mapToObj(i -> producer.send(keyless)).toList())
            .map(CompletableFuture::join)
            .map(Receipt::partition)
            .containsExactlyInAnyOrder(4, 4, 5, 5);
      }
    }
  }

  private static int partitionOf(
      Producer<String, String> producer, Outgoing<String, String> record) {
    return producer.send(record).join().partition();
  }
}
