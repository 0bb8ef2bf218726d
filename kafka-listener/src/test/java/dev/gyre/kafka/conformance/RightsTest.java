package dev.gyre.kafka.conformance;

import static dev.gyre.kafka.conformance.Requests.batch;
import static dev.gyre.kafka.conformance.Requests.fetch;
import static dev.gyre.kafka.conformance.Requests.from;
import static dev.gyre.kafka.conformance.Requests.produce;
import static org.apache.kafka.common.protocol.Errors.GROUP_AUTHORIZATION_FAILED;
import static org.apache.kafka.common.protocol.Errors.TOPIC_AUTHORIZATION_FAILED;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.gyre.protocol.message.Resource;
import dev.gyre.protocol.message.Right;
import dev.gyre.testsupport.SecuredFiles;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import org.apache.kafka.common.Uuid;
import org.apache.kafka.common.message.ApiVersionsRequestData;
import org.apache.kafka.common.message.ApiVersionsResponseData;
import org.apache.kafka.common.message.DeleteTopicsRequestData;
import org.apache.kafka.common.message.FetchResponseData;
import org.apache.kafka.common.message.ListGroupsRequestData;
import org.apache.kafka.common.message.ListGroupsResponseData;
import org.apache.kafka.common.message.MetadataRequestData;
import org.apache.kafka.common.message.MetadataResponseData;
import org.apache.kafka.common.message.ProduceResponseData;
import org.apache.kafka.common.protocol.ApiKeys;
import org.apache.kafka.common.protocol.ApiMessage;
import org.apache.kafka.common.protocol.Errors;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The topics "private" and "public" have a record each, and groups of the same names. */
class RightsTest {
  /** These name no topic and no group, or list only those that the user sees. */
  private static final Set<ApiKeys> FOR_EVERY_USER =
      EnumSet.of(
          ApiKeys.API_VERSIONS,
          ApiKeys.SASL_HANDSHAKE,
          ApiKeys.SASL_AUTHENTICATE,
          ApiKeys.INIT_PRODUCER_ID,
          ApiKeys.DESCRIBE_CLUSTER,
          ApiKeys.LIST_GROUPS);

  private static final Probes PRIVATE = new Probes("private", "private");

  private static SecuredServer secured;
  private static Line admin;
  private static ApiVersionsResponseData offer;

  @BeforeAll
  static void start(@TempDir Path root) throws Exception {
    secured = new SecuredServer(root, Map.of());
    admin = secured.connect();
    offer = admin.ask(new ApiVersionsRequestData(), 0);
    SecuredServer.logIn(admin, "admin", SecuredFiles.ADMIN_PASSWORD, 2);
    for (String name : List.of("private", "public")) {
      secured.admin.createTopic(name, 1);
      for (ApiKeys key :
          List.of(ApiKeys.PRODUCE, ApiKeys.FIND_COORDINATOR, ApiKeys.OFFSET_COMMIT)) {
        await()
            .atMost(Duration.ofMinutes(1))
            .pollDelay(Duration.ZERO)
            .until(() -> errors(admin, new Probes(name, name), key).isEmpty());
      }
    }
  }

  @AfterAll
  static void stop() throws Exception {
    admin.close();
    secured.close();
  }

  @Test
  void everyAdvertisedVersionRefusesAUserWithoutRightsWhetherTheNameExistsOrNot()
      throws IOException {
    try (Line line = secured.logIn(secured.newUser())) {
      for (var api : offer.apiKeys()) {
        ApiKeys key = ApiKeys.forId(api.apiKey());
        int oldest = Math.max(api.minVersion(), key.oldestVersion());
        for (int v = oldest; v <= api.maxVersion() && !FOR_EVERY_USER.contains(key); v++) {
          ApiMessage reply = line.ask(PRIVATE.of(key, v), v);
          assertThat(errorsIn(reply)).as("%s v%d", key.name, v).containsExactly(refusalOf(key));
          ApiMessage other = line.ask(new Probes("missing", "missing").of(key, v), v);
          assertThat(other.toString().replace("missing", "private")).isEqualTo(reply.toString());
        }
      }
    }
    assertThat(topicsSeenBy(admin)).contains("private").doesNotContain("missing");
    assertThat(errors(admin, PRIVATE, ApiKeys.FETCH)).isEmpty();
  }

  @Test
  void eachRightAllowsOnlyItsOwnRequests() throws IOException {
    assertThat(refusedWith(Right.READ))
        .containsExactlyInAnyOrder(
            ApiKeys.PRODUCE,
            ApiKeys.DELETE_RECORDS,
            ApiKeys.CREATE_TOPICS,
            ApiKeys.DELETE_TOPICS,
            ApiKeys.CREATE_PARTITIONS,
            ApiKeys.ALTER_CONFIGS,
            ApiKeys.INCREMENTAL_ALTER_CONFIGS,
            ApiKeys.OFFSET_DELETE,
            ApiKeys.DELETE_GROUPS);
    assertThat(refusedWith(Right.WRITE))
        .contains(ApiKeys.FETCH, ApiKeys.JOIN_GROUP, ApiKeys.DELETE_TOPICS, ApiKeys.DELETE_GROUPS)
        .doesNotContain(ApiKeys.PRODUCE, ApiKeys.OFFSET_COMMIT, ApiKeys.OFFSET_DELETE);
  }

  @Test
  void aGroupsRightsReachNoTopicAndEachTopicIsAnsweredOnItsOwn() throws IOException {
    String user = secured.newUser();
    secured.admin.users().grant(user, Resource.group("private"), Right.READ);
    secured.admin.users().grant(user, Resource.topic("public"), Right.READ);
    try (Line line = secured.logIn(user)) {
      for (int v = 1; v <= 9; v++) {
        assertThat(errorsIn(line.ask(PRIVATE.of(ApiKeys.OFFSET_FETCH, v), v)))
            .containsExactly(TOPIC_AUTHORIZATION_FAILED);
      }
      secured.admin.users().grant(user, Resource.topic("private"), Right.WRITE);
      assertThat(new Fields().of(line.<ApiMessage>ask(PRIVATE.commit("private", "public"), 9)))
          .containsEntry("topics[private].partitions[0].errorCode", "TOPIC_AUTHORIZATION_FAILED")
          .containsEntry("topics[public].partitions[0].errorCode", "NONE");
    }
  }

  @Test
  void listingsAndIdsShowOnlyWhatTheUserSees() throws IOException {
    String user = secured.newUser();
    secured.admin.users().grant(user, Resource.topicPrefix("pub"), Right.READ);
    secured.admin.users().grant(user, Resource.groupPrefix("pub"), Right.READ);
    Uuid id =
        admin
            .<MetadataResponseData>ask(Requests.metadata("private"), 12)
            .topics()
            .find("private")
            .topicId();
    try (Line line = secured.logIn(user)) {
      assertThat(topicsSeenBy(line)).containsExactly("public");
      assertThat(line.<ListGroupsResponseData>ask(new ListGroupsRequestData(), 5).groups())
          .extracting(ListGroupsResponseData.ListedGroup::groupId)
          .containsExactly("public");
      assertThat(new Fields().of(line.<ApiMessage>ask(Requests.metadata("private", "public"), 12)))
          .containsEntry("topics[private].errorCode", "TOPIC_AUTHORIZATION_FAILED")
          .containsEntry("topics[public].errorCode", "NONE");
      for (ApiMessage reply :
          List.<ApiMessage>of(
              line.ask(
                  new MetadataRequestData()
                      .setTopics(
                          List.of(new MetadataRequestData.MetadataRequestTopic().setTopicId(id))),
                  12),
              line.ask(
                  new DeleteTopicsRequestData()
                      .setTopics(
                          List.of(new DeleteTopicsRequestData.DeleteTopicState().setTopicId(id))),
                  6))) {
        assertThat(errorsIn(reply)).containsExactly(Errors.UNKNOWN_TOPIC_ID);
        assertThat(reply.toString()).doesNotContain("private");
      }
    }
  }

  @Test
  void aRevokedRightEndsAFetchThatIsWaiting() throws IOException {
    String user = secured.newUser();
    secured.admin.createTopic("quiet", 1);
    secured.admin.users().grant(user, Resource.topic("quiet"), Right.READ);
    try (Line line = secured.logIn(user)) {
      assertThat(errorsIn(line.ask(fetch("quiet", from(0, 0)), 12))).isEmpty();
      line.send(fetch("quiet", from(0, 0)).setMaxWaitMs(30_000), 12);
      secured.admin.users().revoke(user, Resource.topic("quiet"), Right.READ);
      assertThat(errorsIn(line.receive())).containsExactly(TOPIC_AUTHORIZATION_FAILED);
    }
  }

  @Test
  void quotasHoldBothWaysUntilTheyAreLifted() throws IOException {
    String user = secured.newUser();
    secured.admin.createTopic("metered", 1);
    secured.admin.users().grant(user, Resource.topic("metered"), Right.READ, Right.WRITE);
    secured.admin.users().setQuotas(user, 1024, 1024);
    var quarterOfAnHour = produce("metered", 0, batch("x".repeat(900_000)));
    try (Line writer = secured.logIn(user);
        Line reader = secured.logIn(user)) {
      assertThat(writer.<ProduceResponseData>ask(quarterOfAnHour, 11).throttleTimeMs())
          .isGreaterThan(600_000);
      writer.send(produce("metered", 0, batch("held back")), 11);
      assertThat(errors(admin, new Probes("metered", ""), ApiKeys.PRODUCE)).isEmpty();

      assertThat(bytesIn(reader.ask(fetch("metered", from(0, 0)), 12))).isGreaterThan(900_000);
      assertThat(bytesIn(reader.ask(fetch("metered", from(0, 1)).setMaxWaitMs(200), 12))).isZero();

      secured.admin.users().setQuotas(user, Long.MAX_VALUE, Long.MAX_VALUE);
      ProduceResponseData late = writer.receive();
      assertThat(late.responses().iterator().next().partitionResponses().get(0).baseOffset())
          .isEqualTo(2);
      assertThat(bytesIn(reader.ask(fetch("metered", from(0, 1)), 12))).isPositive();
    }
  }

  private static List<ApiKeys> refusedWith(Right right) throws IOException {
    String user = secured.newUser();
    secured.admin.users().grant(user, Resource.topic("private"), right);
    secured.admin.users().grant(user, Resource.group("private"), right);
    var refused = new ArrayList<ApiKeys>();
    try (Line line = secured.logIn(user)) {
      for (var api : offer.apiKeys()) {
        ApiKeys key = ApiKeys.forId(api.apiKey());
        if (!FOR_EVERY_USER.contains(key) && errors(line, PRIVATE, key).contains(refusalOf(key))) {
          refused.add(key);
        }
      }
    }
    return refused;
  }

  private static Errors refusalOf(ApiKeys key) {
    return key.name.matches(".*(Group|Coordinator|Heartbeat).*|Offset(Commit|Fetch|Delete)")
        ? GROUP_AUTHORIZATION_FAILED
        : TOPIC_AUTHORIZATION_FAILED;
  }

  private static List<String> topicsSeenBy(Line line) throws IOException {
    return line
        .<MetadataResponseData>ask(new MetadataRequestData().setTopics(null), 12)
        .topics()
        .stream()
        .map(topic -> topic.name())
        .toList();
  }

  private static Set<Errors> errors(Line line, Probes probes, ApiKeys key) throws IOException {
    int newest = offer.apiKeys().find(key.id).maxVersion();
    return errorsIn(line.ask(probes.of(key, newest), newest));
  }

  private static Set<Errors> errorsIn(ApiMessage reply) {
    return new Fields()
        .of(reply).entrySet().stream()
            .filter(field -> field.getKey().endsWith("errorCode"))
            .map(field -> Errors.valueOf(field.getValue()))
            .filter(error -> error != Errors.NONE)
            .collect(Collectors.toSet());
  }

  private static int bytesIn(FetchResponseData reply) {
    return reply.responses().get(0).partitions().get(0).records().sizeInBytes();
  }
}
