package dev.gyre.cli.admin;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.gyre.cli.Call;
import dev.gyre.cli.DevCluster;
import java.io.IOException;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

class AdminCommandsTest {
  @RegisterExtension static final DevCluster CLUSTER = new DevCluster();

  @Test
  void aTopicIsCreatedChangedAndDeleted() throws IOException {
    CLUSTER.gyre("topic", "create", "life", "--set", "segment-size=1MB").succeeds();
    CLUSTER.gyre("topic", "create", "life").exits(1);
    CLUSTER.gyre("topic", "alter", "life", "--set", "max-record-size=2MB").succeeds();

    assertThat(CLUSTER.gyre("topic", "list").succeeds().out()).containsPattern("(?m)^life +12 +3$");
    assertThat(CLUSTER.gyre("topic", "describe", "life").succeeds().out())
        .contains("segment-size=1MB", "max-record-size=2MB");

    CLUSTER.gyre("topic", "delete", "life", "--yes").succeeds();
    assertThat(CLUSTER.gyre("topic", "list", "--json").succeeds().json().findValuesAsText("name"))
        .doesNotContain("life");
  }

  @Test
  void addingPartitionsSaysThatKeysAreRemapped() {
    String topic = CLUSTER.newTopic(1);

    assertThat(CLUSTER.gyre("topic", "alter", topic, "--partitions", "3").succeeds().err())
        .contains("has 3 partitions", "remaps keys");
    assertThat(CLUSTER.gyre("topic", "alter", topic, "--partitions", "2").exits(2).err())
        .contains("has 3 partitions, and cannot go down to 2");
  }

  @Test
  void deletingAsksOnATerminal() {
    String topic = CLUSTER.newTopic(1);

    assertThat(CLUSTER.gyre("topic", "delete", topic).onTerminal().input("\n").exits(1).err())
        .contains("Nothing was deleted");
    CLUSTER.gyre("topic", "describe", topic).succeeds();
    CLUSTER.gyre("topic", "delete", topic).onTerminal().input("y\n").succeeds();
    CLUSTER.gyre("topic", "describe", topic).exits(1);
  }

  @Test
  void badNamesAndSettingsAreWrongCalls() {
    assertThat(CLUSTER.gyre("topic", "create", "../up").exits(2).err())
        .contains("not a topic name");
    assertThat(CLUSTER.gyre("topic", "create", "t", "--set", "segmnt-size=1MB").exits(2).err())
        .contains("Did you mean segment-size?");
    assertThat(CLUSTER.gyre("config", "set", "default-partitions=many").exits(2).err())
        .contains("whole number");
  }

  @Test
  void theOwnerOfAKeyLeadsThePartitionThatGetsIt() throws IOException {
    String topic = CLUSTER.newTopic(6);
    CLUSTER.gyre("produce", topic, "--key-separator", ":").input("zürich:1\n").succeeds();

    JsonNode owner = CLUSTER.gyre("ring", "owner", topic, "zürich", "--json").succeeds().json();
    JsonNode described = CLUSTER.gyre("topic", "describe", topic, "--json").succeeds().json();

    JsonNode partition = described.get("partitions").get(owner.get("partition").asInt());
    assertThat(partition.fieldNames())
        .toIterable()
        .contains("id", "leader", "replicas", "inSync", "startOffset", "endOffset");
    assertThat(partition.get("endOffset").asInt()).isEqualTo(1);
    assertThat(partition.get("leader")).isEqualTo(owner.get("owner"));
    assertThat(owner.get("clockwise")).hasSize(3);
  }

  @Test
  void aKeyCannotSteerTheTerminal() {
    assertThat(
            CLUSTER.gyre("ring", "owner", CLUSTER.newTopic(1), "a\u001b[2J\u009b").succeeds().out())
        .contains("a\\u001b[2J\\u009b");
  }

  @Test
  void theRingListsItsMembersWithOrWithoutShow() throws IOException {
    JsonNode ring = CLUSTER.gyre("ring", "--json").succeeds().json();

    assertThat(ring.get("version").isIntegralNumber()).isTrue();
    assertThat(ring.findValuesAsText("id")).containsExactly("1", "2", "3");
    assertThat(ring.get("members").get(0).fieldNames())
        .toIterable()
        .contains("id", "rack", "weight", "vnodes", "alive", "leaders", "replicas");
    assertThat(CLUSTER.gyre("ring", "show").succeeds().out())
        .containsPattern("(?m)^3 +- +1 +256 +yes");
  }

  @Test
  void aSimulationNeedsNoCluster() throws IOException {
    JsonNode report =
        Call.gyre("ring", "simulate", "--brokers", "4", "--trials", "2", "--json")
            .succeeds()
            .json();

    assertThat(report.at("/scenario/brokersAfter").asInt()).isEqualTo(5);
    assertThat(report.findValuesAsText("strategy")).contains("MODULO", "GYRE");
    assertThat(Call.gyre("ring", "simulate", "--to", "3").exits(2).err())
        .contains("Nothing changes");
  }

  @Test
  void settingsAreListedWithTheirDefaults() throws IOException {
    assertThat(
            CLUSTER
                .gyre("config", "list", "--json")
                .succeeds()
                .json()
                .get("default-partitions")
                .asText())
        .isEqualTo("12");
    assertThat(CLUSTER.gyre("config", "list").succeeds().out())
        .containsPattern("auto-create-topics +false");
  }
}
