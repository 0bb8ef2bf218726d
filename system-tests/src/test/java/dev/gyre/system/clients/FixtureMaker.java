package dev.gyre.system.clients;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.gyre.client.Admin;
import dev.gyre.client.TopicPartition;
import dev.gyre.protocol.batch.RecordBatch;
import dev.gyre.zookeeper.FormatVersion;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Writes the {@link Fixture} of this build's format version. It runs only when it is named. */
class FixtureMaker {
  @TempDir Path root;

  @Test
  void make() throws Exception {
    Path file = Fixture.fileOf(FormatVersion.newest());
    assertThat(file).as("A fixture is never made again once it is released").doesNotExist();
    Path image = root.resolve("image");
    try (var cluster = new LocalCluster(root, Fixture.BROKER)) {
      cluster.start(1);
      declare(cluster);
      send(cluster, 0, Fixture.RECORDS / 2);
      Fixture.produce(cluster, 0);
      Fixture.produce(cluster, 1);
      cluster.admin().seekGroup("audit", Map.of(new TopicPartition(Fixture.ORDERS, 0), 3L));
      cluster.admin().splitPartition(Fixture.CLICKS, 0);
      restart(cluster);
      await()
          .atMost(Duration.ofMinutes(2))
          .ignoreExceptionsInstanceOf(IOException.class)
          .until(
              () ->
                  Fixture.batchesOf(cluster.data(1), Fixture.PRICES).stream()
                      .anyMatch(batch -> RecordBatch.at(batch, 0).isThinned()));
      cluster.admin().alterTopic(Fixture.PRICES, Map.of("compact-within", "365d"));
      restart(cluster);

      byte[] checkpoint = Files.readAllBytes(cluster.data(1).resolve("checkpoint"));
      send(cluster, Fixture.RECORDS / 2, Fixture.RECORDS);
      Fixture.produce(cluster, 2);
      // Inside a segment, since one that it freed would bring on a checkpoint.
      cluster.admin().deleteRecords(Map.of(new TopicPartition(Fixture.RETRIES, 0), 1L));
      try (var member =
          cluster
              .consumer()
              .group("billing")
              .memberName("first")
              .topics(Fixture.ORDERS)
              .connect()) {
        LocalCluster.take(member, Fixture.RECORDS);
        member.commit();
        Trees.copy(cluster.data(1), image.resolve("broker-1"));
      }
      assertThat(image.resolve("broker-1/checkpoint")).hasBinaryContent(checkpoint);
    }
    Trees.copy(root.resolve("zookeeper"), image.resolve("zookeeper"));
    Ran.gyre("recover", "--export", image.resolve("report"), image.resolve("broker-1")).exits(0);
    Files.createDirectories(file.getParent());
    Fixture.pack(image, file);
  }

  private static void declare(LocalCluster cluster) {
    Admin admin = cluster.admin();
    admin.alterSettings(
        Map.of("format-version", "" + FormatVersion.newest(), "heal-after", "never"));
    admin.createTopic(Fixture.ORDERS, 2, 1, Map.of());
    admin.createTopic(Fixture.PRICES, 1, 1, Fixture.COMPACTED);
    admin.createTopic(Fixture.CLICKS, 1, 1, Map.of("elastic", "true"));
    admin.createTopic(Fixture.RETRIES, 1, 1, Map.of());
    admin.users().create("alice", Fixture.PASSWORD);
    admin.users().grant("alice", Fixture.ACLS);
    admin.users().setQuotas("alice", 1 << 20, 2 << 20);
  }

  private static void send(LocalCluster cluster, int from, int to) {
    try (var producer = cluster.producer().connect()) {
      for (int i = from; i < to; i++) {
        for (String topic : List.of(Fixture.ORDERS, Fixture.PRICES, Fixture.CLICKS)) {
          producer.send(topic, "key-" + i % Fixture.KEYS, "" + i);
        }
      }
    }
  }

  private static void restart(LocalCluster cluster) {
    cluster.stopBrokers();
    cluster.start(1);
  }
}
