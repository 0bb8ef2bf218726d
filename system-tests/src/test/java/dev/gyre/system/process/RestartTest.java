package dev.gyre.system.process;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.Map;
import java.util.Random;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** Servers end and return. Sessions last a minute, so nothing here can wait for one to expire. */
@Tag("long")
class RestartTest extends FaultTest {
  RestartTest() {
    super("session-timeout=60s", "lag-timeout=2s");
  }

  @Test
  void aKilledBrokerIsReplacedWhileItIsStillRegistered() {
    int controller = roles.controller();
    killAndRestart(controller);
    cluster.othersThan(controller).forEach(this::killAndRestart);
  }

  @Test
  void killingAllBrokersAtOnceLosesNothing() {
    cluster.kill(cluster.ids());
    cluster.start(cluster.ids());
  }

  @Test
  void aTerminatedBrokerHandsOverBeforeItExits() {
    for (int id : cluster.ids()) {
      cluster.broker(id).stop();
      assertThat(roles.partitions())
          .allSatisfy(partition -> assertThat(partition.leader()).isIn(cluster.othersThan(id)));
      traffic.awaitProgress();

      cluster.start(id);
      roles.awaitAll("whole in-sync sets", p -> p.inSync().containsAll(p.replicas()));
    }
  }

  @Test
  void brokersOutliveARestartOfZooKeeper() throws Exception {
    zooKeeper.stop();
    traffic.awaitProgress();
    startZooKeeper();
    assertANewTopicWorks();
  }

  /** No round waits for the last one's brokers to catch up, so kills land on unfinished work. */
  @Test
  void brokersThatAreKilledAgainAndAgainLoseNothing() {
    var random = new Random(1);
    for (int round = 0; round < 6; round++) {
      int id = cluster.ids().get(random.nextInt(cluster.ids().size()));
      List<Integer> victims =
          List.of(List.of(id), cluster.othersThan(id), cluster.ids()).get(round % 3);
      cluster.kill(victims);
      cluster.start(victims);
      traffic.awaitProgress();
    }
  }

  private void killAndRestart(int id) {
    Map<Integer, Long> sessions = roles.sessions();
    assertThat(roles.partitions()).anyMatch(partition -> partition.leader() == id);

    cluster.kill(id);

    roles.awaitReplaced(id);
    traffic.awaitProgress();
    // Only its refused port can have told the others.
    assertThat(roles.sessions()).isEqualTo(sessions);
    assertThat(roles.controller()).isNotEqualTo(id);

    cluster.start(id);
    traffic.awaitRecovery();
  }
}
