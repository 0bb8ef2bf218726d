package dev.gyre.system.process;

import static dev.gyre.system.process.Terminal.CHECKOUT;
import static dev.gyre.system.process.Terminal.DISTRIBUTION;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

class ReadmeTest {
  @TempDir Path directory;
  private final int port = Ports.freeRun(4);

  @Test
  void firstScreenAndJavaExampleWork() throws IOException {
    try (var terminal = new Terminal(directory)) {
      terminal.start("cp", "-R", DISTRIBUTION + "/.", ".").succeeds();
      Child dev = followFirstScreen(terminal);

      String example = Readme.read().javaExample().replace("127.0.0.1:7400", Ports.address(port));
      Path source = Files.writeString(directory.resolve("Example.java"), example);
      Path java = Path.of(System.getProperty("java.home"), "bin", "java");
      Child run = terminal.start(java, "-cp", DISTRIBUTION + "/lib/*", source).succeeds();
      assertThat(run.out()).isEqualTo("alice ordered Order[item=tea, quantity=2]\n");

      dev.stop();
      assertThat(dev.err()).doesNotContain("WARN", "ERROR");
    }
  }

  @Test
  @Tag("long")
  @Timeout(600)
  void firstScreenWorksInAFreshCheckoutWithSpacesInItsPath() throws IOException {
    Path copy = Files.createDirectories(directory.resolve("my projects/a checkout"));
    try (var terminal = new Terminal(copy)) {
      terminal.export("CHECKOUT", CHECKOUT);
      terminal
          .shell(
              "tar -C \"$CHECKOUT\" --exclude target --exclude .build --exclude .git"
                  + " --exclude gyre-data -cf - . | tar -xf -")
          .succeeds();

      Child dev = followFirstScreen(terminal);

      dev.stop();
      assertThat(dev.err()).contains("Building");
      assertThat(dev.out()).startsWith("ready");
    }
  }

  /** Runs every command but the last, which is what runs this test. Returns the first. */
  private Child followFirstScreen(Terminal terminal) throws IOException {
    List<String> commands = Readme.read().firstCommands();
    assertThat(commands).startsWith("bin/gyre dev").endsWith("mvn verify");

    Child dev =
        terminal.shell("exec " + commands.get(0) + " --data data --port " + port).awaitReady();
    terminal.export("GYRE_SERVER", Ports.address(port));
    var shown = new StringBuilder();
    for (String command : commands.subList(1, commands.size() - 1)) {
      Child child = terminal.shell(command).succeeds();
      assertThat(child.err()).doesNotContain("Building", "WARN");
      shown.append(child.out());
    }

    assertThat(shown)
        .containsSubsequence("alice:hello\n", "alice:goodbye\n")
        .contains("bob:hi\n")
        .containsIgnoringCase("owner");
    return dev;
  }
}
