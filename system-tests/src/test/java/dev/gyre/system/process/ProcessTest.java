package dev.gyre.system.process;

import java.nio.file.Path;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.api.io.CleanupMode;
import org.junit.jupiter.api.io.TempDir;

/**
 * Gives the tests of a class one terminal, so that they can share servers. After a failure its
 * directory stays, with the servers' logs.
 */
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
public abstract class ProcessTest {
  protected Terminal terminal;

  @BeforeAll
  void openTerminal(@TempDir(cleanup = CleanupMode.ON_SUCCESS) Path directory) {
    terminal = new Terminal(directory);
  }

  @AfterAll
  void closeTerminal() {
    terminal.close();
  }
}
