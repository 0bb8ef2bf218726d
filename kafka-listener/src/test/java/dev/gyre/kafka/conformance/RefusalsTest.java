package dev.gyre.kafka.conformance;

import static dev.gyre.kafka.conformance.Requests.LATEST;
import static dev.gyre.kafka.conformance.Requests.batch;
import static dev.gyre.kafka.conformance.Requests.fetch;
import static dev.gyre.kafka.conformance.Requests.from;
import static dev.gyre.kafka.conformance.Requests.listOffsets;
import static dev.gyre.kafka.conformance.Requests.metadata;
import static dev.gyre.kafka.conformance.Requests.produce;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.gyre.client.Admin;
import dev.gyre.kafka.KafkaProtocol;
import dev.gyre.protocol.Groups;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.PrintStream;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.apache.kafka.common.config.ConfigResource;
import org.apache.kafka.common.message.AlterConfigsRequestData;
import org.apache.kafka.common.message.CreatePartitionsRequestData;
import org.apache.kafka.common.message.FindCoordinatorRequestData;
import org.apache.kafka.common.message.OffsetCommitRequestData;
import org.apache.kafka.common.message.OffsetCommitRequestData.OffsetCommitRequestPartition;
import org.apache.kafka.common.message.OffsetCommitRequestData.OffsetCommitRequestTopic;
import org.apache.kafka.common.message.OffsetForLeaderEpochRequestData;
import org.apache.kafka.common.message.OffsetForLeaderEpochRequestData.OffsetForLeaderPartition;
import org.apache.kafka.common.message.OffsetForLeaderEpochRequestData.OffsetForLeaderTopic;
import org.apache.kafka.common.protocol.ApiMessage;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** What only Gyre refuses, and where it says why. */
class RefusalsTest {
  private static final Map<String, String> ELASTIC = Map.of("elastic", "true");
  private static final String REASON = "would break the order of keys";

  private static GyreServer server;
  private static Admin admin;
  private static int trials;

  private final PrintStream stderr = System.err;
  private final ByteArrayOutputStream log = new ByteArrayOutputStream();
  private Trial trial;

  @BeforeAll
  static void start(@TempDir Path root) throws Exception {
    server = new GyreServer(root, Map.of(), new KafkaProtocol());
    admin = server.admin();
  }

  @AfterAll
  static void stop() throws Exception {
    admin.close();
    server.close();
  }

  @BeforeEach
  void connect() throws IOException {
    System.setErr(new PrintStream(log, true, UTF_8));
    trial =
        new Trial(new Trial.Target(true, server.port()), "t" + ++trials, server.newestVersions());
  }

  @AfterEach
  void disconnect() throws IOException {
    System.setErr(stderr);
    trial.close();
  }

  @Test
  void aTopicThatBecomesElasticIsRefusedOnAnOpenConnection() throws IOException {
    String topic = trial.topic(1);
    admin.alterTopic(topic, ELASTIC);

    var grow = new CreatePartitionsRequestData();
    grow.topics()
        .add(new CreatePartitionsRequestData.CreatePartitionsTopic().setName(topic).setCount(2));
    for (ApiMessage request : List.of(produce(topic, 0, batch("a")), grow)) {
      ApiMessage reply = trial.quietly(request);
      assertThat(errorsIn(reply)).containsExactly("INVALID_TOPIC_EXCEPTION");
      assertThat(reply.toString()).contains(REASON);
    }
    var epoch = new OffsetForLeaderEpochRequestData();
    epoch
        .topics()
        .add(
            new OffsetForLeaderTopic()
                .setTopic(topic)
                .setPartitions(List.of(new OffsetForLeaderPartition())));
    for (ApiMessage request :
        List.of(
            fetch(topic, from(0, 0)),
            listOffsets(topic, 0, LATEST),
            epoch,
            commit("g", topic, 1))) {
      assertThat(errorsIn(trial.quietly(request))).containsExactly("TOPIC_AUTHORIZATION_FAILED");
    }
    assertThat(admin.endOffsets(topic, List.of(0)).values()).containsExactly(0L);
    assertThat(log.toString(UTF_8)).containsOnlyOnce(topic + " is elastic").contains(REASON);
  }

  @Test
  void anElasticTopicIsNotListedAndSparesTheRestOfARequest() throws IOException {
    String plain = trial.topic(1);
    String elastic = trial.topic(1);
    admin.alterTopic(elastic, ELASTIC);

    assertThat(trial.quietly(metadata().setTopics(null)).toString())
        .contains(plain)
        .doesNotContain(elastic);
    var both = produce(elastic, 0, batch("a"));
    both.topicData().add(produce(plain, 0, batch("b")).topicData().iterator().next().duplicate());
    assertThat(errorsIn(trial.quietly(both))).containsExactly("INVALID_TOPIC_EXCEPTION");
    assertThat(admin.endOffsets(plain, List.of(0)).values()).containsExactly(1L);
  }

  @Test
  void aTopicThatIsWrittenOrReadCannotBeMadeElastic() throws IOException {
    String written = trial.topic(1);
    String read = trial.topic(1);
    trial.quietly(produce(written, 0, batch("a")));
    trial.quietly(fetch(read, from(0, 0)));

    for (String topic : List.of(written, read)) {
      assertThatThrownBy(() -> admin.alterTopic(topic, ELASTIC))
          .hasMessageContaining("Kafka's clients have used it");
    }
  }

  @Test
  void replacingKafkasSettingsLeavesGyresOwn() throws IOException {
    String topic = trial.topic(1);
    admin.alterTopic(topic, ELASTIC);

    assertThat(errorsIn(trial.quietly(replace(topic, "retention.ms", "60000")))).isEmpty();
    assertThat(errorsIn(trial.quietly(replace(topic, "elastic", "false"))))
        .containsExactly("INVALID_CONFIG");
    assertThat(trial.quietly(replace(topic, "cleanup.policy", "compact")).toString())
        .contains("cannot be both compacted and elastic");
    assertThat(admin.describeTopic(topic).settings())
        .containsAllEntriesOf(ELASTIC)
        .containsEntry("retention", "1m");
  }

  @Test
  @Tag("long")
  void theLogSaysThatAbandonedGroupsHaveFilledTheirCoordinator() throws IOException {
    int partitions = 50;
    String topic = trial.topic(partitions);
    List<String> neighbours =
        IntStream.range(0, 5000)
            .mapToObj(number -> "abandoned-" + number)
            .filter(group -> Groups.partitionOf(group) == Groups.partitionOf(trial.name))
            .toList();
    trial.untilGranted(new FindCoordinatorRequestData().setCoordinatorKeys(List.of(trial.name)));
    trial.untilSettled(Requests.describe(trial.name));
    for (String group : neighbours) {
      trial.quietly(commit(group, topic, partitions));
    }

    assertThat(errorsIn(trial.quietly(commit(trial.name, topic, partitions))))
        .containsExactly("INVALID_COMMIT_OFFSET_SIZE");
    assertThat(log.toString(UTF_8)).containsOnlyOnce("`gyre group delete`");
    admin.deleteGroup(neighbours.get(0));
    assertThat(errorsIn(trial.quietly(commit(trial.name, topic, partitions)))).isEmpty();
    admin.deleteTopic(topic);
  }

  /** With the longest notes, which fill a coordinator soonest. */
  private static OffsetCommitRequestData commit(String group, String topic, int partitions) {
    var offsets =
        IntStream.range(0, partitions)
            .mapToObj(
                index ->
                    new OffsetCommitRequestPartition()
                        .setPartitionIndex(index)
                        .setCommittedMetadata("x".repeat(4096)))
            .toList();
    return new OffsetCommitRequestData()
        .setGroupId(group)
        .setTopics(List.of(new OffsetCommitRequestTopic().setName(topic).setPartitions(offsets)));
  }

  private static AlterConfigsRequestData replace(String topic, String name, String value) {
    var resource =
        new AlterConfigsRequestData.AlterConfigsResource()
            .setResourceType(ConfigResource.Type.TOPIC.id())
            .setResourceName(topic);
    resource
        .configs()
        .add(new AlterConfigsRequestData.AlterableConfig().setName(name).setValue(value));
    var request = new AlterConfigsRequestData();
    request.resources().add(resource);
    return request;
  }

  private static List<String> errorsIn(ApiMessage reply) {
    return new Fields()
        .of(reply).entrySet().stream()
            .filter(field -> field.getKey().endsWith("errorCode"))
            .map(Map.Entry::getValue)
            .filter(error -> !error.equals("NONE"))
            .distinct()
            .toList();
  }
}
