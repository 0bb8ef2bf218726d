package dev.gyre.system.clients;

import static dev.gyre.protocol.ErrorCode.FORBIDDEN;
import static dev.gyre.protocol.ErrorCode.LOGIN_FAILED;
import static dev.gyre.protocol.message.Right.READ;
import static dev.gyre.protocol.message.Right.WRITE;
import static dev.gyre.system.clients.Tenants.assertFails;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;
import static org.awaitility.Awaitility.await;

import dev.gyre.client.net.ClusterLink;
import dev.gyre.client.net.Deadline;
import dev.gyre.client.net.OwnerCalls;
import dev.gyre.consumer.Handler;
import dev.gyre.consumer.Message;
import dev.gyre.producer.Outgoing;
import dev.gyre.producer.Producer;
import dev.gyre.protocol.Groups;
import dev.gyre.protocol.GyreException;
import dev.gyre.protocol.message.JoinGroup;
import dev.gyre.protocol.message.Resource;
import dev.gyre.protocol.message.Right;
import dev.gyre.system.clients.Tenants.User;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A change of a user reaches its open connections. */
@Timeout(120)
class RevocationTest {
  @TempDir static Path root;
  private static Tenants tenants;
  private static LocalCluster cluster;

  private final String topic = cluster.newTopic(2);
  private final String group = "group-of-" + topic;
  private final User user =
      tenants.newUser().with(Resource.topic(topic), READ, WRITE).with(Resource.group(group), READ);

  @BeforeAll
  static void start() throws Exception {
    tenants = new Tenants(root);
    cluster = tenants.cluster;
  }

  @AfterAll
  static void stop() throws Exception {
    tenants.close();
  }

  @Test
  void aProducerStopsOnEveryBrokerAndGoesOnOnceItMay() {
    try (var producer = user.producer().connect()) {
      Runnable sendToBoth = () -> List.of(0, 1).forEach(partition -> send(producer, partition));
      sendToBoth.run();
      // First it still sees the topic, and then it does not.
      for (Right right : List.of(WRITE, READ)) {
        user.loses(Resource.topic(topic), right);
        assertFails(FORBIDDEN, () -> send(producer, 0)).contains("gyre acl grant", topic);
        assertFails(FORBIDDEN, () -> send(producer, 1));
      }
      assertFails(FORBIDDEN, producer::flush);
      user.with(Resource.topic(topic), WRITE);
      sendToBoth.run();
    }
    assertThat(cluster.readAll(topic)).hasSize(4);
  }

  @Test
  void anIdleStreamEndsAndGetsNothingThatIsWrittenLater() {
    cluster.fill(topic, 10);
    try (var consumer = user.consumer().topics(topic).connect()) {
      LocalCluster.take(consumer, 10);
      user.loses(Resource.topic(topic), READ);
      assertFails(FORBIDDEN, () -> LocalCluster.take(consumer, 1))
          .contains("read --topic " + topic);
      cluster.fill(topic, 10);
      assertFails(FORBIDDEN, () -> LocalCluster.take(consumer, 1));
    }
  }

  /** It sends nothing more, and its session is long, so only the broker can have put it out. */
  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void aMemberIsEvictedWithoutItsHelp(boolean losesGroup) {
    Deadline deadline = Deadline.after(Duration.ofSeconds(60));
    try (ClusterLink link = user.link()) {
      var profile = new JoinGroup.Profile("m", List.of(topic), 1_000_000, 1_000_000);
      new OwnerCalls(link, link.retry(deadline, () -> link.lookUp(Groups.TOPIC, true)), deadline)
          .ask(
              Groups.partitionOf(group),
              new JoinGroup(group, UUID.randomUUID(), 1, false, profile, List.of(topic)));
      user.loses(Resource.topic(topic), WRITE);
      assertThat(cluster.admin().describeGroup(group).members()).hasSize(1);
      user.loses(losesGroup ? Resource.group(group) : Resource.topic(topic), READ);
      assertThat(cluster.admin().describeGroup(group).members()).isEmpty();
    }
  }

  @Test
  void aMemberHearsWhyAndJoinsAgainOnceItMay() {
    try (var consumer = user.consumer().group(group).topics(topic).connect()) {
      Polls.untilItOwns(2, consumer);
      user.loses(Resource.group(group), READ);
      assertFails(FORBIDDEN, () -> LocalCluster.take(consumer, 1))
          .contains("read --group " + group);
      assertThat(consumer.assignment()).isEmpty();
      user.with(Resource.group(group), READ);
      await()
          .atMost(Duration.ofSeconds(60))
          .pollInSameThread()
          .ignoreException(GyreException.class)
          .until(
              () ->
                  consumer.poll(Duration.ofMillis(10)).isEmpty()
                      && consumer.assignment().size() == 2);
    }
  }

  @Test
  void aHandlerEndsWithTheReason() {
    cluster.fill(topic, 1);
    var handled = new CompletableFuture<Message<String, String>>();
    Handler handler = user.consumer().group(group).topics(topic).handler(handled::complete).start();
    handled.join();
    user.loses(Resource.topic(topic), READ);
    assertFails(FORBIDDEN, handler::await).contains("read --topic " + topic);
    catchThrowable(handler::close);
  }

  @Test
  void aPatternFollowsTheRightsWithoutAFailure() {
    String other = cluster.newTopic(1);
    user.with(Resource.topic(other), WRITE);
    try (var consumer =
        user.consumer().group(group).topicsMatching(Pattern.compile(".*")).connect()) {
      Polls.untilItOwns(2, consumer);
      user.with(Resource.topic(other), READ);
      Polls.untilItOwns(3, consumer);
      user.loses(Resource.topic(topic), READ, WRITE);
      Polls.untilItOwns(1, consumer);
      cluster.fill(topic, 1);
      cluster.fill(other, 1);
      assertThat(LocalCluster.take(consumer, 1)).extracting(Message::topic).containsExactly(other);
    }
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void aNewPasswordOrADeletionClosesEveryConnection(boolean deletes) {
    try (ClusterLink link = user.link();
        var consumer = user.consumer().topics(topic).connect()) {
      List<CompletableFuture<GyreException>> ends =
          Stream.of(1, 2)
              .map(
                  id ->
                      link.once(
                              Deadline.after(Duration.ofSeconds(60)),
                              () -> link.connection(cluster.broker(id).address()))
                          .closed())
              .toList();
      if (deletes) {
        tenants.users.delete(user.name);
      } else {
        tenants.users.setPassword(user.name, "new");
      }
      assertThat(ends)
          .allSatisfy(
              end ->
                  assertThat(end.join())
                      .hasMessageContaining(deletes ? "deleted" : "password has been changed"));
      assertFails(LOGIN_FAILED, () -> LocalCluster.take(consumer, 1));
    }
    if (deletes) {
      tenants.users.create(user.name, "new");
    }
    try (var admin = tenants.new User(user.name, "new").admin()) {
      assertThat(admin.listTopics()).hasSize(deletes ? 0 : 1);
    }
  }

  private void send(Producer<String, String> producer, int partition) {
    producer.send(Outgoing.of(topic, "k", "v").withPartition(partition)).join();
  }
}
