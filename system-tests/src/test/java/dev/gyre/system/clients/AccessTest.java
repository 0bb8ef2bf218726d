package dev.gyre.system.clients;

import static dev.gyre.protocol.ErrorCode.FORBIDDEN;
import static dev.gyre.protocol.message.Right.ADMIN;
import static dev.gyre.protocol.message.Right.READ;
import static dev.gyre.protocol.message.Right.WRITE;
import static dev.gyre.system.clients.Tenants.assertFails;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.gyre.client.Admin;
import dev.gyre.client.Credentials;
import dev.gyre.client.GroupSummary;
import dev.gyre.client.TopicPartition;
import dev.gyre.client.TopicSummary;
import dev.gyre.consumer.Handler;
import dev.gyre.consumer.HandlerFailure;
import dev.gyre.protocol.Compression;
import dev.gyre.protocol.ErrorCode;
import dev.gyre.protocol.message.Resource;
import dev.gyre.protocol.message.UserInfo;
import dev.gyre.system.clients.Tenants.User;
import dev.gyre.testsupport.Authority;
import dev.gyre.zookeeper.UserCountNode;
import dev.gyre.zookeeper.UserNode;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

/** What the clients make of their users' rights. */
@Tag("long")
@Timeout(120)
class AccessTest {
  @TempDir static Path root;
  private static Tenants tenants;
  private static LocalCluster cluster;

  @BeforeAll
  static void start() throws Exception {
    tenants = new Tenants(root);
    cluster = tenants.cluster;
    for (String topic : List.of("shop.orders", "shop.carts", "payroll")) {
      cluster.admin().createTopic(topic, 2, 2, Map.of());
      cluster.fill(topic, 10);
    }
  }

  @AfterAll
  static void stop() throws Exception {
    tenants.close();
  }

  @Test
  void aRefusalComesAtOnceWithItsRemedy() {
    User reader = tenants.newUser().with(Resource.topic("payroll"), READ);
    try (var producer = reader.producer().connect()) {
      assertFails(FORBIDDEN, () -> producer.send("payroll", "k", "v").join())
          .contains("`gyre acl grant " + reader.name + " write --topic payroll`");
      assertFails(FORBIDDEN, producer::flush);
    }
    assertFails(FORBIDDEN, () -> reader.consumer().group("g").topics("payroll").connect())
        .contains("read --group g`");

    User writer =
        tenants.newUser().with(Resource.topic("payroll"), WRITE).with(Resource.group("g"), READ);
    try (var consumer = writer.consumer().topics("payroll").connect()) {
      assertFails(FORBIDDEN, () -> LocalCluster.take(consumer, 1))
          .contains("read --topic payroll`");
    }
    assertFails(
            FORBIDDEN,
            () -> writer.consumer().group("g").topics("payroll").handler(message -> {}).start())
        .contains("read --topic payroll`");
    assertFails(ErrorCode.UNKNOWN_GROUP, () -> cluster.admin().describeGroup("g"));
  }

  @Test
  void aRefusalIsTheSameWhetherOrNotTheTopicExists() {
    try (Admin admin = tenants.newUser().admin()) {
      List<java.util.function.Consumer<String>> calls =
          List.of(admin::describeTopic, admin::deleteTopic, name -> admin.createTopic(name, 1));
      for (var call : calls) {
        String absent = assertFails(FORBIDDEN, () -> call.accept("absent")).actual();
        assertFails(FORBIDDEN, () -> call.accept("payroll"))
            .isEqualTo(absent.replace("absent", "payroll"));
      }
    }
  }

  @Test
  void listingsShowOnlyWhatTheUserMaySee() {
    for (String group : List.of("shop-web", "hr")) {
      cluster
          .admin()
          .seekGroup(
              group,
              Map.of(
                  new TopicPartition("shop.carts", 0), 0L, new TopicPartition("payroll", 0), 0L));
    }
    User user =
        tenants
            .newUser()
            .with(Resource.topicPrefix("shop."), WRITE)
            .with(Resource.groupPrefix("shop"), READ);
    try (Admin admin = user.admin()) {
      assertThat(admin.listTopics())
          .extracting(TopicSummary::name)
          .containsExactly("shop.carts", "shop.orders");
      assertThat(admin.listGroups()).extracting(GroupSummary::name).containsExactly("shop-web");
      assertThat(admin.describeGroup("shop-web").toString())
          .contains("shop.carts")
          .doesNotContain("payroll");
      assertThat(admin.health().toString()).doesNotContain("payroll");
      assertThat(admin.users().list()).extracting(UserInfo::name).containsExactly(user.name);
      assertThat(admin.users().describe(user.name).acls()).hasSize(2);
    }
  }

  @Test
  void aTopicsAdminSeesItsOwnMovesOnly() {
    cluster.admin().alterSettings(Map.of("throttle", "1KB"));
    List<String> topics = List.of(cluster.newUnreplicatedTopic(1), cluster.newUnreplicatedTopic(1));
    try (var producer = cluster.producer().compression(Compression.NONE).connect()) {
      for (int i = 0; i < 20; i++) {
        topics.forEach(topic -> producer.send(topic, "key", "x".repeat(200_000)));
      }
    }
    topics.forEach(topic -> cluster.admin().alterTopic(topic, 2, Map.of()));
    await()
        .atMost(Duration.ofSeconds(60))
        .until(() -> cluster.admin().rebalanceStatus().moves().size() == 2);
    try (Admin admin = tenants.newUser().with(Resource.topic(topics.get(0)), ADMIN).admin()) {
      await()
          .atMost(Duration.ofSeconds(60))
          .until(() -> !admin.rebalanceStatus().moves().isEmpty());
      assertThat(admin.rebalanceStatus().moves())
          .singleElement()
          .asString()
          .contains(topics.get(0) + ",");
    }
    topics.forEach(cluster.admin()::deleteTopic);
  }

  @Test
  void heavyKeysAreOnlyForReaders() {
    String topic = cluster.newTopic(1);
    User user = tenants.newUser().with(Resource.topic(topic), WRITE, ADMIN);
    try (Admin admin = user.admin();
        var producer = user.producer().connect()) {
      await()
          .atMost(Duration.ofSeconds(60))
          .until(
              () -> {
                IntStream.range(0, 200)
                    .forEach(i -> producer.send(topic, "heavy", "x".repeat(1000)));
                producer.flush();
                return hasKeys(cluster.admin(), topic);
              });
      assertThat(hasKeys(admin, topic)).isFalse();
      user.with(Resource.topic(topic), READ);
      await().atMost(Duration.ofSeconds(60)).until(() -> hasKeys(admin, topic));
    }
  }

  @Test
  void aTopicIsCreatedByASendOnlyForItsAdmin() {
    cluster.admin().alterSettings(Map.of("auto-create-topics", "true", "default-replicas", "1"));
    User user = tenants.newUser().with(Resource.topicPrefix("auto"), WRITE);
    try (var producer = user.producer().connect()) {
      assertFails(ErrorCode.UNKNOWN_TOPIC, () -> producer.send("auto", "k", "v").join());
      assertFails(ErrorCode.UNKNOWN_TOPIC, producer::flush);
      user.with(Resource.topicPrefix("auto"), ADMIN);
      producer.send("auto", "k", "v").join();
    }
    assertThat(cluster.readAll("auto")).hasSize(1);
  }

  @Test
  void aDeadLetterThatIsRefusedIsNotLost() throws Exception {
    String dead = cluster.newTopic(1);
    String topic = cluster.newTopic(1);
    cluster.fill(topic, 1);
    User user =
        tenants.newUser().with(Resource.topic(topic), READ).with(Resource.group("letters"), READ);
    var failures = new LinkedBlockingQueue<HandlerFailure>();
    Handler.Builder<String, String> builder =
        user.consumer()
            .group("letters")
            .topics(topic)
            .handler(
                message -> {
                  throw new IllegalStateException("poison");
                })
            .backoff(Duration.ofMillis(10), Duration.ofMillis(10))
            .deadLetters(dead, 1)
            .onFailure(failures::add);
    assertFails(FORBIDDEN, builder::start).contains("--topic " + dead);

    user.with(Resource.topic(dead), READ);
    try (Handler handler = builder.start()) {
      HandlerFailure refused = failures.take();
      assertThat(refused.deadLettered()).isFalse();
      assertThat(refused.cause()).hasMessageContaining("write --topic " + dead);
      user.with(Resource.topic(dead), WRITE);
      await().atMost(Duration.ofSeconds(60)).until(() -> failures.take().deadLettered());
    }
    assertThat(cluster.readAll(dead)).hasSize(1);
  }

  @Test
  void aUserWithoutAPasswordLogsInByCertificate() {
    tenants.users.createWithoutPassword("robot");
    tenants.users.grant("robot", Resource.topic("payroll"), READ);
    Authority authority = tenants.files.authority();
    Authority.Pair pair = authority.issue("robot");
    var credentials =
        Credentials.certificate(pair.certificate(), pair.key()).trusting(authority.certificate());
    try (var consumer = cluster.consumer().credentials(credentials).topics("payroll").connect()) {
      assertThat(LocalCluster.take(consumer, 10)).hasSize(10);
    }
    assertFails(ErrorCode.LOGIN_FAILED, () -> tenants.new User("robot", "guess").admin());
  }

  @Test
  void usersAreListedInPagesAndLimited() {
    IntStream.range(0, 30)
        .forEach(
            i ->
                cluster.inZooKeeper(
                    state ->
                        new UserNode("many-" + i, UUID.randomUUID(), null, List.of(), 2048, 2048)
                            .create()));
    cluster.inZooKeeper(state -> state.users().count().replace(new UserCountNode(1000)));
    assertFails(ErrorCode.LIMIT_EXCEEDED, () -> tenants.users.createWithoutPassword("more"))
        .contains("1000 users");
    tenants.users.delete("many-0");
    tenants.users.createWithoutPassword("more");
    cluster.inZooKeeper(
        state -> state.users().count().replace(new UserCountNode(state.users().byName().size())));
    assertThat(tenants.users.list().stream().map(UserInfo::name))
        .isSorted()
        .doesNotHaveDuplicates()
        .contains("admin", "more")
        .filteredOn(name -> name.startsWith("many-"))
        .hasSize(29);
  }

  private static boolean hasKeys(Admin admin, String topic) {
    return !admin.measureTraffic(topic).partitions().get(0).heavyKeys().isEmpty();
  }
}
