package dev.gyre.system.clients;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.gyre.broker.disk.FileOps;
import dev.gyre.client.TopicPartition;
import dev.gyre.producer.Producer;
import dev.gyre.protocol.message.Acl;
import dev.gyre.protocol.message.Resource;
import dev.gyre.protocol.message.Right;
import dev.gyre.zookeeper.PartitionNode;
import dev.gyre.zookeeper.Snapshot;
import dev.gyre.zookeeper.TopicNode;
import dev.gyre.zookeeper.UserNode;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** Real brokers whose ZooKeeper loses its data, or goes back to a backup. */
class RebuildTest extends RebuildRig {
  private static final Map<String, String> COMPACTED =
      Map.of("compact", "true", "tombstone-retention", "30d");

  @Test
  void aLostStateComesBackWholeWhileAProducerGoesOn() throws Exception {
    String elastic = cluster.newTopic(1, Map.of("elastic", "true"));
    String compacted = cluster.newTopic(1, COMPACTED);
    cluster.fill(compacted, 50);
    cluster.admin().seekGroup("billing", Map.of(new TopicPartition(compacted, 0), 7L));
    cluster.admin().alterSettings(Map.of("heal-after", "never"));
    try (var load = new NumberedLoad(elastic);
        var producer = patientProducer()) {
      load.start(producer, 1, 0);
      load.awaitProgress();
      cluster.admin().splitPartition(elastic, 0);
      load.awaitProgress();
      Snapshot before = cluster.inZooKeeper();

      cluster.restartZooKeeper(FileOps::deleteTree);
      load.awaitProgress();
      assertThat(recover("--yes", cluster.data(1)).exits(1).err()).contains("broker is running");
      cluster.stopBrokers();
      assertThatThrownBy(() -> cluster.start(1)).hasMessageContaining("gyre recover --zookeeper");

      Path report = root.resolve("3.report");
      Ran.gyre("recover", "--export", report, cluster.data(3)).exits(0);
      Object[] sources = {cluster.data(1), cluster.data(2), report};
      assertThat(recover(with("--dry-run", sources)).exits(0).out())
          .contains(elastic, "compact=true");
      assertThat(recover(sources).exits(2).err()).contains("Add --yes");
      assertThat(cluster.inZooKeeper().declared()).isEmpty();
      recover(with("--yes", sources)).exits(0);
      assertThat(recover(with("--yes", sources)).exits(0).err()).contains("nothing to recover");

      startBrokers(1, 2, 3);
      load.awaitProgress();
      load.verify(cluster);
      assertThat(recover("--yes", report).exits(0).err()).contains("nothing to recover");
      assertThat(cluster.inZooKeeper().all(TopicNode.class))
          .containsExactlyInAnyOrderElementsOf(before.all(TopicNode.class).toList());
    }
    assertThat(cluster.admin().settings()).containsEntry("heal-after", "never");
    assertThat(cluster.admin().describeGroup("billing").partitions())
        .singleElement()
        .satisfies(place -> assertThat(place.offset()).isEqualTo(7));
    assertThatThrownBy(() -> cluster.admin().createTopic(compacted, 1))
        .hasMessageContaining("exists");
  }

  @Test
  @Tag("long")
  void anOldBackupDeletesNothingAndBringsNoRevokedRightBack() throws Exception {
    String kept = cluster.newTopic(2, Map.of("retention", "1s"));
    String deleted = cluster.newTopic(1);
    cluster.fill(deleted, 10);
    for (String user : List.of("alice", "bob")) {
      cluster.admin().users().createWithoutPassword(user);
      cluster.admin().users().grant(user, Resource.topic(kept), Right.READ, Right.WRITE);
    }
    cluster.restartZooKeeper(live -> Trees.copy(live, root.resolve("backup")));

    eventually()
        .ignoreExceptions()
        .untilAsserted(() -> cluster.admin().alterTopic(kept, Map.of("retention", "forever")));
    cluster.admin().users().delete("bob");
    cluster.admin().users().revoke("alice", Resource.topic(kept), Right.WRITE);
    String later = cluster.newTopic(1);
    cluster.fill(later, 20);
    // This one has the shortest logs, an old copy of the state, and a drop still to carry out.
    cluster.broker(1).close();
    cluster.admin().deleteTopic(deleted);
    try (var load = new NumberedLoad(kept);
        var producer = patientProducer()) {
      load.start(producer, 1, 0);
      load.awaitProgress();
      cluster.restartZooKeeper(live -> Trees.replace(live, root.resolve("backup")));
      load.awaitProgress();
      cluster.stopBrokers();
      assertThatThrownBy(() -> cluster.start(1)).hasMessageContaining("lacks changes");

      recover("--yes", cluster.data(1), cluster.data(2), cluster.data(3)).exits(0);
      startBrokers(1, 2, 3);
      load.awaitProgress();
      load.verify(cluster);
    }
    LocalCluster.assertOnceAndInOrder(cluster.readAll(later), 20);
    assertThat(cluster.inZooKeeper().all(UserNode.class))
        .extracting(UserNode::name)
        .containsExactly("alice");
    assertThat(cluster.admin().users().describe("alice").acls())
        .containsExactly(new Acl(Right.READ, Resource.topic(kept)));
    assertThat(cluster.admin().listTopics()).extracting("name").doesNotContain(deleted);
    eventually()
        .untilAsserted(
            () ->
                assertThat(cluster.data(1).resolve("partitions"))
                    .isDirectoryNotContaining("glob:**/" + deleted + "-*"));
  }

  @Test
  @Tag("long")
  void aMoveThatWasUnderWayIsFinished() throws Exception {
    String topic = cluster.newTopic(2, 2, Map.of());
    try (var load = new NumberedLoad(topic);
        var producer = patientProducer()) {
      load.start(producer, 1, 1000);
      IntStream.range(0, 10).forEach(i -> load.awaitProgress());
      cluster.admin().alterSettings(Map.of("throttle", "1KB"));
      cluster.admin().alterTopic(topic, 3, Map.of());
      eventually()
          .until(
              () ->
                  cluster
                      .inZooKeeper()
                      .all(PartitionNode.class)
                      .anyMatch(node -> node.replicas().size() == 3));
      cluster.stopBrokers();
      cluster.restartZooKeeper(FileOps::deleteTree);

      recover("--yes", cluster.data(1), cluster.data(2), cluster.data(3)).exits(0);
      assertThat(cluster.inZooKeeper().all(PartitionNode.class))
          .anyMatch(node -> node.assignment().move() != null);
      startBrokers(1, 2, 3);
      cluster.admin().alterSettings(Map.of("throttle", "unlimited"));
      eventually()
          .untilAsserted(
              () ->
                  assertThat(cluster.admin().describeTopic(topic).partitions())
                      .allMatch(partition -> partition.inSync().size() == 3));
      load.verify(cluster);
    }
  }

  private Producer<String, String> patientProducer() {
    return cluster.producer().deliveryTimeout(Duration.ofMinutes(8)).connect();
  }
}
