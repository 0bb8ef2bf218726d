package dev.gyre.system.process;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.TestInfo;

/**
 * ZooKeeper and three brokers, shared by the tests of a class. Each test runs under {@link Traffic}
 * of its own, and passes only if the cluster then recovers and the history is sound.
 */
abstract class FaultTest extends ProcessTest {
  private final int zooKeeperPort = Ports.free();
  private final String[] settings;
  private int topics;

  Child zooKeeper;
  Cluster cluster;
  String topic;
  Traffic traffic;
  Roles roles;

  FaultTest(String... settings) {
    this.settings = settings;
  }

  @BeforeAll
  void startCluster() {
    // These servers live for seconds, and the optimizing compiler would take much of their CPU.
    terminal.export("GYRE_JAVA_OPTS", "-XX:TieredStopAtLevel=1");
    startZooKeeper();
    cluster = new Cluster(terminal, Ports.address(zooKeeperPort), 3, settings);
  }

  @BeforeEach
  void startTraffic(TestInfo test) {
    topic = test.getTestMethod().orElseThrow().getName() + "-" + ++topics;
    traffic = new Traffic(cluster, topic);
    roles = traffic.roles();
  }

  @AfterEach
  void checkHistory() throws Exception {
    try (Traffic finished = traffic) {
      assertThat(cluster.ids().stream().map(cluster::broker))
          .as("brokers")
          .allMatch(broker -> broker.process().isAlive(), "running");
      finished.verify();
    }
  }

  void startZooKeeper() {
    zooKeeper = Cluster.startZooKeeper(terminal, zooKeeperPort);
  }

  /** Runs the action between SIGSTOP and SIGCONT. */
  void whileFrozen(Child server, Runnable action) {
    terminal.signal("STOP", List.of(server));
    try {
      action.run();
    } finally {
      terminal.signal("CONT", List.of(server));
    }
  }

  /** Freezes each broker in turn, and expects that nobody makes anything of it. */
  void assertPausesChangeNothing(Duration pause) {
    List<Roles.Partition> before = roles.partitions();
    Map<Integer, Long> sessions = roles.sessions();
    int controller = roles.controller();

    for (int id : cluster.ids()) {
      whileFrozen(cluster.broker(id), () -> Patience.sleep(pause));
      traffic.awaitProgress();
    }

    assertThat(roles.partitions()).isEqualTo(before);
    assertThat(roles.sessions()).isEqualTo(sessions);
    assertThat(roles.controller()).isEqualTo(controller);
  }

  /** Expects that the outage costs every broker its session, and no partition its leader. */
  void assertOutageChangesNoLeader(Runnable outage) throws Exception {
    List<Roles.Partition> partitions = roles.partitions();
    Map<Integer, Long> sessions = roles.sessions();

    outage.run();

    Patience.await("new sessions")
        .untilAsserted(
            () ->
                assertThat(roles.sessions().values())
                    .hasSameSizeAs(cluster.ids())
                    .doesNotContainAnyElementsOf(sessions.values()));
    assertANewTopicWorks();
    assertThat(roles.partitions()).isEqualTo(partitions);
  }

  /** That takes a controller, and every broker's watch on ZooKeeper. */
  void assertANewTopicWorks() throws Exception {
    try (var later = new Traffic(cluster, topic + "-later")) {
      later.verify();
    }
  }
}
