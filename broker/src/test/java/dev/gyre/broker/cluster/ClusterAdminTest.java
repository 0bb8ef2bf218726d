package dev.gyre.broker.cluster;

import static org.assertj.core.api.Assertions.assertThat;

import dev.gyre.broker.settings.TopicSettings;
import dev.gyre.protocol.ErrorCode;
import dev.gyre.protocol.Groups;
import dev.gyre.protocol.GyreException;
import dev.gyre.zookeeper.CatalogNode;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.OptionalInt;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

class ClusterAdminTest extends ClusterFixture {
  private Peer broker;
  private ClusterAdmin admin;

  @BeforeEach
  void startBroker() throws IOException {
    broker = start(1);
    admin = broker.admin();
    admin.alterSettings(Map.of("default-replicas", "1")).join();
  }

  @Test
  void aTopicIsCreatedAlteredDeletedAndCreatedAnew() {
    admin.createTopic("orders", 2, 0, Map.of("segment-size", "1MB")).join();
    Topic first = broker.view().topic("orders").orElseThrow();
    assertRefused(admin.createTopic("orders", 2, 0, Map.of()), ErrorCode.TOPIC_EXISTS, "orders");

    admin.alterTopic("orders", 0, Map.of("max-record-size", "2MB")).join();
    assertThat(broker.view().topic(first.id()).orElseThrow().settings())
        .isEqualTo(
            new TopicSettings(
                2 << 20,
                1 << 20,
                true,
                OptionalInt.empty(),
                TopicSettings.stored(Map.of()).upkeep(),
                false,
                TopicSettings.stored(Map.of()).scaling()));

    admin.deleteTopic("orders").join();
    assertThat(broker.view().topic("orders")).isEmpty();
    assertRefused(admin.deleteTopic("orders"), ErrorCode.UNKNOWN_TOPIC, "orders");

    admin.createTopic("orders", 1, 0, Map.of()).join();
    assertThat(broker.view().topic("orders").orElseThrow().id()).isNotEqualTo(first.id());
    eventually().until(() -> broker.view().dropOrders().equals(Set.of(first.id())));
  }

  @Test
  void partitionsAreAddedOnceHoweverOftenThatIsAsked() {
    admin.createTopic("orders", 2, 0, Map.of()).join();
    admin.addPartitions("orders", 5).join();
    assertThat(broker.view().topic("orders").orElseThrow().partitions()).isEqualTo(5);
    admin.addPartitions("orders", 5).join();
    assertThat(stored().catalog().node()).isEqualTo(new CatalogNode(1, 5));

    assertRefused(admin.addPartitions("orders", 4), ErrorCode.INVALID_REQUEST, "has 5 partitions");
    assertRefused(admin.addPartitions("orders", 10_001), ErrorCode.LIMIT_EXCEEDED, "1 to 10000");
    assertRefused(admin.addPartitions("other", 9), ErrorCode.UNKNOWN_TOPIC, "no topic other");
    assertRefused(admin.addPartitions(Groups.TOPIC, 99), Groups.reserved().code(), Groups.TOPIC);
    var nearlyFull = new CatalogNode(5, TopicRules.MAX_CLUSTER_PARTITIONS - 2);
    inspect(
        (session, mirror) ->
            session.commit(List.of(mirror.refresh().catalog().replace(nearlyFull))));
    assertRefused(admin.addPartitions("orders", 8), ErrorCode.LIMIT_EXCEEDED, "at most 50000");
    admin.addPartitions("orders", 7).join();
  }

  @Test
  void refusesBadRequestsAndStoresNothing() {
    for (String name : List.of("", ".", "..", "../x", "a/b", "caf\u00e9", "x".repeat(250))) {
      assertRefused(
          admin.createTopic(name, 1, 1, Map.of()),
          ErrorCode.INVALID_TOPIC_NAME,
          "not a topic name");
    }
    assertRefused(admin.metadata(List.of("a\n"), true), ErrorCode.INVALID_TOPIC_NAME, "\"a\\n\"");
    assertRefused(
        admin.createTopic("a", -1, 1, Map.of()), ErrorCode.INVALID_REQUEST, "-1 partitions");
    assertRefused(
        admin.createTopic("a", 10_001, 1, Map.of()), ErrorCode.LIMIT_EXCEEDED, "1 to 10000");
    assertRefused(
        admin.createTopic("a", 1, 3, Map.of()), ErrorCode.LIMIT_EXCEEDED, "the ring has 1 broker");
    assertRefused(admin.createTopic("a", 1, 8, Map.of()), ErrorCode.INVALID_REQUEST, "Use 1 to 7");
    assertRefused(
        admin.createTopic("a", 1, 1, Map.of("min-in-sync", "2")),
        ErrorCode.INVALID_SETTING,
        "the replica count of a is 1");
    assertRefused(
        admin.createTopic("a", 1, 1, Map.of("x", "y")), ErrorCode.INVALID_SETTING, "\"x\"");
    assertRefused(
        admin.alterSettings(Map.of("port", "1")), ErrorCode.INVALID_SETTING, "broker setting");
    assertRefused(admin.alterTopic("a", 0, Map.of()), ErrorCode.UNKNOWN_TOPIC, "no topic a");
    assertThat(stored().topics()).isEmpty();
  }

  @Test
  void refusesATopicBeyondTheClustersLimit() {
    var nearlyFull = new CatalogNode(5, TopicRules.MAX_CLUSTER_PARTITIONS - 2);
    inspect(
        (session, mirror) ->
            session.commit(List.of(mirror.refresh().catalog().replace(nearlyFull))));
    admin.createTopic("a", 2, 1, Map.of()).join();
    assertRefused(
        admin.createTopic("b", 1, 1, Map.of()), ErrorCode.LIMIT_EXCEEDED, "50000 of at most 50000");
    admin.deleteTopic("a").join();
    admin.createTopic("b", 1, 1, Map.of()).join();
  }

  @Test
  void aTopicThatAnotherBrokerHasJustCreatedIsFound() throws IOException {
    ClusterAdmin other = start(2).admin();
    for (int i = 0; i < 10; i++) {
      admin.createTopic("..." + i, 3, 1, Map.of()).join();
      assertThat(other.metadata(List.of("..." + i, "none"), false).join().topics())
          .singleElement()
          .satisfies(topic -> assertThat(topic.partitions()).hasSize(3));
    }
  }

  @Test
  void ofTwoBrokersThatCreateOneNameOneSucceeds() throws IOException {
    ClusterAdmin other = start(2).admin();
    for (int i = 0; i < 10; i++) {
      var both =
          List.of(
              admin.createTopic("t" + i, 1, 1, Map.of()),
              other.createTopic("t" + i, 1, 1, Map.of()));
      assertThat(
              both.stream()
                  .map(
                      f ->
                          f.handle((ok, e) -> e == null ? null : GyreException.from(e).code())
                              .join()))
          .containsExactlyInAnyOrder(null, ErrorCode.TOPIC_EXISTS);
    }
    assertThat(stored().catalog().node()).isEqualTo(new CatalogNode(10, 10));
  }

  @Test
  void createsAMissingTopicOnlyWhenAskedAndAllowed() throws IOException {
    assertThat(admin.metadata(List.of("a"), true).join().topics()).isEmpty();
    start(2)
        .admin()
        .alterSettings(Map.of("auto-create-topics", "true", "default-partitions", "3"))
        .join();
    assertThat(admin.settings().join()).containsEntry("auto-create-topics", "true");
    assertThat(admin.metadata(List.of("a"), false).join().topics()).isEmpty();
    assertThat(admin.metadata(List.of("a", "b", "a"), true).join().topics())
        .hasSize(2)
        .allMatch(topic -> topic.partitions().size() == 3);
  }

  @Test
  void aCreationWhoseReplyIsLostStillSucceeds() {
    broker.link().loseReplyTo("/names/orders");
    admin.createTopic("orders", 2, 1, Map.of()).join();
    assertThat(broker.link().hasLostReply()).isTrue();
    assertThat(stored().catalog().node()).isEqualTo(new CatalogNode(1, 2));
  }

  @Test
  void aFloodIsRefusedAndClosingFailsWhatWaits() throws IOException {
    // A broker that has not joined applies no views, so its requests stay pending.
    Peer idle = connect(2, UUID.randomUUID(), LONG_SESSION);
    admin.createTopic("orders", 1, 1, Map.of()).join();
    var waiting =
        Stream.generate(() -> idle.admin().metadata(List.of("orders"), false))
            .limit(AdminQueue.MAX_PENDING)
            .toList();
    assertRefused(
        idle.admin().deleteTopic("orders"), ErrorCode.UNAVAILABLE, "1024 requests waiting");
    idle.cluster().close();
    waiting.forEach(request -> assertRefused(request, ErrorCode.UNAVAILABLE, "stopping"));
  }

  @Test
  void aTopicOfSeveralTransactionsShowsWholeOrNotAtAll() throws IOException {
    createRestartAndDelete(1_200);
  }

  @Test
  @Tag("long")
  void theLargestTopicShowsWholeOrNotAtAll() throws IOException {
    createRestartAndDelete(10_000);
  }

  private void createRestartAndDelete(int partitions) throws IOException {
    Set<Integer> sizes = ConcurrentHashMap.newKeySet();
    Peer second = connect(2, UUID.randomUUID(), LONG_SESSION);
    second.join(second.self(), view -> sizes.add(second.led(view).size()));
    second.admin().createTopic("wide", partitions, 1, Map.of()).join();
    assertThat(sizes).containsExactlyInAnyOrder(0, partitions / 2);

    second.cluster().close();
    assertThat(restart(second).led()).hasSize(partitions / 2);
    admin.deleteTopic("wide").join();
    eventually().until(() -> broker.view().state().topics().isEmpty());
  }
}
