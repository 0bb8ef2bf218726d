package dev.gyre.cli.admin;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.gyre.cli.DevCluster;
import java.io.IOException;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

class ElasticCommandsTest {
  @RegisterExtension static final DevCluster CLUSTER = new DevCluster();

  @Test
  void aTopicIsSplitAndMergedAndShowsItsLineage() throws IOException {
    CLUSTER.gyre("topic", "create", "tree", "--elastic", "--partitions", "2").succeeds();
    assertThat(CLUSTER.gyre("topic", "split", "tree", "0").succeeds().err())
        .contains("into partitions 2 and 3");
    assertThat(CLUSTER.gyre("topic", "list").succeeds().out()).containsPattern("(?m)^tree +3 +3$");
    assertThat(CLUSTER.gyre("topic", "describe", "tree").succeeds().out())
        .containsPattern("(?m)^3 .* 0:80000000-ffffffff +0 +- +open$")
        .containsPattern("(?m)^0 .* 0:00000000-ffffffff +- +2,3 +sealed$");
    assertThat(
            CLUSTER
                .gyre("topic", "hot", "tree", "--json")
                .succeeds()
                .json()
                .get("partitions")
                .findValuesAsText("id"))
        .containsExactly("1", "2", "3");

    assertThat(CLUSTER.gyre("topic", "split", "tree", "0").exits(2).err()).contains("is sealed");
    assertThat(CLUSTER.gyre("topic", "split", "tree", "9").exits(2).err())
        .contains("no partition 9");
    assertThat(CLUSTER.gyre("topic", "merge", "tree", "3", "1").exits(2).err())
        .contains("not adjacent");
    assertThat(CLUSTER.gyre("topic", "merge", "tree", "3", "3").exits(2).err())
        .contains("not adjacent");

    assertThat(CLUSTER.gyre("topic", "merge", "tree", "3", "2").succeeds().err())
        .contains("into partition 4");
    JsonNode merged =
        CLUSTER.gyre("topic", "describe", "tree", "--json").succeeds().json().at("/partitions/4");
    assertThat(merged.get("parents")).hasToString("[2,3]");
    assertThat(merged.get("range")).hasToString("{\"root\":0,\"from\":0,\"to\":4294967296}");
    assertThat(merged.get("sealed").asBoolean()).isFalse();
    assertThat(CLUSTER.gyre("ring", "owner", "tree", "carol").succeeds().out())
        .contains("tree/4", ", in 0:00000000-ffffffff");
  }

  @Test
  void aTopicThatIsNotElasticIsRefusedBeforeItsPartitionsAreLookedAt() {
    String topic = CLUSTER.newTopic(1);
    assertThat(CLUSTER.gyre("topic", "split", topic, "9").exits(2).err())
        .contains("is not elastic");
    assertThat(CLUSTER.gyre("topic", "merge", topic, "0", "9").exits(2).err())
        .contains("is not elastic");
    assertThat(
            CLUSTER
                .gyre("topic", "create", "t", "--elastic", "--set", "elastic=false")
                .exits(2)
                .err())
        .contains("contradicts");
  }

  @Test
  void hotNamesTheKeyOfAnyTopic() throws IOException {
    String topic = CLUSTER.newTopic(4);
    CLUSTER
        .gyre("produce", topic, "--key-separator", ":")
        .input("a\u001b[2J:value\n".repeat(500) + "b:value\n")
        .succeeds();
    JsonNode hot = CLUSTER.gyre("topic", "hot", topic, "--json").succeeds().json();
    assertThat(hot.at("/partitions/0/singleKey").asBoolean()).isTrue();
    assertThat(hot.at("/keys/0/keyBase64").asText()).isEqualTo("YRtbMko=");
    assertThat(hot.at("/brokers/0/id")).isEqualTo(hot.at("/partitions/0/leader"));
    assertThat(CLUSTER.gyre("topic", "hot", topic).succeeds().out())
        .contains("single key: \"a\\x1b[2J\"");
  }
}
