package dev.gyre.system.kafka;

import dev.gyre.client.Admin;
import dev.gyre.client.Serdes;
import dev.gyre.consumer.Consumer;
import dev.gyre.consumer.Message;
import dev.gyre.producer.Producer;
import dev.gyre.system.process.Cluster;
import dev.gyre.system.process.Patience;
import dev.gyre.system.process.Ports;
import dev.gyre.system.process.ProcessTest;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.BooleanSupplier;
import java.util.stream.IntStream;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;

/** Gives the tests of a class three broker processes, which Kafka's clients can reach. */
@Tag("long")
abstract class ListenerTest extends ProcessTest {
  static final int PARTITIONS = 6;
  static final Duration POLL = Duration.ofMillis(50);

  static final Map<String, String> COMPACTED =
      Map.of("compact", "true", "compact-within", "1s", "tombstone-retention", "1s");

  Cluster cluster;
  Admin admin;
  KafkaClients kafka;
  private int topics;

  @BeforeAll
  void startCluster() {
    terminal.export("GYRE_JAVA_OPTS", "-XX:TieredStopAtLevel=1");
    int port = Ports.free();
    Cluster.startZooKeeper(terminal, port);
    cluster = new Cluster(terminal, Ports.address(port), 3);
    admin = Admin.connect(cluster.servers());
    kafka = new KafkaClients(cluster.kafkaServers());
  }

  @AfterAll
  void closeAdmin() {
    admin.close();
  }

  /** Tests give the same name to the group that reads it. */
  String newTopic() {
    return newTopic(Map.of());
  }

  String newTopic(Map<String, String> settings) {
    String name = "topic-" + ++topics;
    admin.createTopic(name, PARTITIONS, 3, settings);
    return name;
  }

  /** Writes 1,900 records, and waits until 100 with the value "last" lie between empty batches. */
  void writeAndCompact(String topic) {
    try (var producer = kafka.producer("compression.type=lz4")) {
      for (String round : List.of("first", "second", "last")) {
        values(0, 500)
            .forEach(value -> producer.send(new ProducerRecord<>(topic, keyOf(value), round)));
        producer.flush();
      }
      values(100, 500).forEach(v -> producer.send(new ProducerRecord<>(topic, keyOf(v), null)));
    }
    Patience.await("compaction").until(() -> stored(topic).size() == 100);
  }

  Producer.Builder<String, String> gyreProducer() {
    return Producer.builder(cluster.servers(), Serdes.string(), Serdes.string());
  }

  Consumer.Builder<String, String> gyreConsumer(String topic) {
    return Consumer.builder(cluster.servers(), Serdes.string(), Serdes.string()).topics(topic);
  }

  /** All that a topic holds now, as Gyre's consumer reads it. */
  List<Message<String, String>> stored(String topic) {
    var read = new ArrayList<Message<String, String>>();
    try (var consumer = gyreConsumer(topic).connect()) {
      var ends = consumer.endOffsets();
      repeatUntil(
          "the end of " + topic,
          () -> read.addAll(consumer.poll(POLL)),
          () -> ends.keySet().stream().allMatch(p -> consumer.position(p) >= ends.get(p)));
    }
    return read;
  }

  List<String> storedValues(String topic) {
    return stored(topic).stream().map(Message::value).toList();
  }

  /** Distinct values that are worth compressing even one at a time. */
  static List<String> values(int from, int to) {
    return IntStream.range(from, to).mapToObj(n -> n + "-" + "text".repeat(50)).toList();
  }

  static String keyOf(String value) {
    return "key" + value.substring(0, value.indexOf('-'));
  }

  /** On this thread, since consumers belong to one. */
  static void repeatUntil(String what, Runnable step, BooleanSupplier done) {
    Patience.await(what)
        .pollInSameThread()
        .pollInterval(Duration.ofMillis(1))
        .until(
            () -> {
              step.run();
              return done.getAsBoolean();
            });
  }
}
