package dev.gyre.system.kafka;

import static dev.gyre.system.kafka.KafkaClients.take;
import static dev.gyre.system.kafka.KafkaClients.takeValues;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import dev.gyre.client.GroupDescription;
import dev.gyre.consumer.Message;
import dev.gyre.protocol.GyreException;
import dev.gyre.system.process.Child;
import dev.gyre.system.process.Patience;
import dev.gyre.system.process.Ports;
import dev.gyre.system.process.Terminal;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.clients.admin.RecordsToDelete;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.Uuid;
import org.apache.kafka.common.config.ConfigResource;
import org.junit.jupiter.api.Test;

/** Follows the migration guide, with its configuration, from a real Kafka broker. */
class MirrorMakerTest extends ListenerTest {
  private static final String TOPIC = "orders";

  /** With one broker, the offsets topic can have only one replica. */
  private static final String KAFKA =
      """
      process.roles=broker,controller
      node.id=1
      listeners=PLAINTEXT://%1$s,CONTROLLER://%2$s
      advertised.listeners=PLAINTEXT://%1$s
      controller.listener.names=CONTROLLER
      controller.quorum.voters=1@%2$s
      log.dirs=kafka
      offsets.topic.replication.factor=1
      offsets.topic.num.partitions=1
      group.initial.rebalance.delay.ms=0
      """;

  @Test
  void recordsSettingsAndAGroupsPlaceMoveFromKafka() throws Exception {
    KafkaClients source = startKafka();
    try (var sourceAdmin = source.admin()) {
      var settings = Map.of("retention.ms", "86400000");
      sourceAdmin
          .createTopics(List.of(new NewTopic(TOPIC, 3, (short) 1).configs(settings)))
          .all()
          .get();
      source.send(TOPIC, values(0, 300));
      // So that the two clusters' offsets differ.
      var front = Map.of(new TopicPartition(TOPIC, 0), RecordsToDelete.beforeOffset(20));
      sourceAdmin.deleteRecords(front).all().get();
    }
    var originals = new ArrayList<ConsumerRecord<String, String>>();
    try (var member = source.member(TOPIC)) {
      originals.addAll(take(member, 280));
    }

    Child mirror = startMirrorMaker(source);
    Patience.await("the group's offsets, logging to " + mirror.errFile())
        .atMost(Patience.LIMIT.multipliedBy(2))
        .failFast(
            "MirrorMaker has ended: see " + mirror.errFile(), () -> !mirror.process().isAlive())
        .ignoreExceptionsInstanceOf(GyreException.class)
        .until(
            () ->
                admin.describeGroup(TOPIC).partitions().stream()
                    .mapToLong(GroupDescription.Partition::offset)
                    .sum(),
            copied -> copied == 280);

    assertThat(stored(TOPIC))
        .extracting(Message::partition, Message::timestamp, Message::key, Message::value)
        .containsExactlyInAnyOrderElementsOf(
            originals.stream()
                .map(r -> tuple(r.partition(), r.timestamp(), r.key(), r.value()))
                .toList());
    try (var target = kafka.admin()) {
      var topic = new ConfigResource(ConfigResource.Type.TOPIC, TOPIC);
      var settings = target.describeConfigs(List.of(topic)).all().get().get(topic);
      assertThat(settings.get("retention.ms").value()).isEqualTo("86400000");
    }
    source.send(TOPIC, values(300, 400));
    try (var member = kafka.member(TOPIC)) {
      assertThat(takeValues(member, 100)).containsExactlyInAnyOrderElementsOf(values(300, 400));
    }
  }

  private KafkaClients startKafka() throws IOException {
    String address = Ports.address(Ports.free());
    Path file = write("kafka.properties", KAFKA.formatted(address, Ports.address(Ports.free())));
    var jvm = new Jvm(terminal);
    jvm.start("kafka.tools.StorageTool", "format", "--cluster-id=" + Uuid.randomUuid(), "-c", file)
        .succeeds();
    jvm.start("kafka.Kafka", file);
    return new KafkaClients(address);
  }

  private Child startMirrorMaker(KafkaClients source) throws IOException {
    String guide = Files.readString(Terminal.CHECKOUT.resolve("docs/kafka-migration.md"));
    String settings =
        guide
            .split("```properties\n")[1]
            .split("```")[0]
            .replace("KAFKA_SERVERS", source.servers())
            .replace("GYRE_SERVERS", kafka.servers());
    return Jvm.withKafkaFrom(terminal, "mirror-maker")
        .start("org.apache.kafka.connect.mirror.MirrorMaker", write("mirror.properties", settings));
  }

  private Path write(String name, String text) throws IOException {
    return Files.writeString(terminal.directory().resolve(name), text);
  }
}
