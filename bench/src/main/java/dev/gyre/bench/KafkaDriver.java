package dev.gyre.bench;

import static java.util.Objects.requireNonNull;

import dev.gyre.cli.bench.Acks;
import dev.gyre.cli.bench.GroupDriver;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.IntStream;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.clients.consumer.Consumer;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.clients.producer.Callback;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.KafkaFuture;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.serialization.ByteArrayDeserializer;
import org.apache.kafka.common.serialization.ByteArraySerializer;

/** Kafka's own clients, with the given settings. */
final class KafkaDriver implements GroupDriver {
  private static final Duration TOPIC_RECHECK = Duration.ofMillis(50);
  private static final int MAX_TOPIC_CHECKS = 1200;

  /** Each client takes the settings that it knows. */
  private final Map<String, Object> settings = new HashMap<>();

  /** For all but the producer. Its short timeout would fail a fetch that waits for records. */
  private final Map<String, Object> patientSettings;

  KafkaDriver(String servers, Map<String, String> tuning) {
    settings.put("bootstrap.servers", servers);
    settings.put("acks", "all");
    settings.put("enable.idempotence", "true");
    settings.put("enable.metrics.push", "false");
    settings.put("auto.offset.reset", "none");
    settings.putAll(tuning);
    patientSettings = new HashMap<>(settings);
    patientSettings.remove("request.timeout.ms");
  }

  @Override
  public void createTopic(String topic, int partitions, int replicas) {
    var request =
        new NewTopic(
            topic,
            Optional.of(partitions),
            replicas == 0 ? Optional.empty() : Optional.of((short) replicas));
    request.configs(topicSettings(replicas));
    try (Admin admin = Admin.create(patientSettings)) {
      await(admin.createTopics(List.of(request)).all());
    }
  }

  @Override
  public void deleteTopic(String topic) {
    try (Admin admin = Admin.create(patientSettings)) {
      await(admin.deleteTopics(List.of(topic)).all());
    }
  }

  @Override
  public List<Long> endOffsets(String topic) {
    try (Consumer<byte[], byte[]> consumer = consumer()) {
      // The controller confirms a new topic before the broker knows of it.
      for (int checks = 0; consumer.partitionsFor(topic).isEmpty(); checks++) {
        if (checks == MAX_TOPIC_CHECKS) {
          throw new KafkaException("The broker does not know the topic " + topic + ".");
        }
        LockSupport.parkNanos(TOPIC_RECHECK.toNanos());
      }
      List<TopicPartition> partitions = partitions(topic, consumer.partitionsFor(topic).size());
      Map<TopicPartition, Long> ends = consumer.endOffsets(partitions);
      return partitions.stream().map(partition -> requireNonNull(ends.get(partition))).toList();
    }
  }

  @Override
  public Sender sender(String topic, Acks acks) {
    var producer =
        new KafkaProducer<>(settings, new ByteArraySerializer(), new ByteArraySerializer());
    Callback completion = (metadata, failure) -> acks.add(failure);
    return new Sender() {
      @Override
      public void send(byte[] key, byte[] value) {
        producer.send(new ProducerRecord<>(topic, key, value), completion);
      }

      @Override
      public void send(byte[] key, byte[] value, Runnable done) {
        producer.send(
            new ProducerRecord<>(topic, key, value),
            (metadata, failure) -> {
              done.run();
              acks.add(failure);
            });
      }

      @Override
      public void flush() {
        producer.flush();
      }

      @Override
      public void close() {
        producer.close();
      }
    };
  }

  @Override
  public Receiver receiver(String topic, List<Long> from) {
    List<TopicPartition> partitions = partitions(topic, from.size());
    Consumer<byte[], byte[]> consumer = consumer();
    consumer.assign(partitions);
    // This finds the leaders and connects to them, which the first poll would otherwise do.
    consumer.endOffsets(partitions);
    Receiver receiver =
        new Receiver() {
          @Override
          public void poll(Duration timeout, Sink sink) {
            KafkaDriver.poll(consumer, timeout, sink);
          }

          @Override
          public void rewind() {
            partitions.forEach(each -> consumer.seek(each, from.get(each.partition())));
          }

          @Override
          public void close() {
            consumer.close();
          }
        };
    receiver.rewind();
    return receiver;
  }

  @Override
  public Member member(String topic, String group, List<Long> from) {
    return new KafkaMember(patientSettings, topic, group, from);
  }

  /** Does nothing: each client is closed by whoever opened it. */
  @Override
  public void close() {}

  private Consumer<byte[], byte[]> consumer() {
    Map<String, Object> alone = new HashMap<>(patientSettings);
    // The newer protocol is for members only.
    alone.remove("group.protocol");
    return new KafkaConsumer<>(alone, new ByteArrayDeserializer(), new ByteArrayDeserializer());
  }

  private static List<TopicPartition> partitions(String topic, int count) {
    return IntStream.range(0, count).mapToObj(id -> new TopicPartition(topic, id)).toList();
  }

  static void poll(Consumer<byte[], byte[]> consumer, Duration timeout, Sink sink) {
    for (ConsumerRecord<byte[], byte[]> record : consumer.poll(timeout)) {
      sink.accept(record.key(), record.value());
    }
  }

  static Map<String, String> topicSettings(int replicas) {
    return Map.of("min.insync.replicas", replicas >= 3 ? "2" : "1");
  }

  static <T> T await(KafkaFuture<T> answer) {
    return answer.toCompletionStage().toCompletableFuture().join();
  }
}
