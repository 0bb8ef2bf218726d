package dev.gyre.cli.admin;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.gyre.cli.Call;
import dev.gyre.cli.DevCluster;
import dev.gyre.protocol.Groups;
import java.io.IOException;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** Each test's group has its topic's name. */
class GroupCommandTest {
  @RegisterExtension static final DevCluster CLUSTER = new DevCluster();

  @Test
  void aGroupIsListedDescribedAndDeleted() throws IOException {
    String topic = topicOfThreeDays();
    CLUSTER.gyre("consume", topic, "--group", topic, "--max", "1").succeeds();

    JsonNode group = CLUSTER.gyre("group", "describe", topic, "--json").succeeds().json();
    assertThat(group.get("group").asText()).isEqualTo(topic);
    assertThat(group.get("members")).isEmpty();
    assertThat(group.get("partitions").toString())
        .contains("\"topic\":\"" + topic, "\"partition\":0", "\"offset\":1", "\"lag\":2");
    assertThat(CLUSTER.gyre("group", "describe", topic).succeeds().out())
        .contains("Lag: 2.")
        .containsPattern(topic + " +0 +1 +0 +3 +2 +-");
    assertThat(CLUSTER.gyre("group", "list").succeeds().out()).containsPattern(topic + " +0");
    assertThat(CLUSTER.gyre("topic", "list").succeeds().out()).doesNotContain(Groups.TOPIC);

    CLUSTER.gyre("group", "delete", topic).exits(2);
    CLUSTER.gyre("group", "delete", topic).onTerminal().input("n\n").exits(1);
    CLUSTER.gyre("group", "delete", topic).onTerminal().input("y\n").succeeds();
    assertThat(CLUSTER.gyre("group", "describe", topic).exits(1).err()).contains("no group");
    CLUSTER.gyre("group", "delete", topic, "--yes").exits(1);
  }

  @Test
  void seekShowsOldAndNewOffsetsAndADryRunChangesNothing() {
    String topic = topicOfThreeDays();

    assertThat(seek(topic, "latest").succeeds().out()).containsPattern(topic + " +0 +- +3");
    assertThat(seek(topic, "earliest", "--dry-run").succeeds().out())
        .containsPattern(topic + " +0 +3 +0");
    assertThat(seek(topic, "2020-01-02T00:00Z").succeeds().out())
        .containsPattern(topic + " +0 +3 +1");
    assertThat(CLUSTER.read(topic, "--group", topic)).isEqualTo("2\n3\n");
    seek(topic, "2", "--partition", "0").succeeds();
    assertThat(CLUSTER.read(topic, "--group", topic)).isEqualTo("3\n");
  }

  @Test
  void seekRefusesWhatThePartitionDoesNotHave() {
    String topic = topicOfThreeDays();

    assertThat(seek(topic, "4").exits(1).err()).contains("no offset 4", "ends at 3");
    seek(topic, "4", "--dry-run").exits(1);
    assertThat(seek(topic, "0", "--partition", "1").exits(1).err()).contains("no partition 1");
    assertThat(seek(topic, "soon").exits(2).err()).contains("--to cannot be");
    CLUSTER.gyre("group", "describe", topic).exits(1);
  }

  @Test
  void aGroupWithMembersIsNeitherMovedNorDeleted() throws IOException {
    String topic = topicOfThreeDays();
    try (Call member = CLUSTER.gyre("consume", topic, "--group", topic).awaitOutput("3\n")) {
      JsonNode group = CLUSTER.gyre("group", "describe", topic, "--json").succeeds().json();
      assertThat(group.at("/partitions/0/owner").asText())
          .isNotEmpty()
          .isEqualTo(group.at("/members/0/id").asText());

      seek(topic, "earliest").exits(1);
      assertThat(seek(topic, "earliest", "--dry-run").succeeds().err()).contains("have to stop");
      CLUSTER.gyre("group", "delete", topic, "--yes").exits(1);
      member.stop().succeeds();
    }
    assertThat(CLUSTER.read(topic, "--group", topic)).isEmpty();
  }

  @Test
  void trimAsksAndDeletesOnlyWhatLiesBefore() {
    String topic = topicOfThreeDays();

    trim(topic, "1").exits(2);
    assertThat(trim(topic, "2").onTerminal().input("\n").exits(1).err()).contains("up to 2 of");
    assertThat(trim(topic, "4", "--yes").exits(1).err()).contains("no offset 4");
    assertThat(CLUSTER.read(topic)).isEqualTo("1\n2\n3\n");

    assertThat(trim(topic, "2020-01-02T00:00Z").onTerminal().input("y\n").succeeds().out())
        .containsPattern("(?m)^0 +0 +1$");
    assertThat(trim(topic, "0", "--yes").succeeds().out()).containsPattern("(?m)^0 +1 +1$");
    assertThat(CLUSTER.read(topic)).isEqualTo("2\n3\n");
    seek(topic, "0").exits(1);
  }

  private static String topicOfThreeDays() {
    String topic = CLUSTER.newTopic(1);
    CLUSTER
        .gyre("produce", topic, "--format", "json")
        .input(
            """
            {"value":"1","timestamp":"2020-01-01T12:00:00Z"}
            {"value":"2","timestamp":"2020-01-02T12:00:00Z"}
            {"value":"3","timestamp":"2020-01-03T12:00:00Z"}
            """)
        .succeeds();
    return topic;
  }

  private static Call seek(String topic, String to, String... options) {
    return gyre(Stream.of("group", "seek", topic, "--topic", topic, "--to", to), options);
  }

  private static Call trim(String topic, String before, String... options) {
    return gyre(Stream.of("topic", "trim", topic, "--before", before), options);
  }

  private static Call gyre(Stream<String> words, String... options) {
    return CLUSTER.gyre(Stream.concat(words, Stream.of(options)).toArray(String[]::new));
  }
}
