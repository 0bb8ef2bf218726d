package dev.gyre.system.kafka;

import static org.assertj.core.api.Assertions.assertThat;

import dev.gyre.protocol.Compression;
import dev.gyre.system.process.Child;
import dev.gyre.system.process.Patience;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Clients that share no code with the listener's codec, or only an older release of it. */
class OtherClientsTest extends ListenerTest {
  private static final List<String> CODECS = List.of("none", "gzip", "snappy", "lz4", "zstd");

  @ParameterizedTest
  @EnumSource(names = "JAVA_4", mode = EnumSource.Mode.EXCLUDE)
  void producesInEveryCodecAndResumesInAGroup(Client client) throws IOException {
    client.require(terminal);
    String topic = newTopic();
    var sent = new ArrayList<String>();
    for (String codec : CODECS) {
      List<String> values = values(sent.size(), sent.size() + 200);
      Client.feed(client.produce(terminal, kafka.servers(), topic, codec), values)
          .endInput()
          .succeeds();
      sent.addAll(values);
    }

    // A client that doubts the broker sends its batches uncompressed, and says nothing.
    assertThat(StoredCodecs.of(cluster.data(1), topic)).containsExactlyInAnyOrderElementsOf(CODECS);
    assertThat(storedValues(topic)).containsExactlyInAnyOrderElementsOf(sent);
    assertNextMemberReads(client, topic, sent);

    kafka.send(topic, values(1000, 1100));
    assertNextMemberReads(client, topic, values(1000, 1100));
  }

  @ParameterizedTest
  @EnumSource(names = {"KCAT", "KAFKA_PYTHON"})
  void readsWhatGyresProducerWroteInEveryCodec(Client client) {
    client.require(terminal);
    String topic = newTopic();
    var sent = new ArrayList<String>();
    for (Compression codec : Compression.values()) {
      // Enough for batches of several blocks.
      List<String> values = values(sent.size(), sent.size() + 5000);
      try (var producer = gyreProducer().compression(codec).connect()) {
        values.forEach(value -> producer.send(topic, keyOf(value), value));
      }
      sent.addAll(values);
    }

    assertThat(StoredCodecs.of(cluster.data(1), topic)).hasSameSizeAs(Compression.values());
    assertNextMemberReads(client, topic, sent);
  }

  @ParameterizedTest
  @EnumSource(names = {"KCAT", "KAFKA_PYTHON"})
  void readsPastTheEmptyBatchesOfACompactedTopic(Client client) {
    client.require(terminal);
    String topic = newTopic(COMPACTED);
    writeAndCompact(topic);
    assertNextMemberReads(client, topic, Collections.nCopies(100, "last"));

    // From here, all partitions but one have only an empty batch to give.
    var offsets =
        new HashMap<>(admin.endOffsets(topic, IntStream.range(0, PARTITIONS).boxed().toList()));
    offsets.replaceAll((partition, end) -> end - 1);
    admin.seekGroup(topic, offsets);
    kafka.send(topic, values(1000, 1001));
    Child member = client.consume(terminal, kafka.servers(), topic);
    member.awaitLine(values(1000, 1001)::contains);
    kafka.send(topic, values(1001, 1100));
    assertReads(member, values(1000, 1100));
  }

  private void assertNextMemberReads(Client client, String topic, List<String> values) {
    assertReads(client.consume(terminal, kafka.servers(), topic), values);
  }

  private static void assertReads(Child member, List<String> values) {
    Patience.await("records in " + member.outFile())
        .until(() -> !member.process().isAlive() || member.out().lines().count() >= values.size());
    assertThat(Client.stop(member).out().lines().sorted())
        .as(member::toString)
        .isEqualTo(values.stream().sorted().toList());
  }
}
