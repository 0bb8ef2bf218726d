package dev.gyre.zookeeper;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import java.io.IOException;
import java.net.BindException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.time.Duration;
import java.util.List;
import java.util.Objects;
import java.util.UUID;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class EmbeddedZooKeeperTest {
  private static final String HOST = "127.0.0.1";
  private static final Duration TIMEOUT = Duration.ofSeconds(6);

  @TempDir Path data;

  @Test
  void keepsItsDataAcrossARestartOnTheSamePort() throws IOException {
    UUID cluster;
    int port;
    try (var server = EmbeddedZooKeeper.start(data, HOST, 0)) {
      port = server.port();
      cluster = clusterAt(server);
    }
    try (var server = EmbeddedZooKeeper.start(data, HOST, port)) {
      assertThat(server.connectString()).isEqualTo(HOST + ":" + port);
      assertThat(clusterAt(server)).isEqualTo(cluster);
    }
  }

  @Test
  void onlyItsOwnerCanReadWhatItStores() throws IOException {
    EmbeddedZooKeeper.start(data, HOST, 0).close();

    Path state = data.resolve("version-2");
    assertThat(state).isDirectoryContaining("glob:**/snapshot.*");
    assertThat(PosixFilePermissions.toString(Files.getPosixFilePermissions(state)))
        .isEqualTo("rwx------");
  }

  @ParameterizedTest
  @CsvSource({"6000, 6000", "2000, 2000", "90000, 60000"})
  void reportsTheSessionTimeoutThatWasGranted(long wanted, long granted) throws IOException {
    try (var server = EmbeddedZooKeeper.start(data, HOST, 0);
        var session = Session.open(server.connectString(), Duration.ofMillis(wanted))) {
      assertThat(session.timeout()).hasMillis(granted);
    }
  }

  @Test
  void refusesADirectoryInUse() throws IOException {
    try (var first = EmbeddedZooKeeper.start(data, HOST, 0)) {
      assertThatThrownBy(() -> EmbeddedZooKeeper.start(data, HOST, 0))
          .hasMessageContaining("Another ZooKeeper server is using " + data);
      assertThat(clusterAt(first)).isNotNull();
    }
  }

  @Test
  void refusesAPortInUseAndLeavesItsDirectoryFree() throws IOException {
    try (var taken = new ServerSocket(0, 1, InetAddress.getByName(HOST))) {
      assertThatThrownBy(() -> EmbeddedZooKeeper.start(data, HOST, taken.getLocalPort()))
          .isInstanceOf(BindException.class)
          .hasMessageContaining("cannot listen on " + HOST + ":" + taken.getLocalPort());
    }
    EmbeddedZooKeeper.start(data, HOST, 0).close();
  }

  @Test
  void anEnsembleOutlivesItsLeader() throws IOException {
    List<EnsemblePeer> peers = peers(3);
    // Of the first two to start, the higher id leads.
    try (var first =
            EmbeddedZooKeeper.start(data.resolve("1"), HOST, 0, new Ensemble(1, peers), null);
        var leader =
            EmbeddedZooKeeper.start(data.resolve("2"), HOST, 0, new Ensemble(2, peers), null)) {
      UUID cluster = eventualClusterAt(first);
      try (var third =
          EmbeddedZooKeeper.start(data.resolve("3"), HOST, 0, new Ensemble(3, peers), null)) {
        leader.close();
        assertThat(eventualClusterAt(third)).isEqualTo(cluster);
      }
    }
  }

  @Test
  void refusesPeersThatDoNotMakeAnEnsemble() {
    var one = EnsemblePeer.parse("1=127.0.0.1:2888:3888");
    var two = EnsemblePeer.parse("2=[::1]:2889:3889");
    assertThatThrownBy(() -> new Ensemble(3, List.of(one, two)))
        .hasMessageContaining("must name this server, id 3");
    assertThatThrownBy(() -> new Ensemble(1, List.of(one, one))).hasMessageContaining("id 1 twice");
    assertThatThrownBy(() -> EnsemblePeer.parse("zk1:2888")).hasMessageContaining("ID=HOST:");
  }

  static List<EnsemblePeer> peers(int count) {
    List<Integer> ports = freePorts(2 * count);
    return IntStream.range(0, count)
        .mapToObj(
            i ->
                EnsemblePeer.parse(
                    "%d=%s:%d:%d".formatted(i + 1, HOST, ports.get(i), ports.get(i + count))))
        .toList();
  }

  private static UUID eventualClusterAt(EmbeddedZooKeeper server) {
    return await()
        .atMost(Duration.ofMinutes(1))
        .ignoreException(StoreException.class)
        .until(() -> clusterAt(server), Objects::nonNull);
  }

  private static UUID clusterAt(EmbeddedZooKeeper server) {
    try (var session = Session.open(server.connectString(), TIMEOUT)) {
      return StateMirror.open(session, null).refresh().clusterId();
    }
  }

  /** Below the range from which the system hands out ports, so none is taken before it is used. */
  private static List<Integer> freePorts(int count) {
    int start = 10_000 + (int) (ProcessHandle.current().pid() % 2_000) * 10;
    return IntStream.range(start, 32_000)
        .filter(port -> isFree(port))
        .limit(count)
        .boxed()
        .toList();
  }

  private static boolean isFree(int port) {
    try (var probe = new ServerSocket(port, 1, InetAddress.getByName(HOST))) {
      return probe.isBound();
    } catch (IOException taken) {
      return false;
    }
  }
}
