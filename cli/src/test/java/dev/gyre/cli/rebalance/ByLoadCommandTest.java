package dev.gyre.cli.rebalance;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.gyre.cli.Call;
import dev.gyre.ring.KeyPartitioner;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class ByLoadCommandTest {
  private Call dev;

  @BeforeEach
  void startCluster(@TempDir Path data) {
    dev = Call.gyre("dev", "--data", data.toString(), "--port", "0");
  }

  @AfterEach
  void stopCluster() {
    dev.close();
  }

  @Test
  void theHotPartitionsOfOneBrokerEndOnThreeAndStayThere() throws IOException {
    gyre("topic create t --partitions 9 --replicas 2").succeeds();
    assertThat(gyre("rebalance --by-load").succeeds().err()).contains("no traffic to go by");
    gyre("rebalance --by-load --by-count").exits(2);
    List<Integer> before = leaders();
    List<Integer> hot = new ArrayList<>();
    for (int partition = 0; partition < before.size(); partition++) {
      if (before.get(partition) == 1) {
        hot.add(partition);
      }
    }

    write(hot.get(0));
    assertThat(gyre("rebalance --by-load --dry-run").succeeds().err())
        .contains("t/" + hot.get(0) + " is too hot for any placement");
    write(hot.get(1));
    write(hot.get(2));
    assertThat(gyre("rebalance --by-load --dry-run").succeeds().out())
        .contains("TRAFFIC", "Before: Broker 1 is the busiest, with 3.00x its share")
        .containsPattern("After:  Broker . is the busiest, with 1.0.x its share");
    assertThat(leaders()).isEqualTo(before);

    gyre("rebalance --by-load").succeeds();

    List<Integer> after = leaders();
    assertThat(hot.stream().map(after::get)).containsExactlyInAnyOrder(1, 2, 3);
    assertThat(gyre("rebalance").succeeds().out()).contains("Nothing to move.");
    assertThat(gyre("ring").succeeds().out()).contains("Every broker is within", "by load: 3.");
  }

  private void write(int partition) {
    String key =
        IntStream.range(0, 1000)
            .mapToObj(number -> "k" + number)
            .filter(text -> KeyPartitioner.partition(text.getBytes(UTF_8), 9) == partition)
            .findFirst()
            .orElseThrow();
    gyre("produce t --key-separator :")
        .input((key + ":" + "x".repeat(999) + "\n").repeat(300))
        .succeeds();
  }

  private List<Integer> leaders() throws IOException {
    JsonNode topic = gyre("topic describe t --json").succeeds().json();
    return topic.findValues("leader").stream().map(JsonNode::asInt).toList();
  }

  private Call gyre(String line) {
    return Call.gyre((line + " --server " + dev.awaitReady()).split(" "));
  }
}
