package dev.gyre.cli.admin;

import static org.assertj.core.api.Assertions.assertThat;

import dev.gyre.cli.Call;
import dev.gyre.protocol.Groups;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class HealthCommandTest {
  @TempDir Path data;

  @Test
  void aDiskNearItsFloorIsAWarningAndTheGroupsTopicIsNeitherMadeByLookingNorCounted()
      throws IOException {
    String floor =
        "min-free-space=" + (Files.getFileStore(data).getUsableSpace() >> 20) * 2 / 3 + "MB";
    try (Call dev =
        Call.gyre(
            "dev", "--brokers", "1", "--data", data.toString(), "--port", "0", "--set", floor)) {
      String server = "--server=" + dev.awaitReady();
      Call.gyre("produce", "t", server).input("still stored\n").succeeds();

      assertThat(Call.gyre("group", "list", "--json", server).succeeds().json().get("groups"))
          .isEmpty();
      Call.gyre("group", "describe", "g", server).exits(1);
      Call.gyre("group", "delete", "g", "--yes", server).exits(1);
      Call.gyre("group", "seek", "g", "--topic=t", "--to=latest", "--dry-run", server).succeeds();
      Call.gyre("topic", "describe", Groups.TOPIC, server).exits(1);

      Call.gyre("group", "seek", "g", "--topic=t", "--to=latest", server).succeeds();
      assertThat(Call.gyre("health", "--wait", "30s", server).succeeds().out())
          .contains("healthy: 12 of 12 partitions are well. Topics: 1.")
          .contains("warning: The disk of broker 1 is nearly full", "gyre topic trim");
    }
  }
}
