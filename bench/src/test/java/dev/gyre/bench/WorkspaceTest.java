package dev.gyre.bench;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class WorkspaceTest {
  @TempDir Path parent;

  @Test
  void closingStopsItsProcessesAndDeletesOnlyItsOwnFiles() throws IOException {
    Path foreign = Files.createFile(parent.resolve("foreign"));
    var workspace = new Workspace(parent);
    Child child = workspace.start("sleeper", new ProcessBuilder("sleep", "60"));
    workspace.close();
    assertThat(child.process().isAlive()).isFalse();
    assertThat(parent.toFile().listFiles()).containsExactly(foreign.toFile());
    assertThatThrownBy(() -> workspace.run("late", "true")).hasMessageContaining("Stopped");
  }

  @Test
  void aFailedProcessIsReportedWithItsLog() throws IOException {
    try (var workspace = new Workspace(parent)) {
      assertThatThrownBy(() -> workspace.run("broken", "sh", "-c", "echo no room >&2; exit 3"))
          .hasMessageContainingAll("broken exited with code 3", "no room");
    }
  }
}
