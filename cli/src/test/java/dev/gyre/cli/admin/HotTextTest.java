package dev.gyre.cli.admin;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.gyre.broker.settings.TopicSettings;
import dev.gyre.client.TopicTraffic;
import dev.gyre.client.TopicTraffic.Partition;
import dev.gyre.console.report.HotSpots;
import dev.gyre.console.report.KeyText;
import dev.gyre.protocol.message.PartitionTraffic.HeavyKey;
import java.nio.ByteBuffer;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

class HotTextTest {
  private static final Map<String, String> ELASTIC = Map.of("elastic", "true");

  @Test
  void aSingleKeyIsNamedAndNoSplitIsSuggested() {
    var whale = new HeavyKey(UTF_8.encode("whale"), 5, 0.9);
    assertThat(
            text(
                ELASTIC,
                led(0, 1, 100),
                new Partition(1, 2, 800, List.of(whale), null),
                led(2, 3, 100)))
        .containsPattern("(?m)^1 +2 +800B/s +80.0% +yes$")
        .containsPattern("(?m)^1 +90.0% +72.0% +\"whale\"$")
        .containsPattern("(?m)^2 +1 +800B/s +80.0%$")
        .contains("single key: \"whale\" is 90.0%", "No split can cure")
        .doesNotContain("gyre topic split", "--by-load");
  }

  @Test
  void theRemedyDependsOnTheKindOfTopic() {
    Partition[] skewed = {led(0, 1, 100), led(1, 2, 800), led(2, 3, 100)};
    assertThat(text(ELASTIC, skewed)).contains("`gyre topic split t 1`").doesNotContain("alter");
    assertThat(text(Map.of(), skewed)).contains("--set elastic=true", "`gyre topic split t 1`");
    assertThat(text(Map.of("compact", "true"), skewed))
        .contains("cannot be split")
        .doesNotContain("gyre topic split");
  }

  @Test
  void evenPartitionsAreHotOnlyAboveTheLimitOfAnElasticTopic() {
    Partition[] even = {led(0, 1, 2000), led(1, 2, 2000), led(2, 3, 2000)};
    assertThat(text(Map.of("split-above", "1KB"), even)).endsWith("No partition is hot.");
    assertThat(text(Map.of("elastic", "true", "split-above", "1KB"), even))
        .contains("Partition 2 is hot");
  }

  @Test
  void aBrokerThatLeadsTooMuchCallsForARebalance() {
    assertThat(text(Map.of(), led(0, 1, 100), led(1, 1, 100), led(2, 2, 100)))
        .contains("Broker 1 leads 66.7%", "--by-load");
  }

  @Test
  void aPartitionWithoutAMeasurementIsNotShownAsQuiet() {
    assertThat(text(Map.of(), led(0, 1, 100), new Partition(1, 2, -1, List.of(), "Silent.")))
        .containsPattern("(?m)^1 +2 +- +- +-$")
        .containsPattern("(?m)^2 +1 +- +-$")
        .contains("leave out partition 1", "No partition is hot.");
  }

  @Test
  void everyKeyIsSafeTextOfItsOwn() {
    assertThat(KeyText.of("zürich 東京".getBytes(UTF_8))).isEqualTo("zürich 東京");
    assertThat(KeyText.of("\u001b[2J\n\"\\x00".getBytes(UTF_8)))
        .isEqualTo("\\x1b[2J\\x0a\\\"\\\\x00");
    // Not UTF-8, a change of direction, an invisible tag, and a character that is cut short.
    assertThat(KeyText.of(HexFormat.of().parseHex("ff41e280aef3a08081e69d")))
        .isEqualTo("\\xffA\\xe2\\x80\\xae\\xf3\\xa0\\x80\\x81\\xe6\\x9d");
    var lengthy = new HeavyKey(ByteBuffer.wrap("k".repeat(64).getBytes(UTF_8)), 900, 1);
    assertThat(text(Map.of(), new Partition(0, 1, 9, List.of(lengthy), null)))
        .contains("k\"... (900 bytes)");
  }

  private static Partition led(int id, int leader, long rate) {
    return new Partition(id, leader, rate, List.of(), null);
  }

  private static String text(Map<String, String> settings, Partition... partitions) {
    HotSpots spots =
        HotSpots.of(new TopicTraffic("t", settings, List.of(1, 2, 3), List.of(partitions)));
    return String.join(
        "\n", HotText.lines(spots, HotText.advice(spots, TopicSettings.of(settings))));
  }
}
