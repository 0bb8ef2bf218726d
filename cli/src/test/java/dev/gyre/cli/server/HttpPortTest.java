package dev.gyre.cli.server;

import static dev.gyre.cli.Call.gyre;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.fasterxml.jackson.databind.ObjectMapper;
import dev.gyre.cli.Call;
import java.io.IOException;
import java.io.InputStream;
import java.net.URI;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.serialization.StringDeserializer;
import org.apache.kafka.common.serialization.StringSerializer;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

@Tag("long")
class HttpPortTest {
  @Test
  void devMeasuresKafkasClientsAndAgreesWithTheHealthCommand(@TempDir Path data) throws Exception {
    try (Call dev = gyre("dev", "--data", data.toString(), "--port", "0", "--brokers", "1")) {
      String server = dev.awaitReady();
      String kafka = dev.out().replaceFirst("(?s).*Kafka on (\\S+).*", "$1");
      String url = dev.out().replaceFirst("(?s).*The console is on (\\S+).*", "$1");
      assertThat(get(url + "/metrics")).contains("gyre_connections{listener=\"kafka\"} 0.0");
      Map<String, Object> settings = Map.of("bootstrap.servers", kafka);
      Map<String, Object> ofGroup =
          Map.of("bootstrap.servers", kafka, "group.id", "g", "auto.offset.reset", "earliest");

      try (var producer =
              new KafkaProducer<>(settings, new StringSerializer(), new StringSerializer());
          var consumer =
              new KafkaConsumer<>(ofGroup, new StringDeserializer(), new StringDeserializer())) {
        producer.send(new ProducerRecord<>("t", 0, "key", "read")).get();
        consumer.subscribe(List.of("t"));
        assertThat(consumer.poll(Duration.ofMinutes(1))).hasSize(1);
        consumer.commitSync();
        producer.send(new ProducerRecord<>("t", 0, "key", "unread")).get();

        String some = " [1-9]";
        String timed = "gyre_request_seconds_count\\{listener=\"kafka\",request=\"%s\"}" + some;
        String metrics =
            await()
                .atMost(Duration.ofMinutes(1))
                .until(() -> get(url + "/metrics"), text -> text.contains("gyre_group_lag"));
        assertThat(metrics)
            .contains("gyre_topic_received_records_total{topic=\"t\"} 2.0")
            .contains("gyre_group_lag_records{group=\"g\",topic=\"t\"} 1.0")
            .contains("gyre_group_members{group=\"g\"} 1.0")
            .containsPattern("gyre_topic_sent_bytes_total\\{topic=\"t\"}" + some)
            .containsPattern("gyre_connections\\{listener=\"kafka\"}" + some)
            .containsPattern(timed.formatted("produce"))
            .containsPattern(timed.formatted("fetch"))
            .containsPattern(timed.formatted("commit"));
      }
      assertThat(new ObjectMapper().readTree(get(url + "/health")))
          .isEqualTo(gyre("health", "--json", "--server", server).succeeds().json());
    }
  }

  private static String get(String url) throws IOException {
    try (InputStream body = URI.create(url).toURL().openStream()) {
      return new String(body.readAllBytes(), StandardCharsets.UTF_8);
    }
  }
}
