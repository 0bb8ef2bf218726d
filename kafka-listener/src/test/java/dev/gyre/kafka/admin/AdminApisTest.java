package dev.gyre.kafka.admin;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;

import dev.gyre.broker.Broker;
import dev.gyre.broker.disk.LocalDisk;
import dev.gyre.broker.settings.BrokerSettings;
import dev.gyre.kafka.KafkaProtocol;
import dev.gyre.zookeeper.EmbeddedZooKeeper;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Future;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.AlterConfigOp;
import org.apache.kafka.clients.admin.AlterConfigOp.OpType;
import org.apache.kafka.clients.admin.AlterConfigsOptions;
import org.apache.kafka.clients.admin.ConfigEntry;
import org.apache.kafka.clients.admin.CreatePartitionsOptions;
import org.apache.kafka.clients.admin.CreateTopicsOptions;
import org.apache.kafka.clients.admin.NewPartitions;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.clients.admin.RecordsToDelete;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.TopicCollection;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.Uuid;
import org.apache.kafka.common.config.ConfigResource;
import org.apache.kafka.common.protocol.Errors;
import org.apache.kafka.common.serialization.StringSerializer;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Kafka's admin client against one broker. */
class AdminApisTest {
  private static EmbeddedZooKeeper zookeeper;
  private static Broker broker;
  private static Map<String, Object> bootstrap;
  private static Admin admin;

  @BeforeAll
  static void start(@TempDir Path root) throws Exception {
    zookeeper = EmbeddedZooKeeper.start(root.resolve("zookeeper"), "127.0.0.1", 0);
    var settings =
        Map.of(
            "id",
            "1",
            "zookeeper",
            zookeeper.connectString(),
            "data",
            root.resolve("broker").toString(),
            "port",
            "0",
            "kafka-port",
            "0");
    broker = Broker.start(BrokerSettings.of(settings), new LocalDisk(), new KafkaProtocol());
    bootstrap = Map.of("bootstrap.servers", broker.kafkaAddress().orElseThrow().toString());
    // A client that gives up repeats its request, and then finds that some of its topics exist.
    var patient = new HashMap<>(bootstrap);
    patient.put("request.timeout.ms", 180_000);
    patient.put("default.api.timeout.ms", 180_000);
    admin = Admin.create(patient);
  }

  @AfterAll
  static void stop() throws Exception {
    admin.close();
    broker.close();
    zookeeper.close();
  }

  @Test
  void eachTopicOfARequestHasItsOwnResult() throws Exception {
    admin.createTopics(List.of(topic("taken"))).all().get();
    admin
        .createTopics(List.of(topic("fine")), new CreateTopicsOptions().validateOnly(true))
        .all()
        .get();
    var results =
        admin
            .createTopics(
                List.of(
                    topic("fine"),
                    topic("taken"),
                    topic("no good"),
                    topic("stamped").configs(Map.of("message.timestamp.type", "LogAppendTime")),
                    topic("wordy")
                        .configs(Map.of("leader.replication.throttled.replicas", "1".repeat(600))),
                    new NewTopic("wide", 1, (short) 2),
                    new NewTopic("empty", 0, (short) 1),
                    new NewTopic("placed", Map.of(0, List.of(1)))))
            .values();

    assertThat(
            results.entrySet().stream()
                .collect(Collectors.toMap(Map.Entry::getKey, result -> errorOf(result.getValue()))))
        .isEqualTo(
            Map.of(
                "fine", Errors.NONE,
                "taken", Errors.TOPIC_ALREADY_EXISTS,
                "no good", Errors.INVALID_TOPIC_EXCEPTION,
                "stamped", Errors.INVALID_CONFIG,
                "wordy", Errors.INVALID_CONFIG,
                "wide", Errors.INVALID_REPLICATION_FACTOR,
                "empty", Errors.INVALID_PARTITIONS,
                "placed", Errors.INVALID_REPLICA_ASSIGNMENT));
  }

  @Test
  @Tag("long")
  void createsAndDeletesMoreTopicsThanTheAdminQueueHolds() throws Exception {
    var many = IntStream.range(0, 1200).mapToObj(i -> topic("many-" + i)).toList();
    var names = many.stream().map(NewTopic::name).toList();

    admin.createTopics(many).all().get();
    assertThat(admin.listTopics().names().get()).containsAll(names);

    admin.deleteTopics(names).all().get();
    assertThat(admin.listTopics().names().get()).doesNotContainAnyElementsOf(names);
  }

  @Test
  void settingsAreDescribedWithTheirSourcesWhoeverChangedThem() throws Exception {
    admin.createTopics(List.of(topic("tuned").configs(Map.of("segment.ms", "50")))).all().get();
    var tuned = new ConfigResource(ConfigResource.Type.TOPIC, "tuned");

    assertThat(alter(tuned, "retention.ms", "5000", false)).isEqualTo(Errors.NONE);
    assertThat(alter(tuned, "retention.ms", "7000", true)).isEqualTo(Errors.NONE);
    assertThat(alter(tuned, "min.insync.replicas", "2", true)).isEqualTo(Errors.INVALID_CONFIG);
    try (var gyre = dev.gyre.client.Admin.connect(broker.address().toString())) {
      gyre.alterTopic("tuned", Map.of("compact", "true"));
      assertThat(gyre.describeTopic("tuned").settings())
          .containsEntry("retention", "5s")
          .doesNotContainKey("kafka.segment.ms");
    }

    assertThat(admin.describeConfigs(List.of(tuned)).values().get(tuned).get().entries())
        .filteredOn(entry -> !entry.isDefault())
        .allMatch(entry -> entry.source() == ConfigEntry.ConfigSource.DYNAMIC_TOPIC_CONFIG)
        .map(entry -> entry.name() + "=" + entry.value())
        .containsExactlyInAnyOrder(
            "segment.ms=50", "retention.ms=5000", "cleanup.policy=compact,delete");
  }

  @Test
  void aBrokersSettingsAreReadOnly() throws Exception {
    var self =
        new ConfigResource(
            ConfigResource.Type.BROKER, admin.describeCluster().controller().get().idString());

    ConfigEntry entry =
        admin.describeConfigs(List.of(self)).values().get(self).get().get("num.partitions");

    assertThat(entry.value()).isEqualTo("12");
    assertThat(entry.isReadOnly()).isTrue();
    assertThat(alter(self, "num.partitions", "1", false)).isEqualTo(Errors.INVALID_REQUEST);
  }

  @Test
  void deletingByIdSparesASuccessorOfTheSameName() throws Exception {
    Uuid first = admin.createTopics(List.of(topic("reborn"))).topicId("reborn").get();
    var byId = TopicCollection.ofTopicIds(List.of(first));
    admin.deleteTopics(byId).all().get();
    admin.createTopics(List.of(topic("reborn"))).all().get();

    assertThat(errorOf(admin.deleteTopics(byId).all())).isEqualTo(Errors.UNKNOWN_TOPIC_ID);
    assertThat(errorOf(admin.deleteTopics(List.of("reborn")).all())).isEqualTo(Errors.NONE);
    assertThat(errorOf(admin.deleteTopics(List.of("reborn")).all()))
        .isEqualTo(Errors.UNKNOWN_TOPIC_OR_PARTITION);
  }

  @Test
  void deletesRecordsUnlessTheTopicOnlyCompacts() throws Exception {
    admin
        .createTopics(
            List.of(topic("trimmed"), topic("table").configs(Map.of("cleanup.policy", "compact"))))
        .all()
        .get();
    try (var producer =
        new KafkaProducer<>(bootstrap, new StringSerializer(), new StringSerializer())) {
      for (int i = 0; i < 3; i++) {
        producer.send(new ProducerRecord<>("trimmed", "record")).get();
      }
    }

    assertThat(trim("trimmed", 1).get()).isEqualTo(1);
    assertThat(errorOf(trim("trimmed", 4))).isEqualTo(Errors.OFFSET_OUT_OF_RANGE);
    assertThat(trim("trimmed", -1).get()).isEqualTo(3);
    assertThat(errorOf(trim("table", -1))).isEqualTo(Errors.POLICY_VIOLATION);
  }

  @Test
  void partitionsCanOnlyBeAdded() throws Exception {
    admin.createTopics(List.of(topic("grown"))).all().get();

    assertThat(grow("grown", 5, true)).isEqualTo(Errors.NONE);
    assertThat(grow("grown", 3, false)).isEqualTo(Errors.NONE);
    assertThat(grow("grown", 3, false)).isEqualTo(Errors.INVALID_PARTITIONS);
    assertThat(grow("grown", 2, false)).isEqualTo(Errors.INVALID_PARTITIONS);
    assertThat(grow("absent", 2, false)).isEqualTo(Errors.UNKNOWN_TOPIC_OR_PARTITION);
    assertThat(
            admin
                .describeTopics(List.of("grown"))
                .topicNameValues()
                .get("grown")
                .get()
                .partitions())
        .hasSize(3);
  }

  private static Errors grow(String topic, int total, boolean validateOnly) {
    return errorOf(
        admin
            .createPartitions(
                Map.of(topic, NewPartitions.increaseTo(total)),
                new CreatePartitionsOptions().validateOnly(validateOnly))
            .all());
  }

  private static NewTopic topic(String name) {
    return new NewTopic(name, 1, (short) 1);
  }

  private static Errors alter(
      ConfigResource resource, String name, String value, boolean validateOnly) {
    return errorOf(
        admin
            .incrementalAlterConfigs(
                Map.of(
                    resource, List.of(new AlterConfigOp(new ConfigEntry(name, value), OpType.SET))),
                new AlterConfigsOptions().validateOnly(validateOnly))
            .all());
  }

  private static Future<Long> trim(String topic, long offset) {
    var partition = new TopicPartition(topic, 0);
    return admin
        .deleteRecords(Map.of(partition, RecordsToDelete.beforeOffset(offset)))
        .lowWatermarks()
        .get(partition)
        .thenApply(deleted -> deleted.lowWatermark());
  }

  private static Errors errorOf(Future<?> result) {
    Throwable failure = catchThrowable(result::get);
    return failure == null ? Errors.NONE : Errors.forException(failure);
  }
}
