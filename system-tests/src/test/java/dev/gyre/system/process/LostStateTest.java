package dev.gyre.system.process;

import dev.gyre.protocol.Address;
import java.nio.file.Path;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** Every server is killed under load, and ZooKeeper comes back without its data. */
@Tag("long")
class LostStateTest extends FaultTest {

  LostStateTest() {
    super("lag-timeout=2s");
  }

  @Test
  void zooKeeperHasLostEverything() throws Exception {
    // The one that returns with the shortest logs must not come to lead with those.
    cluster.kill(1);
    roles.awaitReplaced(1);
    traffic.awaitProgress();
    cluster.kill(cluster.othersThan(1));
    zooKeeper.stop();
    terminal.start("rm", "-r", zooKeeperData()).succeeds();
    startZooKeeper();

    terminal
        .gyre(
            "recover",
            "--zookeeper",
            cluster.zooKeeper(),
            "--yes",
            cluster.data(1),
            cluster.data(2),
            cluster.data(3))
        .succeeds();
    cluster.start(cluster.ids());
    assertANewTopicWorks();
  }

  private Path zooKeeperData() {
    return terminal
        .directory()
        .resolve("zookeeper " + Address.parseAll(cluster.zooKeeper()).get(0).port());
  }
}
