package dev.gyre.broker.recovery;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.gyre.broker.Broker;
import dev.gyre.broker.disk.LocalDisk;
import dev.gyre.broker.settings.BrokerSettings;
import dev.gyre.broker.store.Inventory;
import dev.gyre.client.Admin;
import dev.gyre.zookeeper.EmbeddedZooKeeper;
import dev.gyre.zookeeper.Rewrite;
import dev.gyre.zookeeper.Session;
import dev.gyre.zookeeper.Snapshot;
import dev.gyre.zookeeper.TopicNode;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.atomic.AtomicInteger;
import org.apache.zookeeper.Op;
import org.apache.zookeeper.ZooKeeper;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

/** One broker on a real ZooKeeper, and the copy of the state in its directory. */
@Timeout(300)
class StateKeeperTest {
  @TempDir Path root;
  private final AtomicInteger refusals = new AtomicInteger();
  private volatile boolean full;
  private EmbeddedZooKeeper zookeeper;
  private Broker broker;
  private Admin admin;

  @BeforeEach
  void start() throws IOException {
    zookeeper = EmbeddedZooKeeper.start(root.resolve("zookeeper"), "127.0.0.1", 0);
    var given =
        Map.of(
            "id",
            "1",
            "zookeeper",
            zookeeper.connectString(),
            "data",
            "" + root.resolve("broker"),
            "port",
            "0");
    broker =
        Broker.start(
            BrokerSettings.of(given),
            new LocalDisk() {
              @Override
              public Path stage(Path file, byte[] content) throws IOException {
                if (full && file.endsWith("cluster")) {
                  refusals.incrementAndGet();
                  throw new IOException("No space left on device");
                }
                return super.stage(file, content);
              }
            });
    admin = Admin.connect(broker.address().toString());
    admin.alterSettings(Map.of("auto-rebalance", "false"));
  }

  @AfterEach
  void stop() {
    admin.close();
    broker.close();
    zookeeper.close();
  }

  @Test
  void aCopyThatCannotBeSavedHoldsNothingUpAndIsSavedLater() throws IOException {
    full = true;
    admin.createTopic("orders", 1, 1, Map.of());
    await().atMost(Duration.ofMinutes(2)).until(() -> refusals.get() > 0);
    assertThat(copy().all(TopicNode.class)).isEmpty();

    full = false;
    broker.close();
    assertThat(copy().all(TopicNode.class)).hasSize(1);
    assertThat(Files.getPosixFilePermissions(file()))
        .isEqualTo(PosixFilePermissions.fromString("rw-------"));
  }

  @Test
  void aTopicWhoseNodesSomethingElseDeletesStaysInTheCopy() throws Exception {
    admin.createTopic("orders", 1, 1, Map.of());
    Snapshot marked =
        await()
            .atMost(Duration.ofMinutes(2))
            .until(
                this::copy,
                copy -> copy.partitionCount() == 1 && copy.keptBy(1).equals(copy.stamp()));
    TopicNode topic = marked.only(TopicNode.class).orElseThrow();
    try (var client = new ZooKeeper(zookeeper.connectString(), 60_000, event -> {})) {
      String path = "/gyre" + topic.path();
      client.multi(List.of(Op.delete(path + "/0", -1), Op.delete(path, -1)));
    }
    await().atMost(Duration.ofMinutes(2)).until(() -> admin.listTopics().isEmpty());
    broker.close();

    try (Session session = Session.open(zookeeper.connectString(), Duration.ofSeconds(60))) {
      var plan =
          new Rebuild(
              Rewrite.begin(session).found(),
              List.of(Report.read(root.resolve("broker"))),
              Set.of());
      assertThat(plan.isNeeded()).isTrue();
      assertThat(plan.topics()).containsExactly(topic);
    }
  }

  private Snapshot copy() throws IOException {
    return ClusterFile.read(file());
  }

  private Path file() {
    return Inventory.clusterFile(root.resolve("broker"));
  }
}
