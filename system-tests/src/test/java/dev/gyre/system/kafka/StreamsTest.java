package dev.gyre.system.kafka;

import static java.util.stream.Collectors.toMap;
import static org.assertj.core.api.Assertions.assertThat;

import dev.gyre.consumer.Message;
import dev.gyre.system.process.Patience;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.IntStream;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.serialization.Serdes;
import org.apache.kafka.streams.KafkaStreams;
import org.apache.kafka.streams.StreamsBuilder;
import org.apache.kafka.streams.StreamsConfig;
import org.apache.kafka.streams.Topology;
import org.apache.kafka.streams.kstream.Grouped;
import org.apache.kafka.streams.kstream.Materialized;
import org.apache.kafka.streams.kstream.TimeWindows;
import org.apache.kafka.streams.processor.StateRestoreListener;
import org.junit.jupiter.api.Test;

/** Kafka Streams, with a repartition topic, a compacted changelog and a windowed one. */
class StreamsTest extends ListenerTest {
  private static final String REPARTITION = "counter-digits-repartition";

  private final AtomicLong restored = new AtomicLong();

  @Test
  void countsGoOnFromTheirChangelogAfterARestartWithoutLocalState() {
    String input = newTopic();
    String output = newTopic();

    kafka.send(input, values(0, 500));
    try (var streams = start(input, output, "first")) {
      awaitCounts(streams, output, 50);
      List<Integer> all = IntStream.range(0, PARTITIONS).boxed().toList();
      Patience.await("the purge of the repartition topic")
          .until(
              () ->
                  admin.startOffsets(REPARTITION, all).equals(admin.endOffsets(REPARTITION, all)));
    }
    assertThat(restored).hasValue(0);

    kafka.send(input, values(500, 800));
    try (var streams = start(input, output, "second")) {
      awaitCounts(streams, output, 80);
    }
    assertThat(restored).hasValueGreaterThanOrEqualTo(10);
  }

  private KafkaStreams start(String input, String output, String stateDirectory) {
    var settings =
        kafka.settings(
            "application.id=counter",
            "state.dir=" + terminal.directory().resolve(stateDirectory),
            "default.key.serde=" + Serdes.StringSerde.class.getName(),
            "default.value.serde=" + Serdes.StringSerde.class.getName(),
            "commit.interval.ms=100",
            "repartition.purge.interval.ms=100",
            // Streams does not leave its group, so its successor waits this long.
            "session.timeout.ms=10000");
    var streams = new KafkaStreams(countByLastDigit(input, output), new StreamsConfig(settings));
    streams.setGlobalStateRestoreListener(
        new StateRestoreListener() {
          @Override
          public void onRestoreStart(TopicPartition partition, String store, long from, long to) {}

          @Override
          public void onBatchRestored(TopicPartition partition, String store, long to, long count) {
            restored.addAndGet(count);
          }

          @Override
          public void onRestoreEnd(TopicPartition partition, String store, long count) {}
        });
    streams.start();
    return streams;
  }

  private static Topology countByLastDigit(String input, String output) {
    var builder = new StreamsBuilder();
    var digits =
        builder.<String, String>stream(input)
            .groupBy((key, value) -> key.substring(key.length() - 1), Grouped.as("digits"));
    digits.count(Materialized.as("totals")).toStream().mapValues(n -> n.toString()).to(output);
    digits
        .windowedBy(TimeWindows.ofSizeWithNoGrace(Duration.ofHours(1)))
        .count(Materialized.as("hourly"));
    return builder.build();
  }

  private void awaitCounts(KafkaStreams streams, String output, int each) {
    Map<String, String> expected =
        IntStream.range(0, 10).boxed().collect(toMap(digit -> "" + digit, digit -> "" + each));
    Patience.await("the counts")
        .failFast("Streams has failed", () -> streams.state() == KafkaStreams.State.ERROR)
        .until(
            () -> stored(output).stream().collect(toMap(Message::key, Message::value, (a, b) -> b)),
            expected::equals);
  }
}
