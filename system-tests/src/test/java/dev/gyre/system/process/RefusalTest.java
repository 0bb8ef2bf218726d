package dev.gyre.system.process;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.nio.file.Path;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

/** An operator's mistakes get an explanation, and harm no broker's records. */
@Tag("long")
class RefusalTest extends ProcessTest {
  private Cluster cluster;

  @BeforeAll
  void startABrokerWithARecord() throws IOException {
    int port = Ports.free();
    Cluster.startZooKeeper(terminal, port);
    cluster = new Cluster(terminal, Ports.address(port), 1);
    terminal.gyre("topic", "create", "kept", "--partitions", 1, "--replicas", 1).succeeds();
    terminal.gyre("produce", "kept").type("precious\n").endInput().succeeds();
  }

  @Test
  void aPortInUseIsNamed() throws IOException {
    try (var taken = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
      int port = taken.getLocalPort();
      Child broker = Cluster.launchBroker(terminal, 2, cluster.zooKeeper(), Path.of("two"), port);
      Child zooKeeper = terminal.gyre("zookeeper", "--data", "unused", "--port", port);

      assertThat(broker.refusal()).contains(String.valueOf(port), "in use");
      assertThat(zooKeeper.refusal()).contains(String.valueOf(port), "in use");
    }
  }

  @Test
  void aSecondBrokerWithTheSameIdIsRefused() {
    Child twin = broker(1, cluster.zooKeeper(), Path.of("twin"));

    assertThat(twin.refusal()).containsIgnoringCase("broker 1");
    assertRecordIsKept();
  }

  @Test
  void aSecondBrokerOnTheSameDirectoryIsRefused() {
    Child twin = broker(1, cluster.zooKeeper(), cluster.data(1));

    assertThat(twin.refusal()).contains(cluster.data(1).toString(), "locked");
    assertRecordIsKept();
  }

  @Test
  void aBrokerWithDataRefusesAnEmptyOrForeignZooKeeper() {
    int port = Ports.free();
    String other = Ports.address(port);
    Child zooKeeper = Cluster.startZooKeeper(terminal, port);
    cluster.broker(1).stop();
    try {
      assertThat(broker(1, other, cluster.data(1)).refusal()).contains("ZooKeeper", "cluster");

      broker(7, other, Path.of("stranger")).awaitReady().stop();
      assertThat(broker(1, other, cluster.data(1)).refusal()).contains("ZooKeeper", "cluster");
    } finally {
      zooKeeper.kill();
      cluster.start(1);
    }
    assertRecordIsKept();
  }

  /** The limit is far below the minute or two for which clients retry once they are connected. */
  @Test
  @Timeout(40)
  void aMissingClusterIsReportedWithoutRetrying() throws IOException {
    try (var reserved = new Socket()) {
      reserved.bind(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0));
      String nobody = Ports.address(reserved.getLocalPort());
      Child produce = terminal.gyre("produce", "kept", "--server", nobody);
      Child consume = terminal.gyre("consume", "kept", "--server", nobody);
      Child list = terminal.gyre("topic", "list", "--server", nobody);

      assertThat(produce.refusal()).contains(nobody);
      assertThat(consume.refusal()).contains(nobody);
      assertThat(list.refusal()).contains(nobody);
    }
  }

  private Child broker(int id, String zooKeeper, Path data) {
    return Cluster.launchBroker(terminal, id, zooKeeper, data, Ports.free());
  }

  private void assertRecordIsKept() {
    assertThat(terminal.gyre("consume", "kept", "--until-end").succeeds().out())
        .isEqualTo("precious\n");
  }
}
