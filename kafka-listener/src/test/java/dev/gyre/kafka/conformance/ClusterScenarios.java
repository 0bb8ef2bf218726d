package dev.gyre.kafka.conformance;

import static dev.gyre.kafka.conformance.Requests.metadata;
import static dev.gyre.kafka.conformance.Scenario.inEveryVersion;
import static dev.gyre.kafka.conformance.Scenario.once;

import java.io.IOException;
import java.util.List;
import org.apache.kafka.common.Uuid;
import org.apache.kafka.common.message.ApiVersionsRequestData;
import org.apache.kafka.common.message.ApiVersionsResponseData;
import org.apache.kafka.common.message.DescribeClusterRequestData;
import org.apache.kafka.common.message.FindCoordinatorRequestData;
import org.apache.kafka.common.message.InitProducerIdRequestData;
import org.apache.kafka.common.message.MetadataRequestData;
import org.apache.kafka.common.message.MetadataResponseData;
import org.apache.kafka.common.message.SaslAuthenticateRequestData;
import org.apache.kafka.common.message.SaslHandshakeRequestData;
import org.apache.kafka.common.protocol.ApiKeys;
import org.apache.kafka.common.protocol.ApiMessage;
import org.apache.kafka.common.protocol.Errors;

final class ClusterScenarios {
  static final List<Scenario> ALL =
      List.of(
          inEveryVersion(ApiKeys.API_VERSIONS, "versions are offered", ClusterScenarios::versions),
          once("what is too new is refused", ClusterScenarios::tooNew),
          inEveryVersion(ApiKeys.METADATA, "topics are described", ClusterScenarios::topics),
          inEveryVersion(ApiKeys.METADATA, "topics are found by id", ClusterScenarios::ids)
              .from(12),
          inEveryVersion(ApiKeys.METADATA, "asking creates a topic", ClusterScenarios::creation),
          inEveryVersion(
              ApiKeys.FIND_COORDINATOR, "groups have coordinators", ClusterScenarios::coordinators),
          inEveryVersion(ApiKeys.SASL_HANDSHAKE, "a login is refused", ClusterScenarios::login),
          inEveryVersion(
              ApiKeys.SASL_AUTHENTICATE,
              "a token is refused",
              trial -> trial.refused("ask", new SaslAuthenticateRequestData())),
          once("transactions", ClusterScenarios::transactions),
          inEveryVersion(
              ApiKeys.DESCRIBE_CLUSTER, "the cluster is described", ClusterScenarios::cluster));

  private ClusterScenarios() {}

  private static void versions(Trial trial) throws IOException {
    ApiVersionsResponseData offer = trial.ask("offer", hello());
    // Gyre's ranges end sooner, and it has no features to negotiate.
    trial.keepOnly(
        path ->
            path.matches("errorCode|throttleTimeMs|apiKeys\\[([0-3]|[89]|1[0-689])].minVersion"));
    for (ApiKeys key :
        List.of(ApiKeys.END_TXN, ApiKeys.CONSUMER_GROUP_HEARTBEAT, ApiKeys.SHARE_FETCH)) {
      trial.note(key + " is offered", offer.apiKeys().find(key.id) != null);
      trial.differs(Difference.NOT_SERVED, "outcome", false, true);
    }
  }

  private static void tooNew(Trial trial) throws IOException {
    Line line = trial.send(trial.connect(), hello(), 99, 4);
    ApiVersionsResponseData offer = line.receive(0);
    trial.note("ApiVersions", Errors.forCode(offer.errorCode()));
    trial.note("it says what to try", offer.apiKeys().find(ApiKeys.API_VERSIONS.id) != null);
    trial.note("Metadata hangs up", trial.send(line, metadata(), 99, 12).isHungUp());
  }

  private static void topics(Trial trial) throws IOException {
    String topic = trial.topic(2);
    short version = trial.version(ApiKeys.METADATA);
    trial.ask("one", metadata(topic));
    trial.ask("twice", metadata(topic, topic));
    trial.ask("all", version == 0 ? metadata() : metadata().setTopics(null));
    trial.keepOnly(path -> !path.startsWith("topics") || path.contains("[" + topic + "]"));
    trial.refused("invalid names", metadata("a b", "..", "", "x".repeat(250)));
    if (version >= 1) {
      trial.ask("none", metadata());
    }
    if (version >= 4) {
      trial.refused("unknown", metadata(topic, "absent").setAllowAutoTopicCreation(false));
      trial.refused("invalid", metadata("a b").setAllowAutoTopicCreation(false));
    }
    if (version >= 8) {
      trial.ask("with rights", metadata(topic).setIncludeTopicAuthorizedOperations(true));
      trial.differs(Difference.NO_RIGHTS, "topicAuthorizedOperations", Integer.MIN_VALUE, 3576);
    }
  }

  private static void ids(Trial trial) throws IOException {
    Uuid id =
        trial
            .<MetadataResponseData>ask("by name", metadata(trial.topic(1)))
            .topics()
            .iterator()
            .next()
            .topicId();
    trial.ask("known", byId(id));
    trial.refused("unknown", byId(new Uuid(7, 7)));
  }

  private static void creation(Trial trial) throws IOException {
    trial.refused("at first", metadata(trial.name));
    trial
        .differs(
            Difference.CREATION_IS_AWAITED,
            "topics[" + trial.name + "].errorCode",
            Errors.NONE,
            Errors.UNKNOWN_TOPIC_OR_PARTITION)
        .andSoDoesTheRest();
    trial.untilGranted(metadata(trial.name));
    trial.ask("later", metadata(trial.name));
  }

  private static void coordinators(Trial trial) throws IOException {
    var request = new FindCoordinatorRequestData();
    trial.ask(
        "find",
        trial.version(ApiKeys.FIND_COORDINATOR) < 4
            ? request.setKey("a")
            : request.setCoordinatorKeys(List.of("a", "b", "")));
  }

  private static void login(Trial trial) throws IOException {
    trial.refused("ask", new SaslHandshakeRequestData().setMechanism("PLAIN"));
    trial.differs(
        Difference.NO_LOGINS,
        "errorCode",
        Errors.UNSUPPORTED_SASL_MECHANISM,
        Errors.ILLEGAL_SASL_STATE);
  }

  private static void transactions(Trial trial) throws IOException {
    var find =
        new FindCoordinatorRequestData().setKeyType((byte) 1).setCoordinatorKeys(List.of("a"));
    var init =
        new InitProducerIdRequestData().setTransactionalId("a").setTransactionTimeoutMs(60_000);
    for (ApiMessage request : List.of(find, init)) {
      trial.untilSettled(request);
      trial.ask("ask", request);
      trial
          .differs(
              Difference.NOT_SERVED,
              request == find ? "].errorCode" : "errorCode",
              Errors.TRANSACTIONAL_ID_AUTHORIZATION_FAILED,
              Errors.NONE)
          .andSoDoesTheRest();
    }
  }

  private static void cluster(Trial trial) throws IOException {
    trial.ask("brokers", new DescribeClusterRequestData());
    trial.ask(
        "with rights",
        new DescribeClusterRequestData().setIncludeClusterAuthorizedOperations(true));
    trial.differs(Difference.NO_RIGHTS, "clusterAuthorizedOperations", Integer.MIN_VALUE, 8096);
    if (trial.version(ApiKeys.DESCRIBE_CLUSTER) >= 1) {
      trial.refused("controllers", new DescribeClusterRequestData().setEndpointType((byte) 2));
    }
  }

  private static ApiVersionsRequestData hello() {
    return new ApiVersionsRequestData()
        .setClientSoftwareName("scenario")
        .setClientSoftwareVersion("1");
  }

  private static MetadataRequestData byId(Uuid id) {
    return new MetadataRequestData()
        .setTopics(
            List.of(new MetadataRequestData.MetadataRequestTopic().setName(null).setTopicId(id)));
  }
}
