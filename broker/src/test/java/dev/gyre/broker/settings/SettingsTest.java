package dev.gyre.broker.settings;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.gyre.protocol.ErrorCode;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class SettingsTest {
  private static final Map<String, String> REQUIRED =
      Map.of("id", "1", "zookeeper", "127.0.0.1:2181", "data", "a b");

  @TempDir Path directory;

  @ParameterizedTest
  @CsvSource({"0, 0", "4096, 4096", "64KB, 65536", "50mb, 52428800", "1.5 GB, 1610612736"})
  void readsSizes(String text, long bytes) {
    assertThat(Units.parseBytes(text)).isEqualTo(bytes);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {"", "MB", "-1", "1e9", "1,5MB", "5s", "9999999999TB", "9223372036854775808"})
  void refusesWhatIsNotASize(String text) {
    assertThatThrownBy(() -> Units.parseBytes(text)).hasMessageContaining("is not a size");
  }

  @Test
  void aDurationNeedsItsUnit() {
    assertThat(Units.parseDuration("7d")).hasDays(7);
    assertThat(Units.parseDuration("5m")).hasMinutes(5);
    assertThat(Units.parseDuration("1.5s")).hasMillis(1500);
    assertThatThrownBy(() -> Units.parseDuration("30")).hasMessageContaining("like 30s");
  }

  @ParameterizedTest
  @CsvSource({"0, 0B", "1023, 1023B", "1536, 1.5KB", "104857600, 100MB"})
  void writesSizes(long bytes, String text) {
    assertThat(Units.formatBytes(bytes)).isEqualTo(text);
  }

  @Test
  void defaultsApplyWhereNothingIsSet() {
    assertThat(TopicSettings.of(Map.of()))
        .isEqualTo(
            new TopicSettings(
                1 << 20,
                256 << 20,
                true,
                OptionalInt.empty(),
                TopicSettings.stored(Map.of()).upkeep(),
                false,
                TopicSettings.stored(Map.of()).scaling()));
    assertThat(ClusterSettings.of(Map.of()))
        .isEqualTo(
            new ClusterSettings(
                false,
                12,
                3,
                true,
                Duration.ofSeconds(5),
                Optional.of(Duration.ofMinutes(10)),
                50 << 20,
                1));
    assertThat(BrokerSettings.of(REQUIRED).host()).isEqualTo("127.0.0.1");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          max-record-size    | 16MB | it takes a size from 1KB to 15MB
          segment-size       | big  | segment-size cannot be "big"
          segmentsize        | 1MB  | Did you mean segment-size?
          colour             | red  | The settings here are durability, min-in-sync, max-record-size
          auto-create-topics | true | is a cluster setting. Set it with `gyre config set
          """)
  void explainsABadTopicSetting(String key, String value, String message) {
    assertThatThrownBy(() -> TopicSettings.of(Map.of(key, value)))
        .hasFieldOrPropertyWithValue("code", ErrorCode.INVALID_SETTING)
        .hasMessageContaining(message);
  }

  @ParameterizedTest
  @CsvSource({
    "weight, NaN",
    "weight, 0",
    "port, 65536",
    "id, -1",
    "data, ''",
    "advertise, 0.0.0.0",
    "advertise, a:0",
    "advertise, a:b",
    "rack, a b"
  })
  void refusesABadBrokerValue(String key, String value) {
    assertThatThrownBy(() -> Scope.BROKER.check(key, value))
        .hasMessageStartingWith(key + " cannot be");
  }

  @Test
  void anErrorEscapesAndShortensWhatWasTyped() {
    assertThatThrownBy(() -> TopicSettings.of(Map.of("a\nb" + "c".repeat(1 << 20), "")))
        .message()
        .contains("a\\nb")
        .hasSizeLessThan(600);
  }

  @Test
  void storedSettingsMayHoldKeysOfANewerBroker() {
    assertThat(TopicSettings.stored(Map.of("newer", "x", "segment-size", "1MB")).segmentBytes())
        .isEqualTo(1 << 20);
  }

  @Test
  void readsAnAdvertisedAddress() {
    assertThat(Advertised.parse("gyre-1")).isEqualTo(new Advertised("gyre-1", OptionalInt.empty()));
    assertThat(Advertised.parse("[::1]:80")).isEqualTo(new Advertised("::1", OptionalInt.of(80)));
  }

  @Test
  void aKeyHasOneScope() {
    assertThat(
            Stream.of(Scope.values())
                .flatMap(scope -> scope.settings().stream())
                .map(Setting::name))
        .doesNotHaveDuplicates();
    assertThat(Scope.among("default-partitions", Scope.BROKER, Scope.CLUSTER))
        .isEqualTo(Scope.CLUSTER);
  }

  @Test
  void aFlagBeatsAVariableWhichBeatsTheFile() throws IOException {
    Path file =
        file(
            "\uFEFFport = 1\r\n# note\r\n\r\nrack=file  # why\r\n  max-connections =3\r\nweight=2");
    var environment = Map.of("GYRE_CFG_PORT", "2", "GYRE_CFG_MAX_CONNECTIONS", "4", "HOME", "/");
    var flags = new HashMap<>(REQUIRED);
    flags.put("port", "3");

    BrokerSettings settings = BrokerSettings.load(flags, environment, file);

    assertThat(settings.port()).isEqualTo(3);
    assertThat(settings.maxConnections()).isEqualTo(4);
    assertThat(settings.rack()).isEqualTo("file");
    assertThat(settings.weight()).isEqualTo(2);
  }

  @ParameterizedTest
  @CsvSource({
    "prot=1, Did you mean port?",
    "port, key = value",
    "port=x, port cannot be",
    "rack=b, set twice"
  })
  void aMistakeInAFileNamesItsLine(String line, String message) throws IOException {
    Path file = file("# first\nrack=a\n" + line);
    assertThatThrownBy(() -> BrokerSettings.load(REQUIRED, Map.of(), file))
        .hasMessageStartingWith(file + ":3: ")
        .hasMessageContaining(message);
  }

  @Test
  void saysWhatIsMissingAndWhichVariableIsWrong() {
    assertThatThrownBy(() -> BrokerSettings.of(Map.of())).hasMessageStartingWith("id is not set");
    assertThatThrownBy(() -> BrokerSettings.load(REQUIRED, Map.of(), directory.resolve("none")))
        .hasMessageContaining("no such settings file");
    assertThatThrownBy(() -> BrokerSettings.load(REQUIRED, Map.of("GYRE_CFG_PORT", "x"), null))
        .hasMessageContaining("GYRE_CFG_PORT");
  }

  private Path file(String text) throws IOException {
    return Files.writeString(directory.resolve("broker.conf"), text);
  }
}
