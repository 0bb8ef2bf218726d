package dev.gyre.console.health;

import static dev.gyre.console.ServedCluster.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.gyre.client.Admin;
import dev.gyre.client.TopicPartition;
import dev.gyre.console.GatedDisk;
import dev.gyre.console.Scrape;
import dev.gyre.console.ServedCluster;
import dev.gyre.console.Visitor;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** What probes and metrics say while brokers come and go. */
class FaultsTest {
  private static final String OFFLINE = "gyre_cluster_partitions_offline";
  private static final String UNDER_REPLICATED = "gyre_cluster_partitions_under_replicated";

  @TempDir Path root;

  @Test
  void aBrokerThatReturnsIsReadyOnlyOnceItHasCaughtUp() throws IOException {
    try (var cluster = new ServedCluster(root, 2);
        var disk = new GatedDisk()) {
      Admin admin = cluster.admin();
      Visitor one = cluster.http(1);
      eventually(() -> assertThat(one.scrape().of("gyre_cluster_brokers")).isEqualTo(2));
      admin.createTopic("twice", 3, 2, Map.of());
      admin.createTopic("strict", 1, 2, Map.of("min-in-sync", "2"));
      admin.createTopic("once", 2, 1, Map.of());
      assertThat(one.json("/health", 200).get("partitions").asInt()).isEqualTo(6);

      cluster.stop(2);
      cluster.fill("twice", 100);
      eventually(() -> assertThat(one.scrape().of(OFFLINE)).isEqualTo(1));
      Scrape down = one.scrape();
      assertThat(down.of(UNDER_REPLICATED)).isEqualTo(5);
      assertThat(down.of("gyre_cluster_partitions_under_min_in_sync")).isEqualTo(1);
      assertThat(down.of("gyre_cluster_brokers_down")).isEqualTo(1);
      JsonNode health = one.json("/health", 503);
      assertThat(health.get("healthy").asBoolean()).isFalse();
      assertThat(health.get("problems").findValuesAsText("topic")).contains("once", "twice");
      assertThat(one.says("/ready")).isEqualTo("200 ready");

      cluster.start(2, Map.of("lag-timeout", "10m"), disk.hold());
      Visitor two = cluster.http(2);
      assertThat(two.says("/live")).isEqualTo("200 live");
      assertThat(two.says("/ready"))
          .isEqualTo("503 Not ready. It is catching up in 3 of its partitions.");
      assertThat(two.scrape().of("gyre_broker_replicas_behind")).isEqualTo(3);
      assertThat(two.scrape().of("gyre_broker_ready")).isZero();

      disk.release();
      eventually(() -> assertThat(two.says("/ready")).isEqualTo("200 ready"));
      assertThat(two.scrape().of(UNDER_REPLICATED)).isZero();
      eventually(() -> assertThat(one.status("/health")).isEqualTo(200));
    }
  }

  @Test
  void healthAsksAtThePeersAddressesWhereThoseForClientsAreOutOfReach() throws IOException {
    try (var cluster = new ServedCluster(root, 0);
        var silent = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
      String mapped = "127.0.0.1:" + silent.getLocalPort();
      cluster.start(
          1, Map.of("advertise", mapped, "advertise-peers", "127.0.0.1"), new GatedDisk());

      assertThat(cluster.http(1).json("/health", 200).get("brokers")).hasSize(1);
    }
  }

  @Test
  @Tag("long")
  void aRollingRestartThatWaitsForReadinessNeverTakesASecondReplica() throws Exception {
    try (var cluster = new ServedCluster(root, 3)) {
      cluster.admin().createTopic("t", 24);
      var sending = new AtomicBoolean(true);
      CompletableFuture<Long> sent =
          CompletableFuture.supplyAsync(
              () -> {
                long count = 0;
                try (var producer = cluster.producer().connect()) {
                  for (; sending.get() && count < 5_000_000; count++) {
                    var stored = producer.send("t", "" + count, "v");
                    if (count % 100 == 0) {
                      stored.join();
                    }
                  }
                }
                return count;
              },
              task -> new Thread(task).start());
      try {
        for (int id = 1; id <= 3; id++) {
          int broker = id;
          cluster.stop(id);
          cluster.fill("t", 1000);
          cluster.start(id);
          Visitor restarted = cluster.http(id);
          eventually(() -> assertThat(restarted.status("/ready")).isEqualTo(200));
          try (Admin own = Admin.connect(cluster.broker(id).address().toString())) {
            assertThat(own.metadata().topics().get(0).partitions())
                .hasSize(24)
                .allMatch(partition -> partition.inSync().contains(broker));
          }
        }
      } finally {
        sending.set(false);
      }

      long expected = sent.join() + 3000;
      assertThat(cluster.admin().endOffsets("t", List.of()).values().stream().reduce(0L, Long::sum))
          .isEqualTo(expected);
    }
  }

  @Test
  @Tag("long")
  void aHungDiskAMissingLeaderAndAMissingZooKeeperShowAndStopNoScrape() throws IOException {
    try (var cluster = new ServedCluster(root, 0);
        var disk = new GatedDisk()) {
      cluster.start(1, Map.of("lag-timeout", "2s"), new GatedDisk());
      cluster.admin().createTopic("first", 1, 1, Map.of());
      cluster.admin().alterSettings(Map.of("auto-rebalance", "false"));
      cluster.admin().seekGroup("g", Map.of(new TopicPartition("first", 0), 0L));
      cluster.start(2, Map.of("lag-timeout", "2s"), disk);
      cluster.admin().createTopic("twice", 2, 2, Map.of());
      cluster.admin().createTopic("once", 2, 1, Map.of());
      cluster
          .admin()
          .seekGroup(
              "g", Map.of(new TopicPartition("once", 0), 0L, new TopicPartition("once", 1), 0L));
      Visitor one = cluster.http(1);
      Visitor two = cluster.http(2);

      disk.hold();
      cluster.fill("twice", 100);
      eventually(() -> assertThat(two.says("/ready")).contains("503", "disk"));
      eventually(
          () ->
              assertThat(two.scrape().of("gyre_broker_in_sync_drops_total"))
                  .isGreaterThanOrEqualTo(2));
      disk.release();
      eventually(() -> assertThat(two.says("/ready")).isEqualTo("200 ready"));
      String syncs = "gyre_journal_sync_seconds_";
      assertThat(two.scrape().of(syncs + "bucket{le=\"1.0\"}"))
          .isLessThan(two.scrape().of(syncs + "count"));

      cluster.stop(2);
      eventually(
          () -> {
            Scrape partial = one.scrape();
            assertThat(partial.series().keySet())
                .filteredOn(name -> name.startsWith("gyre_group_lag"))
                .containsExactly("gyre_group_lag_records{group=\"g\",topic=\"first\"}");
            assertThat(partial.of("gyre_metrics_omitted{what=\"lag\"}")).isEqualTo(1);
          });

      assertThat(one.scrape().of("gyre_broker_zookeeper_connected")).isEqualTo(1);
      cluster.stopZooKeeper();
      eventually(() -> assertThat(one.scrape().of("gyre_broker_zookeeper_connected")).isZero());
      assertThat(one.says("/ready")).isEqualTo("200 ready");
    }
  }

  @Test
  @Tag("long")
  void aMoveShowsAndLeavesItsTargetReady() throws IOException {
    try (var cluster = new ServedCluster(root, 1)) {
      cluster.admin().createTopic("t", 2, 1, Map.of());
      cluster.fill("t", 100_000);
      cluster.admin().alterSettings(Map.of("throttle", "1KB"));
      cluster.start(2);
      Visitor two = cluster.http(2);

      eventually(() -> assertThat(two.scrape().of("gyre_broker_incoming_copies")).isEqualTo(1));
      assertThat(two.scrape().of("gyre_cluster_partitions_moving")).isEqualTo(1);
      assertThat(two.scrape().of(UNDER_REPLICATED)).isZero();
      assertThat(two.says("/ready")).isEqualTo("200 ready");

      cluster.admin().alterSettings(Map.of("throttle", "1GB"));
      eventually(() -> assertThat(two.scrape().of("gyre_cluster_partitions_moving")).isZero());
      assertThat(two.scrape().of("gyre_topic_stored_bytes{topic=\"t\"}")).isGreaterThan(4_000_000);
      assertThat(cluster.http(1).scrape().of("gyre_broker_in_sync_drops_total")).isZero();
      cluster.admin().cancelRebalance();
      eventually(() -> assertThat(two.scrape().of("gyre_cluster_moves_paused")).isEqualTo(1));
    }
  }

  @Test
  @Tag("long")
  void tenThousandPartitionsAddNoSeries() throws IOException {
    try (var cluster = new ServedCluster(root, 1)) {
      IntStream.range(0, 10).forEach(i -> cluster.admin().createTopic("t" + i, 1, 1, Map.of()));
      int few = ownSeries(cluster.http(1).scrape());

      IntStream.range(0, 10).forEach(i -> cluster.admin().addPartitions("t" + i, 1000));

      Scrape many = cluster.http(1).scrape();
      assertThat(many.of("gyre_broker_leaders")).isEqualTo(10_000);
      assertThat(ownSeries(many)).isEqualTo(few).isLessThan(300);
    }
  }

  private static int ownSeries(Scrape scrape) {
    return (int) scrape.series().keySet().stream().filter(name -> name.startsWith("gyre_")).count();
  }
}
