package dev.gyre.system.kafka;

import static dev.gyre.system.kafka.KafkaClients.take;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.gyre.system.process.Child;
import dev.gyre.system.process.Patience;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.errors.InvalidTopicException;
import org.apache.kafka.common.errors.TopicAuthorizationException;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Kafka's clients fail at once on an elastic topic, and are not disturbed by one otherwise. */
class ElasticRefusalTest extends ListenerTest {
  private static final Map<String, String> ELASTIC = Map.of("elastic", "true");

  @Test
  void javasProducerIsToldWhyAndGoesOnWithOtherTopics() {
    String elastic = newTopic(ELASTIC);
    String plain = newTopic();
    try (var producer = kafka.producer()) {
      assertThat(producer.send(new ProducerRecord<>(elastic, "key", "refused")))
          .failsWithin(Patience.LIMIT)
          .withThrowableThat()
          .withCauseInstanceOf(InvalidTopicException.class)
          .withMessageContaining("would break the order of keys");
      producer.send(new ProducerRecord<>(plain, "key", "stored"));
    }

    assertThat(storedValues(plain)).containsExactly("stored");
  }

  @Test
  void javasConsumerFailsWhetherItLooksItsOffsetUpOrKnowsIt() {
    String topic = newTopic(ELASTIC);
    try (var member = kafka.member(topic)) {
      assertThatThrownBy(() -> take(member, 1)).isInstanceOf(TopicAuthorizationException.class);
    }
    try (var consumer = kafka.consumer()) {
      var partition = new TopicPartition(topic, 0);
      consumer.assign(List.of(partition));
      consumer.seek(partition, 0);
      assertThatThrownBy(() -> take(consumer, 1)).isInstanceOf(TopicAuthorizationException.class);
    }
  }

  @ParameterizedTest
  @EnumSource(names = {"JAVA_3", "KAFKA_PYTHON"})
  void otherClientsFail(Client client) throws IOException {
    client.require(terminal);
    String topic = newTopic(ELASTIC);

    Child producer = client.produce(terminal, kafka.servers(), topic, "none");
    assertThat(Client.feed(producer, values(0, 1)).endInput().exitsWith(1).err())
        .contains("InvalidTopic");
    assertThat(client.consume(terminal, kafka.servers(), topic).exitsWith(1).err())
        .contains("TopicAuthorization");
  }

  @Test
  void kcatFails() throws IOException {
    Client.KCAT.require(terminal);
    String topic = newTopic(ELASTIC);

    assertThat(kcat("-P -t " + topic).type("a\n").endInput().exitsWith(1).err())
        .contains("Invalid topic");
    for (String start : List.of("beginning", "0")) {
      assertThat(kcat("-C -o " + start + " -t " + topic).exitsWith(1).err())
          .contains("Topic authorization failed");
    }
  }

  @Test
  void patternsPassItBy() {
    Client.KCAT.require(terminal);
    admin.createTopic("matched-elastic", 1, 3, ELASTIC);
    admin.createTopic("matched-plain", 1, 3, Map.of());
    kafka.send("matched-plain", values(0, 1));

    try (var member = kafka.consumer("group.id=pattern")) {
      member.subscribe(Pattern.compile("matched-.*"));
      assertThat(KafkaClients.takeValues(member, 1)).isEqualTo(values(0, 1));
      assertThat(member.subscription()).containsExactly("matched-plain");
    }
    Child member = kcat("-c 1 -X auto.offset.reset=earliest -G regex ^matched-.*");
    assertThat(member.succeeds().out().lines()).isEqualTo(values(0, 1));
  }

  private Child kcat(String options) {
    return terminal.start("kcat", (Object[]) ("-b " + kafka.servers() + " " + options).split(" "));
  }
}
