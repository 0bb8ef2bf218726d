package dev.gyre.system.kafka;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.BufferedReader;
import java.io.InputStreamReader;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.errors.WakeupException;
import org.apache.kafka.common.serialization.StringDeserializer;
import org.apache.kafka.common.serialization.StringSerializer;

/** A {@link Client} on whichever release of kafka-clients is on the class path. */
final class LineClient {
  private LineClient() {}

  /** Takes {@code produce SERVERS TOPIC CODEC} or {@code consume SERVERS TOPIC}. */
  public static void main(String[] arguments) throws Exception {
    if (arguments[0].equals("produce")) {
      produce(arguments[1], arguments[2], arguments[3]);
    } else {
      consume(arguments[1], arguments[2]);
    }
  }

  private static void produce(String servers, String topic, String codec) throws Exception {
    Map<String, Object> settings = Map.of("bootstrap.servers", servers, "compression.type", codec);
    try (var producer =
        new KafkaProducer<>(settings, new StringSerializer(), new StringSerializer())) {
      var receipts =
          new BufferedReader(new InputStreamReader(System.in, UTF_8))
              .lines()
              .map(line -> line.split(":"))
              .map(parts -> producer.send(new ProducerRecord<>(topic, parts[0], parts[1])))
              .toList();
      for (var receipt : receipts) {
        receipt.get();
      }
    }
  }

  private static void consume(String servers, String topic) {
    Map<String, Object> settings =
        Map.of(
            "bootstrap.servers",
            servers,
            "group.id",
            topic,
            "auto.offset.reset",
            "earliest",
            "heartbeat.interval.ms",
            500);
    var closed = new CompletableFuture<Void>();
    try (var consumer =
        new KafkaConsumer<>(settings, new StringDeserializer(), new StringDeserializer())) {
      Runnable stop =
          () -> {
            consumer.wakeup();
            closed.join();
          };
      Runtime.getRuntime().addShutdownHook(new Thread(stop));
      consumer.subscribe(List.of(topic));
      while (true) {
        consumer.poll(Duration.ofSeconds(1)).forEach(record -> System.out.println(record.value()));
      }
    } catch (WakeupException stopped) {
      System.out.flush();
    } finally {
      closed.complete(null);
    }
  }
}
