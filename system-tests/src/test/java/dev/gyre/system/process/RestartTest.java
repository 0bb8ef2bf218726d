package dev.gyre.system.process;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.gyre.client.Admin;
import java.time.Duration;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** Servers die and return under load. No send fails, and no record is lost, repeated or moved. */
class RestartTest extends ProcessTest {
  private final int zooKeeperPort = Ports.free();
  private Child zooKeeper;
  private Cluster cluster;

  @BeforeAll
  void startCluster() {
    zooKeeper = Cluster.startZooKeeper(terminal, zooKeeperPort);
    cluster = new Cluster(terminal, Ports.address(zooKeeperPort), 3);
  }

  @Test
  void killedBrokersLoseNothing() throws Exception {
    killBrokers("killed", 1);
  }

  @Test
  @Tag("long")
  void brokersThatAreKilledAgainAndAgainLoseNothing() throws Exception {
    killBrokers("killed-often", 5);
  }

  @Test
  void aTerminatedBrokerExitsCleanlyAndLosesNothing() throws Exception {
    try (var traffic = new Traffic(cluster.servers(), "terminated")) {
      int id = controller();
      cluster.broker(id).stop();
      cluster.launch(id).awaitReady();
      traffic.awaitProgress();
      traffic.verify();
    }
  }

  @Test
  void brokersOutliveARestartOfZooKeeper() throws Exception {
    try (var traffic = new Traffic(cluster.servers(), "before")) {
      zooKeeper.stop();
      traffic.awaitProgress();
      zooKeeper = Cluster.startZooKeeper(terminal, zooKeeperPort);
      traffic.awaitProgress();
      traffic.verify();
    }
    // Creating a topic takes a controller, and every broker's watch on ZooKeeper.
    try (var traffic = new Traffic(cluster.servers(), "after")) {
      traffic.verify();
    }
    assertThat(cluster.ids()).allMatch(id -> cluster.broker(id).process().isAlive());
  }

  /** Each round kills the controller, then another broker, then all of them at once. */
  private void killBrokers(String topic, int rounds) throws Exception {
    try (var traffic = new Traffic(cluster.servers(), topic)) {
      for (int round = 0; round < rounds; round++) {
        killAndRestart(traffic, controller());
        killAndRestart(traffic, controller() % cluster.ids().size() + 1);
        killAndRestart(traffic, cluster.ids().toArray(Integer[]::new));
      }
      traffic.verify();
    }
  }

  private void killAndRestart(Traffic traffic, Integer... ids) {
    for (int id : ids) {
      cluster.broker(id).kill();
    }
    for (int id : ids) {
      cluster.launch(id);
    }
    for (int id : ids) {
      cluster.broker(id).awaitReady();
    }
    traffic.awaitProgress();
  }

  private int controller() {
    try (var admin = Admin.connect(cluster.servers())) {
      return await("a controller")
          .atMost(Duration.ofMinutes(1))
          .until(() -> admin.health().controller(), id -> id > 0);
    }
  }
}
