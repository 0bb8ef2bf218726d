package dev.gyre.system.clients;

import static org.assertj.core.api.Assertions.assertThat;

import dev.gyre.broker.disk.FileOps;
import dev.gyre.client.Admin;
import dev.gyre.client.GroupDescription;
import dev.gyre.consumer.Message;
import dev.gyre.protocol.security.ScramVerifier;
import dev.gyre.zookeeper.FormatVersion;
import dev.gyre.zookeeper.UserNode;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** What each format version has stored opens whole. */
@Timeout(300)
class FixtureTest {
  @TempDir Path root;

  static IntStream versions() {
    return IntStream.rangeClosed(FormatVersion.FIRST, FormatVersion.newest());
  }

  @ParameterizedTest
  @MethodSource("versions")
  void itOpens(int version) throws Exception {
    Fixture.unpack(version, root);
    try (var cluster = new LocalCluster(root, Fixture.BROKER)) {
      assertWhole(cluster, version);
    }
  }

  @Tag("long")
  @ParameterizedTest
  @MethodSource("versions")
  void itsReportRebuildsZooKeeper(int version) throws Exception {
    Fixture.unpack(version, root);
    FileOps.deleteTree(root.resolve("zookeeper"));
    try (var cluster = new LocalCluster(root, Fixture.BROKER)) {
      Ran.gyre(
              "recover", "--yes", "--zookeeper", cluster.zooKeeperAddress(), root.resolve("report"))
          .exits(0);
      assertWhole(cluster, version);
    }
  }

  private static void assertWhole(LocalCluster cluster, int version) throws IOException {
    Ran.gyre("log", "verify", cluster.data(1)).exits(0);
    cluster.start(1);
    Admin admin = cluster.admin();
    assertThat(admin.settings())
        .containsEntry("format-version", "" + version)
        .containsEntry("heal-after", "never");

    LocalCluster.assertOnceAndInOrder(cluster.readAll(Fixture.ORDERS), Fixture.RECORDS);
    try (var consumer = cluster.consumer().topics(Fixture.CLICKS).connect()) {
      List<Message<String, String>> clicks = LocalCluster.take(consumer, Fixture.RECORDS);
      LocalCluster.assertOnceAndInOrder(clicks, Fixture.RECORDS);
      assertThat(clicks)
          .allMatch(
              click ->
                  (click.partition() == 0)
                      == (Integer.parseInt(click.value()) < Fixture.RECORDS / 2));
    }
    assertCompacted(cluster);

    assertThat(admin.describeGroup("audit").partitions())
        .extracting(GroupDescription.Partition::offset)
        .containsExactly(3L);
    assertThat(admin.describeGroup("billing").partitions())
        .hasSize(2)
        .allMatch(place -> place.offset() == place.endOffset());

    assertThat(admin.startOffsets(Fixture.RETRIES, List.of(0))).containsValue(1L);
    for (int sequence = 0; sequence <= 3; sequence++) {
      assertThat(Fixture.produce(cluster, sequence))
          .as("three retries, and a new batch")
          .isEqualTo(sequence);
    }

    UserNode alice = cluster.inZooKeeper().only(UserNode.class).orElseThrow();
    assertThat(ScramVerifier.parse(alice.verifier()).matches(Fixture.PASSWORD)).isTrue();
    assertThat(admin.users().describe("alice").acls())
        .containsExactlyInAnyOrderElementsOf(Fixture.ACLS);
    assertThat(alice.produceRate()).isEqualTo(1 << 20);
  }

  private static void assertCompacted(LocalCluster cluster) {
    assertThat(cluster.admin().describeTopic(Fixture.PRICES).settings())
        .containsEntry("compact", "true");
    var offsets = new ArrayList<Long>();
    try (var consumer = cluster.consumer().topics(Fixture.PRICES).connect()) {
      while (!offsets.contains(Fixture.RECORDS - 1L)) {
        for (Message<String, String> price : LocalCluster.take(consumer, 1)) {
          assertThat(price.value()).isEqualTo("" + price.offset());
          offsets.add(price.offset());
        }
      }
    }
    // How much more is gone depends on how far the new run has compacted it.
    assertThat(offsets)
        .isSorted()
        .doesNotContain(0L)
        .hasSizeGreaterThanOrEqualTo(Fixture.KEYS)
        .contains((long) Fixture.RECORDS - Fixture.KEYS);
  }
}
