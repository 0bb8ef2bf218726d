package dev.gyre.cli.records;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.gyre.cli.DevCluster;
import java.util.Base64;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class JsonRecordsTest {
  @RegisterExtension static final DevCluster CLUSTER = new DevCluster();

  @Test
  void whatConsumePrintsProduceStoresAgainExactly() {
    String topic = CLUSTER.newTopic(1);
    String records =
        """
        {"topic":"T","partition":0,"offset":0,"timestamp":0,"key":null,"value":null,"headers":[]}
        {"topic":"T","partition":0,"offset":1,"timestamp":5,"key":"","value":"","headers":[]}
        {"topic":"T","partition":0,"offset":2,"timestamp":3,"key":"é😀","value":"a\\n\\"b\\u0000","headers":[]}
        {"topic":"T","partition":0,"offset":3,"timestamp":1769860800000,"keyBase64":"7aCA","valueBase64":"/wA=","headers":[\
        {"name":"z","value":"1"},{"name":"a","value":null},{"name":"z","valueBase64":"wIA="},{"name":"","value":""}]}
        """
            .replace("\"T\"", '"' + topic + '"');

    CLUSTER.gyre("produce", topic, "--format", "json").input(records).succeeds();

    assertThat(CLUSTER.read(topic, "--format", "json")).isEqualTo(records);
    assertThat(CLUSTER.read(topic, "--key-separator", ":", "--max", "2")).isEqualTo("\n:\n");
    assertThat(CLUSTER.read(topic, "--json", "--from", "2026-01-31T12:00:00Z")).hasLineCount(1);
  }

  @Test
  void theLargestBinaryValueMakesTheRoundTrip() {
    String topic = CLUSTER.newTopic(1);
    CLUSTER.gyre("topic", "alter", topic, "--set", "max-record-size=15MB").succeeds();
    byte[] value = new byte[15 << 20];
    new Random(1).nextBytes(value);
    String field = "\"valueBase64\":\"" + Base64.getEncoder().encodeToString(value) + '"';

    CLUSTER.gyre("produce", topic, "--format", "json").input("{" + field + "}").succeeds();

    assertThat(CLUSTER.read(topic, "--json").contains(field)).isTrue();
  }

  @Test
  void aBadLineIsNamedAndBlankOnesAreCounted() {
    String topic = CLUSTER.newTopic(1);
    String good = "{\"value\":\"a\",\"timestamp\":\"2026-01-31T12:00:00Z\"}\r\n \n";

    assertThat(
            CLUSTER
                .gyre("produce", topic, "--format", "json")
                .input(good + "{oops}\n" + good)
                .exits(1)
                .err())
        .contains("Line 3: Bad JSON");
    assertThat(
            CLUSTER
                .gyre("produce", topic, "--format", "json")
                .input(good + "{\"value\":\"" + "x".repeat(2 << 20) + "\"}\n" + good)
                .exits(1)
                .err())
        .contains("Line 3", "max-record-size", "Lines 1 to 2 are stored, and no others.")
        .doesNotContain("Nothing was stored");
    assertThat(CLUSTER.read(topic, "--json").lines())
        .hasSize(2)
        .allMatch(line -> line.contains("1769860800000"));
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          [{"value":"v"}]                              | not a JSON object
          {"value":"v"                                 | Bad JSON
          {"value":"v"} {"value":"w"}                  | More follows
          {"value":"v","value":"w"}                    | Duplicate
          {"value":"v","valueBase64":"AA=="}           | both as text and as Base64
          {"key":"k"}                                  | no value
          {"vaule":"v"}                                | no field "vaule"
          {"value":{"a":1}}                            | takes a string
          {"valueBase64":"a b"}                        | not Base64
          {"value":"\\ud800"}                          | surrogate
          {"value":"v","timestamp":-1}                 | before 1970
          {"value":"v","timestamp":"2026-01-31T12:00"} | with a zone
          {"value":"v","timestamp":1.5}                | milliseconds
          {"value":"v","headers":{"a":"b"}}            | Write headers as
          {"value":"v","headers":[{"value":"b"}]}      | Write headers as
          """)
  void refusesWhatItWouldHaveToDropOrGuess(String line, String message) {
    byte[] bytes = line.getBytes(UTF_8);

    assertThatThrownBy(() -> new JsonLineParser("t").parse(bytes, 0, bytes.length))
        .isInstanceOf(BadLine.class)
        .hasMessageContaining(message);
  }
}
