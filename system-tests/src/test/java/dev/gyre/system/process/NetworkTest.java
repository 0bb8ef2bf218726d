package dev.gyre.system.process;

import static org.assertj.core.api.Assertions.assertThat;

import dev.gyre.system.process.ContainerCluster.Link;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInfo;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.CleanupMode;
import org.junit.jupiter.api.io.TempDir;

/**
 * A broker silently loses one kind of link. It is always the controller, which also leads a third
 * of the partitions. Each test passes only if the cluster then recovers and the history is sound.
 */
@Tag("long")
@EnabledOnOs(value = OS.LINUX, disabledReason = "Only Linux reaches containers by their addresses.")
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
class NetworkTest {
  private static final Duration SESSION = Duration.ofSeconds(4);

  private ContainerCluster cluster;
  private Traffic traffic;
  private Roles roles;
  private int victim;

  @BeforeAll
  void startCluster(@TempDir(cleanup = CleanupMode.ON_SUCCESS) Path directory) throws IOException {
    cluster = new ContainerCluster(directory);
    GyreContainer.assumeAnEngine();
    cluster.start("--set lag-timeout=3s --set session-timeout=" + SESSION.toSeconds() + "s");
  }

  @BeforeEach
  void startTraffic(TestInfo test) {
    traffic = new Traffic(cluster, test.getTestMethod().orElseThrow().getName());
    roles = traffic.roles();
    victim = roles.controller();
    assertThat(roles.partitions()).anyMatch(partition -> partition.leader() == victim);
  }

  @AfterEach
  void checkHistory() throws Exception {
    try (Traffic finished = traffic) {
      finished.verify();
    }
  }

  @AfterAll
  void stopCluster() throws IOException {
    cluster.close();
  }

  @Test
  void aBrokerCutFromItsPeersIsReplacedThoughItsSessionLives() {
    long session = roles.sessions().get(victim);
    cluster.whileCut(
        victim,
        Link.PEERS,
        () -> {
          roles.awaitReplaced(victim);
          traffic.awaitProgress();
          assertThat(roles.sessions()).containsEntry(victim, session);
        });
  }

  /** Clients still reach it, and it cannot read that it was deposed. It may go on following. */
  @Test
  void aBrokerCutFromZooKeeperLosesItsLeadership() {
    cluster.whileCut(
        victim,
        Link.ZOOKEEPER,
        () -> {
          roles.awaitExpiry(victim);
          roles.awaitAll("other leaders", p -> cluster.othersThan(victim).contains(p.leader()));
          traffic.keepFlowing(Traffic.PARTITIONS, Duration.ofSeconds(2));
          assertThat(roles.controller()).isNotEqualTo(victim);
        });
  }

  /** The cluster sees no fault, so the broker's own partitions wait until the link is back. */
  @Test
  void aBrokerCutFromClientsHoldsUpOnlyThePartitionsThatItLeads() {
    List<Roles.Partition> before = roles.partitions();
    List<Integer> ledByOthers =
        before.stream()
            .filter(partition -> partition.leader() != victim)
            .map(Roles.Partition::id)
            .toList();
    cluster.whileCut(
        victim,
        Link.CLIENTS,
        () -> {
          int mark = traffic.mark();
          traffic.keepFlowing(ledByOthers, SESSION.plusSeconds(2));
          assertThat(traffic.progressSince(mark)).isEqualTo(ledByOthers);
        });
    traffic.awaitProgress();
    assertThat(roles.partitions()).isEqualTo(before);
  }

  /** A lock that names its holder by process id would seem to be held still. */
  @Test
  void aBrokerRestartsUnderTheSameProcessId() throws Exception {
    assertThat(cluster.firstProcess(victim)).contains("dev.gyre.cli.Gyre broker");

    cluster.killAndRestart(victim);

    assertThat(cluster.firstProcess(victim)).contains("dev.gyre.cli.Gyre broker");
  }
}
