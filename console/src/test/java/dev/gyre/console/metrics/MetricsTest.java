package dev.gyre.console.metrics;

import static dev.gyre.console.ServedCluster.eventually;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.gyre.broker.Broker;
import dev.gyre.broker.Instruments;
import dev.gyre.broker.access.Caller;
import dev.gyre.broker.access.Rights;
import dev.gyre.broker.cluster.ClusterView;
import dev.gyre.client.Admin;
import dev.gyre.client.TopicDescription;
import dev.gyre.client.TopicPartition;
import dev.gyre.console.GatedDisk;
import dev.gyre.console.Scrape;
import dev.gyre.console.ServedCluster;
import dev.gyre.protocol.Groups;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Two brokers in one process. */
class MetricsTest {
  private static final GatedDisk DISK = new GatedDisk();

  private static ServedCluster cluster;
  private static Admin admin;

  @BeforeAll
  static void start(@TempDir Path root) throws IOException {
    cluster = new ServedCluster(root, 1);
    cluster.start(2, Map.of("rack", "east"), DISK);
    admin = cluster.admin();
    eventually(() -> assertThat(scrapes()).allMatch(one -> one.of("gyre_cluster_brokers") == 2));
    admin.createTopic("first", 2, 2, Map.of());
    admin.seekGroup("first", Map.of(new TopicPartition("first", 0), 0L));
  }

  @AfterAll
  static void stop() {
    cluster.close();
  }

  @Test
  void eachBrokerCountsTheTrafficOfThePartitionsThatItLeads() {
    admin.createTopic("traffic", 4, 1, Map.of());
    long recordsBefore = sum("gyre_received_records_total");
    long requestsBefore =
        sum("gyre_request_seconds_count{listener=\"native\",request=\"produce\"}");
    long syncsBefore = sum("gyre_journal_sync_seconds_count");
    long journalBefore = sum("gyre_journal_written_bytes_total");
    cluster.fill("traffic", 1000);
    assertThat(sum("gyre_topic_sent_bytes_total{topic=\"traffic\"}")).isZero();
    try (var consumer = cluster.consumer().topics("traffic").connect()) {
      for (int read = 0; read < 1000; ) {
        read += consumer.poll(Duration.ofSeconds(1)).size();
      }
    }

    List<TopicDescription.Partition> partitions = admin.describeTopic("traffic").partitions();
    for (int id = 1; id <= 2; id++) {
      int broker = id;
      long led =
          partitions.stream().filter(p -> p.leader() == broker).mapToLong(p -> p.endOffset()).sum();
      Scrape scrape = cluster.http(id).scrape();
      long bytes = scrape.of("gyre_topic_received_bytes_total{topic=\"traffic\"}");
      assertThat(scrape.of("gyre_topic_received_records_total{topic=\"traffic\"}"))
          .isEqualTo(led)
          .isBetween(1L, 999L);
      assertThat(bytes).isBetween(100 * led, 200 * led);
      // On disk a batch has up to 7 bytes around it.
      assertThat(scrape.of("gyre_topic_sent_bytes_total{topic=\"traffic\"}"))
          .isBetween(bytes, bytes + 7 * led);
      assertThat(scrape.of("gyre_topic_stored_bytes{topic=\"traffic\"}"))
          .isBetween(bytes, scrape.of("gyre_disk_stored_bytes"));
      assertThat(scrape.text()).contains("gyre_broker_identity{broker=\"" + id + "\"");
    }
    assertThat(sum("gyre_received_records_total")).isEqualTo(recordsBefore + 1000);
    assertThat(sum("gyre_request_seconds_count{listener=\"native\",request=\"produce\"}"))
        .isGreaterThanOrEqualTo(requestsBefore + 2);
    assertThat(sum("gyre_journal_sync_seconds_count")).isGreaterThanOrEqualTo(syncsBefore + 2);
    assertThat(sum("gyre_journal_written_bytes_total")).isGreaterThan(journalBefore + 100_000);
    assertThat(sum("gyre_broker_controller")).isEqualTo(1);
    eventually(
        () -> assertThat(2 * sum("gyre_broker_leaders")).isEqualTo(sum("gyre_cluster_partitions")));
  }

  @Test
  void lagFollowsCommitsAndSeriesGoWithTheirTopicOrGroup() {
    String group = "a\"} 1 <b>\\n é";
    String labels = "{group=\"a\\\"} 1 <b>\\\\n é\"";
    String lag = "gyre_group_lag_records" + labels + ",topic=\"lagging\"}";
    admin.createTopic("lagging", 2, 1, Map.of());
    cluster.fill("lagging", 50);
    try (var consumer = cluster.consumer().group(group).topics("lagging").connect()) {
      for (int read = 0; read < 50; ) {
        read += consumer.poll(Duration.ofSeconds(1)).size();
      }
      eventually(() -> assertThat(sum(lag)).isEqualTo(50));
      eventually(() -> assertThat(sum("gyre_group_members" + labels + "}")).isEqualTo(1));
      consumer.commit();
    }
    cluster.fill("lagging", 30);
    eventually(() -> assertThat(sum(lag)).isEqualTo(30));

    admin.deleteRecords(admin.endOffsets("lagging", List.of()));
    eventually(() -> assertThat(sum(lag.replace("_lag_", "_missed_"))).isEqualTo(30));

    long total = sum("gyre_received_records_total");
    admin.deleteTopic("lagging");
    eventually(() -> assertThat(scrapes()).noneMatch(one -> one.text().contains("lagging")));
    assertThat(sum("gyre_received_records_total")).isEqualTo(total);
    eventually(() -> assertThat(scrapes()).anyMatch(one -> one.text().contains("<b>")));
    admin.deleteGroup(group);
    assertThat(scrapes()).noneMatch(one -> one.text().contains("<b>"));
  }

  @Test
  void beyondTheLimitTheBusiestTopicAndTheLargestLagStay() {
    admin.createTopic("z-busy", 2, 2, Map.of());
    cluster.fill("z-busy", 10_000);
    // Those that the coordinator of "first" has.
    List<String> groups =
        Stream.iterate(0, i -> i + 1)
            .map(i -> "g" + i)
            .filter(name -> Groups.partitionOf(name) == Groups.partitionOf("first"))
            .limit(2)
            .toList();
    admin.seekGroup(groups.get(0), Map.of(new TopicPartition("z-busy", 0), 9L));
    admin.seekGroup(groups.get(1), Map.of(new TopicPartition("z-busy", 0), 0L));
    int coordinator =
        admin.describeTopic(Groups.TOPIC).partitions().get(Groups.partitionOf("first")).leader();

    Broker broker = cluster.broker(coordinator);
    Rights rights = broker.access().servicesFor(Caller.ANYONE).rights();

    eventually(
        () -> {
          Instruments parts = broker.instruments();
          ClusterView view = parts.cluster().view();
          var sheet = new Sheet();
          assertThat(new TopicFigures(parts, view.standing().state(), 1).writeTo(sheet, rights))
              .isPositive();
          assertThat(new GroupFigures(parts, view, 1).writeTo(sheet, rights))
              .isEqualTo(new GroupFigures.Omitted(2, 0));
          assertThat(new Scrape(sheet.text()).series().keySet())
              .filteredOn(name -> name.matches("gyre_(topic_stored|group_lag).*"))
              .containsExactlyInAnyOrder(
                  "gyre_topic_stored_bytes{topic=\"z-busy\"}",
                  "gyre_group_lag_records{group=\"" + groups.get(1) + "\",topic=\"z-busy\"}");
        });
  }

  @Test
  void aFullDiskShowsWithTheBatchesThatItRefuses() {
    String refused = "gyre_refused_batches_total{reason=\"disk_full\"}";
    admin.createTopic("full", 2, 1, Map.of());
    assertThat(sum(refused)).isZero();
    DISK.leave(300 << 20);
    try {
      assertThatThrownBy(() -> cluster.fill("full", 100)).hasMessageContaining("disk is full");

      Scrape full = cluster.http(2).scrape();
      assertThat(full.of("gyre_disk_free_bytes")).isEqualTo(300 << 20);
      assertThat(full.of("gyre_disk_min_free_bytes")).isEqualTo(512 << 20);
      assertThat(full.of(refused)).isPositive();
      assertThat(full.of("gyre_topic_received_records_total{topic=\"full\"}")).isZero();
      assertThat(cluster.http(1).scrape().of(refused)).isZero();
    } finally {
      DISK.leave(1L << 40);
    }
  }

  private static List<Scrape> scrapes() {
    return IntStream.of(1, 2).mapToObj(id -> cluster.http(id).scrape()).toList();
  }

  private static long sum(String series) {
    return scrapes().stream()
        .mapToLong(one -> one.series().getOrDefault(series, 0.0).longValue())
        .sum();
  }
}
