package dev.gyre.console.web;

import static dev.gyre.console.web.Api.column;
import static dev.gyre.console.web.ConsoleCluster.bytes;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.fasterxml.jackson.databind.JsonNode;
import dev.gyre.client.Admin;
import dev.gyre.client.TopicPartition;
import dev.gyre.producer.Outgoing;
import dev.gyre.protocol.Header;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class MessageRoutesTest {
  private static final long TIME = 1_700_000_000_000L;

  @TempDir static Path root;
  static ConsoleCluster cluster;
  static Admin admin;
  static Api api;

  @BeforeAll
  static void start() throws Exception {
    cluster = ConsoleCluster.open(root, 1, Map.of("checkpoint-interval", "500ms"));
    admin = cluster.admin();
    api = cluster.api();
    admin.createTopic("log", 1);
    cluster.fill("log", 130);
    admin.deleteRecords(Map.of(new TopicPartition("log", 0), 10L));
  }

  @AfterAll
  static void stop() throws Exception {
    cluster.close();
  }

  @Test
  void pagesFollowEachOtherWithNoGapEitherWay() throws Exception {
    assertPage("from=newest", 80, 130, "80", null);
    assertPage("from=before&at=80", 30, 80, "30", "80");
    assertPage("from=before&at=30", 10, 30, null, "30");
    assertPage("from=oldest", 10, 60, null, "60");
    assertPage("from=offset&at=110", 110, 130, "110", null);
    assertPage("from=offset&at=130", 130, 130, "130", null);
  }

  @Test
  void aWholeTopicIsInOrderOfTime() throws Exception {
    admin.createTopic("timed", 5);
    sendTimed("timed", 0, 200);

    assertThat(valuesOf("topic=timed")).isEqualTo(numbers(150, 200));
    assertThat(valuesOf("topic=timed&from=oldest")).isEqualTo(numbers(0, 50));
    assertThat(valuesOf("topic=timed&from=time&at=" + (TIME + 77))).isEqualTo(numbers(77, 127));
    assertThat(valuesOf("topic=timed&from=time&at=" + (TIME + 200))).isEmpty();
  }

  @Test
  void childrenAreReadHoweverLittleOfTheirParentIs() throws Exception {
    admin.createTopic("elastic", 1, 1, Map.of("elastic", "true"));
    sendTimed("elastic", 0, 120);
    List<Integer> children = admin.splitPartition("elastic", 0);
    sendTimed("elastic", 120, 140);
    admin.mergePartitions("elastic", children.get(0), children.get(1));
    sendTimed("elastic", 140, 150);

    assertThat(valuesOf("topic=elastic")).isEqualTo(numbers(100, 150));
    assertThat(valuesOf("topic=elastic&from=oldest")).isEqualTo(numbers(0, 50));
    assertThat(valuesOf("topic=elastic&partition=3")).isEqualTo(numbers(140, 150));
  }

  @Test
  @Tag("long")
  void aPageReachesAcrossWhatCompactionHasRemoved() throws Exception {
    admin.createTopic("latest", 1, 1, Map.of("compact", "true", "compact-within", "1s"));
    sendTimed("latest", 1_000, 1_010);
    cluster.fill("latest", 5_000);

    await()
        .atMost(Duration.ofMinutes(1))
        .untilAsserted(
            () ->
                assertThat(valuesOf("topic=latest&partition=0"))
                    .hasSize(10 + 23)
                    .startsWith("1000")
                    .endsWith("value-4999"));
    assertThat(valuesOf("topic=latest&partition=0&from=before&at=4000"))
        .isEqualTo(numbers(1_000, 1_010));
    assertThat(api.refusal("message?topic=latest&partition=0&offset=99")).startsWith("404");
  }

  @Test
  void binaryHugeAndMissingPartsAreToldApart() throws Exception {
    admin.createTopic("odd", 1);
    try (var producer = cluster.producer()) {
      producer.send("odd", new byte[] {0, -1}, bytes("x".repeat(900_000)));
      producer.send(
          Outgoing.<byte[], byte[]>of("odd", null, new byte[0])
              .withHeaders(Collections.nCopies(150, Header.of("trace", "é"))));
    }

    JsonNode page = api.get("messages?topic=odd&partition=0").get("messages");
    assertThat(page.toString().length()).isLessThan(1_000);
    assertThat(page.at("/0/key/hex").asText()).isEqualTo("00ff");
    assertThat(page.at("/0/value/length").asInt()).isEqualTo(900_000);
    assertThat(page.at("/1/key").isNull()).isTrue();
    assertThat(page.at("/1/value/text").textValue()).isEmpty();
    assertThat(api.get("message?topic=odd&partition=0&offset=0").at("/value/text").asText())
        .hasSize(64 << 10);
    JsonNode headers = api.get("message?topic=odd&partition=0&offset=1").get("headers");
    assertThat(headers.get("total").asInt()).isEqualTo(150);
    assertThat(column(headers.get("first"), "/value/text")).hasSize(100).containsOnly("é");
  }

  @Test
  void aWidePageIsBoundedAndSaysSo() throws Exception {
    admin.createTopic("wide", 70);
    try (var producer = cluster.producer()) {
      IntStream.range(0, 2_000)
          .forEach(i -> producer.send("wide", bytes("key-" + i), bytes("small")));
      IntStream.range(0, 4).forEach(i -> producer.send("wide", bytes("key-1"), new byte[900_000]));
    }

    JsonNode page = api.get("messages?topic=wide");

    assertThat(page.get("messages")).hasSize(50);
    assertThat(page.get("notes").toString())
        .contains("first 64 of the 70 partitions", "messages are large");
  }

  @Test
  void aPlaceThatIsNotThereIsRefused() throws Exception {
    String log = "messages?topic=log&partition=0&";
    assertThat(api.refusal(log + "from=offset&at=9")).startsWith("404");
    assertThat(api.refusal(log + "from=offset&at=9007199254740993"))
        .startsWith("404")
        .contains("9007199254740993");
    assertThat(api.refusal(log + "from=before&at=-1")).startsWith("404");
    assertThat(api.refusal(log + "from=sideways")).startsWith("400");
    assertThat(api.refusal("messages?topic=log&partition=1")).startsWith("404 Topic log has");
    assertThat(api.refusal("messages?topic=log&from=offset&at=10")).startsWith("400 An offset is");
    assertThat(api.refusal("message?topic=log&partition=0&offset=130"))
        .startsWith("404 log/0 has no record");
    assertThat(api.refusal("message?topic=log&partition=-1&offset=0")).startsWith("404");
  }

  private static void assertPage(String query, int from, int to, String older, String newer)
      throws Exception {
    JsonNode page = api.get("messages?topic=log&partition=0&" + query);
    assertThat(column(page.get("messages"), "/offset")).as(query).isEqualTo(numbers(from, to));
    assertThat(page.get("older").textValue()).as(query).isEqualTo(older);
    assertThat(page.get("newer").textValue()).as(query).isEqualTo(newer);
  }

  private static void sendTimed(String topic, int from, int to) {
    try (var producer = cluster.producer()) {
      IntStream.range(from, to)
          .forEach(
              i ->
                  producer.send(
                      Outgoing.of(topic, bytes("key-" + i), bytes("" + i))
                          .withTimestamp(Instant.ofEpochMilli(TIME + i))));
    }
  }

  private static List<String> valuesOf(String query) throws Exception {
    return column(api.get("messages?" + query).get("messages"), "/value/text");
  }

  private static List<String> numbers(int from, int to) {
    return IntStream.range(from, to).mapToObj(String::valueOf).toList();
  }
}
