package dev.gyre.system.kafka;

import static dev.gyre.system.kafka.KafkaClients.take;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.toMap;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.tuple;

import dev.gyre.consumer.Message;
import dev.gyre.producer.Outgoing;
import dev.gyre.protocol.Compression;
import dev.gyre.protocol.Header;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.stream.IntStream;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.KafkaShareConsumer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.security.plain.PlainLoginModule;
import org.apache.kafka.common.serialization.StringDeserializer;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

/** The current kafka-clients and Gyre's clients, on the same records. */
class JavaRecordsTest extends ListenerTest {
  private static final long TIME = 1_700_000_000_000L;
  private static final List<String> VALUES = values(0, 500);

  @ParameterizedTest
  @ValueSource(strings = {"0", "1", "all"})
  void everyLevelOfAcknowledgementStores(String acks) {
    String topic = newTopic();
    kafka.send(topic, VALUES, "acks=" + acks);

    try (var consumer = kafka.member(topic)) {
      assertThat(KafkaClients.takeValues(consumer, VALUES.size()))
          .containsExactlyInAnyOrderElementsOf(VALUES);
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"none", "gzip", "snappy", "lz4", "zstd"})
  void bothConsumersReadWhatKafkasProducerWrote(String codec) {
    String topic = newTopic();
    try (var producer = kafka.producer("compression.type=" + codec)) {
      for (String value : VALUES) {
        var record = new ProducerRecord<>(topic, null, TIME, keyOf(value), value);
        record.headers().add("trace", "4f2a".getBytes(UTF_8));
        producer.send(record);
      }
    }

    assertBothConsumersRead(topic, codec);
  }

  @ParameterizedTest
  @EnumSource
  void bothConsumersReadWhatGyresProducerWrote(Compression codec) {
    String topic = newTopic();
    try (var producer = gyreProducer().compression(codec).connect()) {
      for (String value : VALUES) {
        producer.send(
            Outgoing.of(topic, keyOf(value), value)
                .withHeader("trace", "4f2a")
                .withTimestamp(Instant.ofEpochMilli(TIME)));
      }
    }

    assertBothConsumersRead(topic, codec.name().toLowerCase(Locale.ROOT));
  }

  @Test
  void bothProducersPutAKeyInTheSamePartition() {
    String kafkas = newTopic();
    String gyres = newTopic();
    kafka.send(kafkas, VALUES);
    try (var producer = gyreProducer().connect()) {
      VALUES.forEach(value -> producer.send(gyres, keyOf(value), value));
    }

    assertThat(partitionsByKey(kafkas)).hasSameSizeAs(VALUES).isEqualTo(partitionsByKey(gyres));
  }

  @Test
  void aCompactedTopicIsReadToItsEndThoughItsLastRecordsAreGone() {
    String topic = newTopic(COMPACTED);
    writeAndCompact(topic);

    var table = new HashMap<String, String>();
    try (var consumer = kafka.consumer()) {
      var partitions =
          IntStream.range(0, PARTITIONS).mapToObj(id -> new TopicPartition(topic, id)).toList();
      consumer.assign(partitions);
      var ends = consumer.endOffsets(partitions);
      assertThat(ends.values().stream().mapToLong(end -> end).sum()).isEqualTo(3 * 500 + 400);
      repeatUntil(
          "the end",
          () -> consumer.poll(POLL).forEach(record -> table.put(record.key(), record.value())),
          () -> partitions.stream().allMatch(p -> consumer.position(p) == ends.get(p)));
    }
    assertThat(table)
        .isEqualTo(values(0, 100).stream().collect(toMap(ListenerTest::keyOf, value -> "last")));
  }

  @Test
  void aTransactionalProducerIsToldThatThereAreNoTransactions() {
    try (var producer = kafka.producer("transactional.id=payments")) {
      assertThatThrownBy(producer::initTransactions)
          .hasMessageContaining("Gyre")
          .hasMessageContaining("transactions");
    }
  }

  @Test
  void aClientThatWouldLogInIsToldThatThereIsNoMechanism() {
    try (var producer =
        kafka.producer(
            "security.protocol=SASL_PLAINTEXT",
            "sasl.mechanism=PLAIN",
            "sasl.jaas.config=%s required username=a password=b;"
                .formatted(PlainLoginModule.class.getName()))) {
      assertThatThrownBy(() -> producer.partitionsFor(newTopic()))
          .hasMessageContaining("'PLAIN' not enabled in the server, enabled mechanisms are []");
    }
  }

  @Test
  void theNewerGroupProtocolFailsAndNamesTheSettingThatWorks() {
    try (var consumer = kafka.consumer("group.id=newer", "group.protocol=consumer")) {
      consumer.subscribe(List.of(newTopic()));
      assertThatThrownBy(() -> take(consumer, 1)).hasMessageContaining("group.protocol=classic");
    }
  }

  @Test
  void aShareConsumerIsToldThatThereAreNoShareGroups() {
    var settings = kafka.settings("group.id=shared");
    settings.remove("auto.offset.reset");
    try (var consumer =
        new KafkaShareConsumer<>(settings, new StringDeserializer(), new StringDeserializer())) {
      consumer.subscribe(List.of(newTopic()));
      assertThatThrownBy(() -> repeatUntil("a refusal", () -> consumer.poll(POLL), () -> false))
          .hasMessageContaining("does not support the share group protocol");
    }
  }

  private Map<String, Integer> partitionsByKey(String topic) {
    return stored(topic).stream().collect(toMap(Message::key, Message::partition));
  }

  private void assertBothConsumersRead(String topic, String codec) {
    assertThat(StoredCodecs.of(cluster.data(1), topic)).containsExactly(codec);
    List<Message<String, String>> gyres = stored(topic);
    assertThat(gyres)
        .allSatisfy(
            message -> {
              assertThat(message.key()).isEqualTo(keyOf(message.value()));
              assertThat(message.timestamp()).isEqualTo(TIME);
              assertThat(message.headers()).containsExactly(Header.of("trace", "4f2a"));
            })
        .extracting(Message::value)
        .containsExactlyInAnyOrderElementsOf(VALUES);
    try (var consumer = kafka.member(topic)) {
      assertThat(take(consumer, VALUES.size()))
          .allSatisfy(
              record -> {
                assertThat(record.timestamp()).isEqualTo(TIME);
                assertThat(record.headers().lastHeader("trace").value())
                    .asString()
                    .isEqualTo("4f2a");
              })
          .extracting(
              ConsumerRecord::partition,
              ConsumerRecord::offset,
              ConsumerRecord::key,
              ConsumerRecord::value)
          .containsExactlyInAnyOrderElementsOf(
              gyres.stream()
                  .map(m -> tuple(m.partition(), m.offset(), m.key(), m.value()))
                  .toList());
    }
  }
}
