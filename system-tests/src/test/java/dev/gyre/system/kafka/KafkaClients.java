package dev.gyre.system.kafka;

import static dev.gyre.system.kafka.ListenerTest.POLL;
import static dev.gyre.system.kafka.ListenerTest.keyOf;
import static dev.gyre.system.kafka.ListenerTest.repeatUntil;
import static org.assertj.core.api.Assertions.assertThat;

import dev.gyre.system.process.Patience;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.serialization.StringDeserializer;
import org.apache.kafka.common.serialization.StringSerializer;

/** Makes the current kafka-clients in the test's own JVM. Settings are given as KEY=VALUE. */
record KafkaClients(String servers) {
  Map<String, Object> settings(String... given) {
    var all = new HashMap<String, Object>();
    all.put("bootstrap.servers", servers);
    all.put("auto.offset.reset", "earliest");
    for (String setting : given) {
      String[] parts = setting.split("=", 2);
      all.put(parts[0], parts[1]);
    }
    return all;
  }

  Admin admin() {
    return Admin.create(settings());
  }

  KafkaProducer<String, String> producer(String... given) {
    return new KafkaProducer<>(settings(given), new StringSerializer(), new StringSerializer());
  }

  KafkaConsumer<String, String> consumer(String... given) {
    return new KafkaConsumer<>(settings(given), new StringDeserializer(), new StringDeserializer());
  }

  /** A member of the group that is named after the topic. It commits when it is closed. */
  KafkaConsumer<String, String> member(String topic, String... given) {
    var all = settings(given);
    all.put("group.id", topic);
    all.put("heartbeat.interval.ms", 100);
    all.put("fetch.max.wait.ms", 50);
    var member = new KafkaConsumer<>(all, new StringDeserializer(), new StringDeserializer());
    member.subscribe(List.of(topic));
    return member;
  }

  void send(String topic, List<String> values, String... given) {
    try (var producer = producer(given)) {
      var receipts =
          values.stream()
              .map(value -> producer.send(new ProducerRecord<>(topic, keyOf(value), value)))
              .toList();
      assertThat(receipts).allSatisfy(sent -> assertThat(sent).succeedsWithin(Patience.LIMIT));
    }
  }

  static List<ConsumerRecord<String, String>> take(
      KafkaConsumer<String, String> consumer, int count) {
    var read = new ArrayList<ConsumerRecord<String, String>>();
    repeatUntil(
        count + " records",
        () -> consumer.poll(POLL).forEach(read::add),
        () -> read.size() >= count);
    return read;
  }

  static List<String> takeValues(KafkaConsumer<String, String> consumer, int count) {
    return take(consumer, count).stream().map(ConsumerRecord::value).toList();
  }
}
