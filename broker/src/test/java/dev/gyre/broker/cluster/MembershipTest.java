package dev.gyre.broker.cluster;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.gyre.protocol.ErrorCode;
import dev.gyre.protocol.GyreException;
import dev.gyre.protocol.message.BrokerInfo;
import dev.gyre.protocol.message.PartitionInfo;
import dev.gyre.zookeeper.ClusterState;
import dev.gyre.zookeeper.Credentials;
import dev.gyre.zookeeper.EmbeddedZooKeeper;
import dev.gyre.zookeeper.RingNode;
import dev.gyre.zookeeper.Write;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Consumer;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

// Under LONG_SESSION, so a join that waited for an expiry fails.
@Timeout(55)
class MembershipTest extends ClusterFixture {
  @Test
  void brokersShareATopicAndEachLeadsItsPart() throws IOException {
    List<Peer> brokers = List.of(start(1), start(2), start(3));
    brokers.get(2).admin().createTopic("orders", 0, 0, Map.of()).join();
    for (Peer broker : brokers) {
      eventually().until(() -> broker.led().size() == 4);
    }
    assertThat(brokers.get(0).view().ring().members())
        .hasSize(3)
        .allMatch(member -> member.alive() && member.leaders() == 4 && member.replicas() == 12);
  }

  @Test
  void aKilledControllerResumesInAHigherEpochWithoutWaitingForItsOldSession() throws IOException {
    Peer old = start(1);
    old.admin().createTopic("orders", 3, 1, Map.of()).join();
    old.kill();

    List<PartitionInfo> seen = new CopyOnWriteArrayList<>();
    Peer again = connect(1, old.self().directoryId(), LONG_SESSION);
    again.join(old.self(), view -> seen.addAll(again.led(view)));

    assertThat(again.led()).hasSize(3);
    assertThat(seen).extracting(PartitionInfo::leaderEpoch).containsOnly(1);
    assertThat(again.metadata().controllerId()).isEqualTo(1);
  }

  @Test
  void afterAllAreKilledABrokerDoesNotWaitForTheOldController() throws IOException {
    List<Peer> brokers = new ArrayList<>(List.of(start(1), start(2)));
    brokers.get(0).admin().createTopic("orders", 4, 1, Map.of()).join();
    int controller = stored().controller().node().broker();
    brokers.forEach(Peer::kill);
    brokers.remove(controller - 1);
    assertThat(restart(brokers.get(0)).led()).hasSize(2);
  }

  @Test
  void aCleanCloseHandsControlOver() throws IOException {
    List<Peer> brokers = new ArrayList<>(List.of(start(1), start(2)));
    brokers.remove(stored().controller().node().broker() - 1).cluster().close();
    Peer left = brokers.get(0);
    eventually().until(() -> left.metadata().controllerId() == left.self().id());
    left.admin().createTopic("orders", 2, 1, Map.of()).join();
    assertThat(left.led()).hasSize(2);
  }

  @Test
  void zooKeeperRefusesTheWritesOfADeposedController() throws IOException {
    Peer old = start(1);
    ClusterState believed = stored();
    old.kill();
    restart(old);
    Write emptyRing = believed.ring().replace(RingNode.empty(1));

    boolean written =
        inspect(
            (session, mirror) -> session.commit(List.of(believed.controller().check(), emptyRing)));

    assertThat(written).isFalse();
    assertThat(stored().ring()).isEqualTo(believed.ring());
  }

  @Test
  void aBrokerThatIsCutOffKeepsLeadingAndRegistersAgain() throws IOException {
    Peer broker = start(1, UUID.randomUUID(), SHORT_SESSION);
    broker.admin().createTopic("orders", 2, 1, Map.of()).join();
    long session = broker.view().state().session();
    broker.link().cut();
    eventually().until(() -> stored().alive().isEmpty());

    assertThat(broker.led()).hasSize(2);
    assertThat(broker.admin().metadata(List.of("orders"), false).join().topics()).hasSize(1);
    assertThat(broker.admin().settings().join()).containsEntry("default-partitions", "12");
    assertRefused(
        broker.admin().metadata(List.of("other"), false),
        ErrorCode.UNAVAILABLE,
        "cannot be reached");

    broker.link().mend();
    eventually()
        .until(
            () ->
                broker.view().state().session() != session
                    && broker.metadata().brokers().size() == 1);
    broker.admin().createTopic("other", 1, 1, Map.of()).join();
    assertThat(broker.led()).hasSize(3);
  }

  @Test
  void aBrokerWritesNothingToAZooKeeperThatHasLostItsData() throws IOException {
    Peer broker = start(1, UUID.randomUUID(), SHORT_SESSION);
    broker.admin().createTopic("orders", 2, 1, Map.of()).join();
    zooKeeper.close();
    zooKeeper = EmbeddedZooKeeper.start(data.resolve("empty"), "127.0.0.1", zooKeeper.port());

    eventually()
        .untilAsserted(
            () ->
                assertRefused(
                    broker.admin().deleteTopic("orders"),
                    ErrorCode.CLUSTER_MISMATCH,
                    "holds no cluster"));
    assertThat(broker.led()).hasSize(2);
    assertThat(broker.view().dropOrders()).isEmpty();
    assertThatThrownBy(
            () ->
                Cluster.connect(
                    zooKeeper.connectString(),
                    Credentials.NONE,
                    LONG_SESSION,
                    broker.cluster().clusterId()))
        .isInstanceOf(GyreException.class)
        .hasMessageContaining("holds no cluster");
  }

  @Test
  void refusesASecondBrokerWithTheSameId() throws IOException {
    Peer first = start(1);

    assertThatThrownBy(() -> start(1, UUID.randomUUID(), SHORT_SESSION))
        .hasMessageContaining("Broker 1 is already registered, at " + first.link().address());
    assertThat(stored().bindings().get(1).node().directory()).isEqualTo(first.self().directoryId());
  }

  @Test
  void refusesACopyOfARunningBrokersDirectory() throws IOException {
    Peer first = start(1);
    assertThatThrownBy(() -> start(1, first.self().directoryId(), SHORT_SESSION))
        .hasMessageContaining("with a copy of this data directory");
  }

  @Test
  void aKilledBrokerReturnsAtOnceOnAnotherPort() throws IOException {
    Peer old = start(1);
    Peer again = connect(1, old.self().directoryId(), LONG_SESSION);
    old.kill();
    old.link().close();
    again.join(again.self(), view -> {});
    assertThat(again.metadata().brokers())
        .extracting(BrokerInfo::port)
        .containsExactly(again.self().forClients().port());
  }

  @Test
  void aSupersededIncarnationLeadsNothing() throws IOException {
    Peer old = start(1);
    old.admin().createTopic("orders", 2, 1, Map.of()).join();
    Peer again = restart(old);
    eventually().until(() -> old.led().isEmpty());
    assertThat(again.led()).hasSize(2);
  }

  @Test
  void aNewDirectoryDoesNotLeadWhatTheOldOneHeld() throws IOException {
    Peer lost = start(1);
    lost.admin().createTopic("orders", 2, 1, Map.of()).join();
    lost.cluster().close();

    Peer empty = start(1);

    eventually()
        .until(
            () ->
                empty.metadata().topics().get(0).partitions().stream()
                    .allMatch(partition -> partition.leaderEpoch() == 1));
    assertThat(empty.metadata().topics().get(0).partitions())
        .allSatisfy(
            partition ->
                assertThat(partition.problem()).contains("another disk", "gyre recover orders"));
  }

  @Test
  void aDropOrderWaitsForABrokerThatIsDownAndLastsUntilItConfirms() throws IOException {
    Peer up = start(1);
    Peer down = start(2);
    up.admin().createTopic("orders", 2, 1, Map.of()).join();
    UUID topic = up.view().topic("orders").orElseThrow().id();
    down.cluster().close();

    up.admin().deleteTopic("orders").join();
    assertThat(up.led()).isEmpty();
    eventually().until(() -> up.view().dropOrders().equals(Set.of(topic)));
    up.cluster().confirmDrop(topic);
    eventually().until(() -> up.view().dropOrders().isEmpty());

    Peer back = restart(down);
    assertThat(back.view().dropOrders()).containsExactly(topic);
    back.cluster().confirmDrop(topic);
    eventually().until(() -> stored().drops().isEmpty());
  }

  @Test
  void aListenerThatThrowsFailsTheJoin() throws IOException {
    Peer broker = connect(1, UUID.randomUUID(), LONG_SESSION);
    var failure = new GyreException(ErrorCode.STORAGE_FAILED, "No disk.");
    Consumer<ClusterView> listener =
        view -> {
          throw failure;
        };
    assertThatThrownBy(() -> broker.join(broker.self(), listener)).isSameAs(failure);
  }

  @Test
  @Tag("long")
  void saysSoWhenNoZooKeeperAnswers() throws IOException {
    try (var silent = new ServerSocket(0, 50, InetAddress.getLoopbackAddress())) {
      String address = "127.0.0.1:" + silent.getLocalPort();
      assertThatThrownBy(
              () -> Cluster.connect(address, Credentials.NONE, Duration.ofSeconds(6), null))
          .hasFieldOrPropertyWithValue("code", ErrorCode.UNAVAILABLE)
          .hasMessageContaining("No ZooKeeper answered at " + address);
    }
  }
}
