package dev.gyre.broker.cluster;

import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import dev.gyre.protocol.Address;
import dev.gyre.protocol.ErrorCode;
import dev.gyre.protocol.message.Metadata;
import dev.gyre.protocol.message.PartitionInfo;
import dev.gyre.zookeeper.ClusterState;
import dev.gyre.zookeeper.Credentials;
import dev.gyre.zookeeper.EmbeddedZooKeeper;
import dev.gyre.zookeeper.Session;
import dev.gyre.zookeeper.StateMirror;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.function.BiFunction;
import java.util.function.Consumer;
import org.awaitility.core.ConditionFactory;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.io.TempDir;

/** A real ZooKeeper, and brokers that are nothing but their membership. */
abstract class ClusterFixture {
  /** Longer than {@link #eventually()} waits, so nothing that a test sees is due to an expiry. */
  static final Duration LONG_SESSION = Duration.ofSeconds(60);

  static final Duration SHORT_SESSION = Duration.ofSeconds(3);

  /** The link's port doubles as the broker's address, since it is one that the test owns. */
  record Peer(Cluster cluster, Link link, Self self) {
    ClusterAdmin admin() {
      return cluster.admin();
    }

    ClusterView view() {
      return cluster.view();
    }

    void join(Self as, Consumer<ClusterView> listener) {
      cluster.join(as, listener, () -> CompletableFuture.completedFuture(List.of()));
    }

    List<PartitionInfo> led() {
      return led(view());
    }

    /** The partitions that show in the view, and that this very run leads. */
    List<PartitionInfo> led(ClusterView view) {
      return view.metadata(List.of()).topics().stream()
          .flatMap(
              topic ->
                  topic.partitions().stream()
                      .filter(
                          partition ->
                              cluster
                                  .incarnation()
                                  .equals(
                                      view.state()
                                          .partitions()
                                          .get(topic.id())
                                          .get(partition.id())
                                          .node()
                                          .leaderIncarnation())))
          .toList();
    }

    Metadata metadata() {
      return view().metadata(List.of());
    }

    /** Stops the broker without a word to ZooKeeper, which keeps its registration. */
    void kill() {
      link.cut();
      cluster.close();
    }
  }

  @TempDir Path data;
  EmbeddedZooKeeper zooKeeper;
  private final List<Peer> peers = new ArrayList<>();

  @BeforeEach
  void startZooKeeper() throws IOException {
    zooKeeper = EmbeddedZooKeeper.start(data.resolve("zookeeper"), "127.0.0.1", 0);
  }

  @AfterEach
  void stopAll() throws IOException {
    for (Peer peer : peers) {
      peer.cluster().close();
      peer.link().close();
    }
    zooKeeper.close();
  }

  Peer connect(int id, UUID directory, Duration session) throws IOException {
    Link link = new Link(zooKeeper.port());
    var address = new Address("127.0.0.1", link.port());
    Self self = new Self(id, directory, null, address, address, null, "", 1);
    Peer peer =
        new Peer(Cluster.connect(link.address(), Credentials.NONE, session, null), link, self);
    peers.add(peer);
    return peer;
  }

  Peer start(int id) throws IOException {
    return start(id, UUID.randomUUID(), LONG_SESSION);
  }

  Peer start(int id, UUID directory, Duration session) throws IOException {
    Peer peer = connect(id, directory, session);
    peer.join(peer.self(), view -> {});
    return peer;
  }

  /** Starts the broker again, with the same directory and address. */
  Peer restart(Peer old) throws IOException {
    Peer peer = connect(old.self().id(), old.self().directoryId(), LONG_SESSION);
    peer.join(old.self(), view -> {});
    return peer;
  }

  /** Reads ZooKeeper through a session of its own. */
  <T> T inspect(BiFunction<Session, StateMirror, T> look) {
    try (Session session = Session.open(zooKeeper.connectString(), LONG_SESSION)) {
      return look.apply(session, StateMirror.open(session, null));
    }
  }

  ClusterState stored() {
    return inspect((session, mirror) -> mirror.refresh());
  }

  static ConditionFactory eventually() {
    return await()
        .pollDelay(Duration.ZERO)
        .pollInterval(Duration.ofMillis(20))
        .atMost(Duration.ofSeconds(40));
  }

  static void assertRefused(CompletableFuture<?> request, ErrorCode code, String message) {
    assertThatThrownBy(request::join)
        .cause()
        .hasFieldOrPropertyWithValue("code", code)
        .hasMessageContaining(message);
  }
}
