package dev.gyre.cli.records;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.gyre.cli.Call;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class CompactedTopicTest {
  @TempDir Path data;
  private String server;

  @Test
  void tombstonesAreWrittenAndShownAndLeaveOffsetsThatAllCommandsPass() throws IOException {
    String directory = data.resolve("broker-1").toString();
    try (Call dev = Call.gyre("dev", "--brokers", "1", "--data", data.toString(), "--port", "0")) {
      server = dev.awaitReady();
      gyre("topic create t --partitions 1 --set compact=true").succeeds();
      assertThat(gyre("produce t").input("no key\n").exits(1).err()).contains("Line 1", "key");
      gyre("produce t --key-separator : --tombstone NULL")
          .input("a:1\nb:\nc:3\nc:NULL\n")
          .succeeds();
      gyre("produce t --format json").input("{\"key\":\"a\",\"value\":null}").succeeds();

      assertThat(read("--key-separator : --tombstone -")).isEqualTo("a:1\nb:\nc:3\nc:-\na:-\n");
      assertThat(read("--json --from 3")).contains("\"key\":\"c\",\"value\":null");

      gyre("topic alter t --set compact-within=1s --set tombstone-retention=1s").succeeds();
      await()
          .atMost(Duration.ofMinutes(1))
          .untilAsserted(() -> assertThat(read("--key-separator :")).isEqualTo("b:\n"));
      assertThat(read("--key-separator : --group g")).isEqualTo("b:\n");
      assertThat(
              gyre("group describe g --json").succeeds().json().at("/partitions/0/offset").asInt())
          .isEqualTo(5);
    }
    assertThat(Call.gyre("log", "verify", directory, "--topic", "t").succeeds().out())
        .containsPattern("(?m)^t +0 +1 +\\d+ +5 ");
    assertThat(Call.gyre("log", "dump", directory, "--topic", "t").succeeds().out())
        .contains("\"offset\":1,")
        .hasLineCount(1);
  }

  private String read(String options) {
    return gyre("consume t --until-end " + options).succeeds().out();
  }

  private Call gyre(String line) {
    return Call.gyre((line + " --server " + server).split(" "));
  }
}
