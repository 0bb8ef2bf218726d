package dev.gyre.system.process;

import static org.assertj.core.api.Assertions.assertThat;

import dev.gyre.client.Serdes;
import dev.gyre.producer.Producer;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** Faults that take a session's expiry to resolve: silence, and the loss of brokers or disks. */
class ExpiryTest extends FaultTest {
  private static final Duration SESSION = Duration.ofSeconds(4);

  ExpiryTest() {
    super("session-timeout=" + SESSION.toSeconds() + "s", "lag-timeout=3s");
  }

  @Test
  void aShortPauseChangesNothing() {
    assertPausesChangeNothing(Duration.ofMillis(400));
  }

  /** It wakes with requests from the producers in its sockets, and takes itself for the leader. */
  @Test
  @Tag("long")
  void aControllerAndLeaderFrozenPastItsSessionIsReplaced() {
    freezePastSession(roles.controller());
  }

  @Test
  @Tag("long")
  void aLeaderFrozenPastItsSessionIsReplaced() {
    freezePastSession(cluster.othersThan(roles.controller()).get(0));
  }

  @Test
  @Tag("long")
  void recordsFlowWhileZooKeeperIsFrozenPastEverySession() throws Exception {
    // A client waits two thirds of a session for a sign of life, and a whole one to reconnect.
    Duration outage = SESSION.multipliedBy(2);
    assertOutageChangesNoLeader(
        () -> whileFrozen(zooKeeper, () -> traffic.keepFlowing(Traffic.PARTITIONS, outage)));
  }

  @Test
  void aWipedBrokerRefills() {
    loseDisk(roles.controller());
  }

  /** In the end no directory is left that took the first records from a producer. */
  @Test
  @Tag("long")
  void everyDiskCanBeLostInTurn() {
    cluster.ids().forEach(this::loseDisk);
  }

  @Test
  @Tag("long")
  void partitionsWithoutASafeLeaderReturnWithABrokerThatTheyWaitFor() {
    cluster.broker(3).stop();
    roles.awaitReplaced(3);
    traffic.awaitProgress();
    leaveOnlyBroker3();

    cluster.start(2);
    traffic.awaitProgress();
    cluster.start(1);
  }

  @Test
  @Tag("long")
  void recoverAcceptsTheLossOfWhatOnlyMissingBrokersHold() throws Exception {
    traffic.stop();
    cluster.broker(3).stop();
    roles.awaitReplaced(3);
    // These stay out of the history, so the checker objects if any of them is seen again.
    try (var producer =
        Producer.builder(cluster.servers(), Serdes.string(), Serdes.string()).connect()) {
      for (int i = 0; i < 100; i++) {
        producer.send(topic, "doomed-" + i, "-1", (receipt, failure) -> {});
      }
    }
    leaveOnlyBroker3();

    assertThat(terminal.gyre("recover", topic, "--yes").succeeds().err())
        .contains("takes no writes until 2 replicas are in sync");

    roles.awaitAll("broker 3 as leader", partition -> partition.leader() == 3);
    traffic.start();
    cluster.start(List.of(1, 2));
  }

  private void freezePastSession(int id) {
    assertThat(roles.partitions()).anyMatch(partition -> partition.leader() == id);
    whileFrozen(
        cluster.broker(id),
        () -> {
          roles.awaitExpiry(id);
          roles.awaitReplaced(id);
          traffic.awaitProgress();
        });
  }

  private void loseDisk(int id) {
    cluster.kill(id);
    cluster.wipe(id);
    cluster.start(id);
    traffic.awaitRecovery();
  }

  /** Broker 3 is stopped and behind. It returns when the other two are gone, and must not lead. */
  private void leaveOnlyBroker3() {
    cluster.kill(List.of(1, 2));
    cluster.start(3);
    roles.awaitExpiry(1);
    roles.awaitExpiry(2);
    roles.awaitAll("offline partitions", partition -> partition.leader() == -1);

    assertThat(terminal.gyre("health").exitsWith(1).out().lines())
        .filteredOn(line -> line.startsWith(topic + "/"))
        .hasSameSizeAs(Traffic.PARTITIONS)
        .allSatisfy(
            line -> assertThat(line).containsPattern("waits for brokers? (1\\D+2|2\\D+1)\\b"));
    assertThat(roles.partitions()).allMatch(partition -> partition.leader() == -1);
  }
}
