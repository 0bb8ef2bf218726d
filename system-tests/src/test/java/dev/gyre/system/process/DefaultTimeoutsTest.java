package dev.gyre.system.process;

import java.time.Duration;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** Faults at their full length, against brokers with no setting changed. */
@Tag("long")
class DefaultTimeoutsTest extends FaultTest {
  @Test
  void aLongCollectorPauseChangesNothing() {
    assertPausesChangeNothing(Duration.ofSeconds(2));
  }

  @Test
  void recordsFlowWhileZooKeeperIsDeadForAMinute() throws Exception {
    assertOutageChangesNoLeader(
        () -> {
          zooKeeper.kill();
          traffic.keepFlowing(Traffic.PARTITIONS, Duration.ofMinutes(1));
          startZooKeeper();
        });

    int controller = roles.controller();
    cluster.kill(controller);
    traffic.awaitProgress();
    cluster.start(controller);
  }
}
