package dev.gyre.broker.cluster;

import static dev.gyre.protocol.ErrorCode.INVALID_REQUEST;
import static dev.gyre.protocol.ErrorCode.INVALID_SETTING;
import static dev.gyre.protocol.ErrorCode.LIMIT_EXCEEDED;
import static org.assertj.core.api.Assertions.assertThat;

import dev.gyre.broker.settings.Scaling;
import dev.gyre.protocol.ErrorCode;
import dev.gyre.ring.Reshape;
import dev.gyre.zookeeper.CatalogNode;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class ElasticRulesTest extends ClusterFixture {
  private Peer broker;
  private ClusterAdmin admin;

  @BeforeEach
  void createTopic() throws IOException {
    broker = start(1);
    admin = broker.admin();
    admin.createTopic("orders", 2, 1, Map.of("elastic", "true")).join();
  }

  @Test
  void contradictorySettingsAreRefusedHoweverTheyComeTogether() {
    assertRefused(
        admin.createTopic("both", 1, 1, Map.of("elastic", "true", "compact", "true")),
        INVALID_SETTING,
        "both compacted and elastic");
    assertRefused(alter("compact", "true"), INVALID_SETTING, "both compacted and elastic");
    assertRefused(alter("min-partitions", "257"), INVALID_SETTING, "max-partitions is 256");
    assertRefused(alter("max-partitions", "1"), INVALID_SETTING, "2 original partitions");
    assertRefused(alter("merge-below", "6MB"), INVALID_SETTING, "split-above is 10MB");

    alter("split-above", "4KB").join();
    assertThat(scaling().mergeBelow()).isEqualTo(1024);
    alter("split-above", "never").join();
    assertThat(scaling().mergeBelow()).isZero();
    alter("merge-below", "2KB").join();
    assertRefused(alter("split-above", "3KB"), INVALID_SETTING, "merge-below cannot be 2KB");
  }

  @Test
  void onlyPossibleReshapesAreStoredAndTheyKeepATopicElastic() {
    assertRefused(admin.addPartitions("orders", 3), INVALID_REQUEST, "grows by `gyre topic split`");
    alter("elastic", "false").join();
    assertRefused(reshape(Reshape.split(0, 9)), INVALID_REQUEST, "is not elastic");
    alter("elastic", "true").join();

    // It never completes here, where no leader stores an end.
    reshape(Reshape.split(0, 9));
    eventually().until(() -> topic().partitions() == 4);
    assertRefused(alter("elastic", "false"), INVALID_SETTING, "has to stay elastic");
    assertRefused(reshape(Reshape.split(0, 5)), INVALID_REQUEST, "0 is sealed");
    assertRefused(reshape(new Reshape(List.of(0, 1), 0)), INVALID_REQUEST, "0 is sealed");
    assertRefused(reshape(new Reshape(List.of(3, 1), 0)), INVALID_REQUEST, "not adjacent");
    assertRefused(reshape(Reshape.split(2, 9)), INVALID_REQUEST, "cannot be cut at point 9");
    assertRefused(reshape(Reshape.split(4, 9)), INVALID_REQUEST, "no partition 4");

    var full = new CatalogNode(5, TopicRules.MAX_CLUSTER_PARTITIONS - 1);
    inspect((session, mirror) -> session.commit(List.of(mirror.refresh().catalog().replace(full))));
    assertRefused(reshape(Reshape.split(1, 9)), LIMIT_EXCEEDED, "at most 50000");
    assertThat(stored().topic("orders").orElseThrow().node().reshapes()).hasSize(1);
  }

  @Test
  void settingsAreConfirmedOnlyWhileZooKeeperHasThem() {
    Topic before = topic();
    admin.confirmSettings(before).join();
    alter("retention-size", "1GB").join();
    assertRefused(admin.confirmSettings(before), ErrorCode.UNAVAILABLE, "just changed");
  }

  @Test
  void automaticMergesLeaveHalfOfTheRoomToOthers() {
    reshape(Reshape.split(0, 9));
    eventually().until(() -> topic().partitions() == 4);
    var half = new CatalogNode(5, TopicRules.MAX_CLUSTER_PARTITIONS / 2);
    inspect((session, mirror) -> session.commit(List.of(mirror.refresh().catalog().replace(half))));
    var merge = new Reshape(List.of(2, 3), 9);

    assertRefused(
        admin.reshapeByLoad("orders", topic().id(), merge),
        LIMIT_EXCEEDED,
        "Automatic merges stop");
    admin.reshapeByLoad("orders", topic().id(), Reshape.split(1, 9));
    reshape(merge);
    eventually().until(() -> topic().partitions() == 7);
  }

  private CompletableFuture<Void> alter(String key, String value) {
    return admin.alterTopic("orders", 0, Map.of(key, value));
  }

  private CompletableFuture<Void> reshape(Reshape reshape) {
    return admin.reshape("orders", topic().id(), reshape);
  }

  private Scaling scaling() {
    return topic().settings().scaling();
  }

  private Topic topic() {
    return broker.view().topic("orders").orElseThrow();
  }
}
