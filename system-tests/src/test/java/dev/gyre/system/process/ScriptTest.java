package dev.gyre.system.process;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The scripts in a tiny checkout, with stand-ins for Maven and Java that take no time. */
class ScriptTest {
  /** Makes a distribution whose one jar is the one source. It reads its input, as Maven may. */
  private static final String MAVEN =
      """
      cat >/dev/null
      echo 'Maven was here'
      grep -q broken cli/src/main/source && exit 1
      mkdir -p cli/target/gyre/lib && cp cli/src/main/source cli/target/gyre/lib/jar
      """;

  /** Prints its id and arguments, copies its input, and then prints the jar. */
  private static final String JAVA =
      """
      if [ "$1" = -fullversion ]; then echo "openjdk full version \\"$RELEASE\\"" >&2; exit; fi
      echo "pid $$"
      printf '%s\\n' "$@"
      cat
      while [ "$1" != -cp ]; do shift; done
      cat "${2%/*}/jar"
      """;

  @TempDir Path directory;
  private Terminal terminal;
  private Path checkout;
  private Path source;

  @BeforeEach
  void makeCheckout() throws IOException {
    terminal = new Terminal(directory);
    terminal.export("BIN", Terminal.CHECKOUT.resolve("bin"));
    terminal
        .shell(
            """
            mkdir -p 'a jdk/bin' 'a checkout' && cd 'a checkout' && cp -R "$BIN" bin &&
              mkdir -p .mvn conf cli/src/main && touch pom.xml LICENSE cli/pom.xml
            """)
        .succeeds();
    checkout = directory.resolve("a checkout");
    source = Files.writeString(checkout.resolve("cli/src/main/source"), "version 1");

    Path tools = directory.resolve("a jdk/bin");
    writeScript(tools.resolve("mvn"), MAVEN);
    writeScript(tools.resolve("java"), JAVA);
    writeScript(tools.resolve("javac"), "");
    terminal.export("JAVA_HOME", tools.getParent());
    terminal.export("PATH", tools + ":" + System.getenv("PATH"));
    terminal.export("RELEASE", "17.0.1+2");
  }

  @AfterEach
  void closeTerminal() {
    terminal.close();
  }

  @Test
  void theFirstUseBuildsWithoutTouchingInputOrOutputAndTheSecondDoesNot() throws IOException {
    Child first = start().type("a record\n").endInput().succeeds();

    assertThat(first.out()).endsWith("a record\nversion 1").doesNotContain("Maven");
    assertThat(first.err()).contains("Building");
    assertThat(run().err()).isEmpty();
  }

  @Test
  void aChainOfLinksLeadsToAJvmWithTheScriptsIdAndArguments() throws IOException {
    Files.createDirectory(directory.resolve("links"));
    Files.createSymbolicLink(directory.resolve("links/one"), Path.of("../two"));
    for (String script : List.of("gyre", "gyre-broker", "gyre-zookeeper", "gyre-rebalance")) {
      Files.deleteIfExists(directory.resolve("two"));
      Files.createSymbolicLink(directory.resolve("two"), checkout.resolve("bin/" + script));

      Child child = terminal.start("links/one", "two words", "", "*").endInput().succeeds();

      String subcommand = script.replaceFirst("gyre", "").replace('-', '\n');
      assertThat(child.out())
          .startsWith("pid " + child.process().pid() + "\n")
          .contains("dev.gyre.cli.Gyre" + subcommand + "\ntwo words\n\n*\n");
    }
  }

  @Test
  void commandsThatStartTogetherShareOneBuild() throws IOException {
    List<Child> commands = Stream.generate(this::start).limit(4).toList();

    for (Child command : commands) {
      assertThat(command.endInput().succeeds().out()).endsWith("version 1");
    }
    assertThat(commands).filteredOn(command -> command.err().contains("Building")).hasSize(1);
  }

  @Test
  void rebuildsKeepARunningServersJarsAndDeleteOthers() throws IOException {
    Child server = start().awaitLine(line -> line.startsWith("pid"));

    for (int version = 2; version <= 6; version++) {
      edit("version " + version);
      assertThat(run().out()).endsWith("version " + version);
    }

    try (Stream<Path> builds = Files.list(checkout.resolve(".build"))) {
      assertThat(builds.filter(Files::isDirectory)).as("running, previous, current").hasSize(3);
    }
    assertThat(server.endInput().succeeds().out()).endsWith("version 1");
  }

  @Test
  void aFailedBuildRunsNoOldJarsAndBlocksNoLaterBuild() throws IOException {
    run();
    edit("broken");
    assertThat(start().refusal()).contains("Maven was here", "The build failed");

    edit("mended");
    assertThat(run().out()).endsWith("mended");
  }

  @Test
  void theLockOfADeadBuildIsTakenOver() throws IOException {
    long dead = terminal.start("true").succeeds().process().pid();
    Path builds = Files.createDirectory(checkout.resolve(".build"));
    Files.createSymbolicLink(builds.resolve("lock"), Path.of(String.valueOf(dead)));

    assertThat(run().out()).endsWith("version 1");
  }

  @Test
  void aSourceFromTheFutureIsBuiltOnce() throws IOException {
    Files.setLastModifiedTime(source, FileTime.from(Instant.now().plus(Duration.ofDays(1))));
    run();

    assertThat(run().err()).isEmpty();
  }

  @Test
  void aMissingOrOldJdkIsExplained() {
    terminal.export("RELEASE", "1.8.0_402-b06");
    assertThat(start().refusal()).contains("is Java 8", "17 or later");

    terminal.export("JAVA_HOME", "nowhere");
    assertThat(start().refusal()).contains("JAVA_HOME is nowhere", "17 or later");
  }

  @Test
  void theUsersOptionsComeLastAndReplaceTheCollector() throws IOException {
    terminal.export("GYRE_JAVA_OPTS", "-Xmx3g  -XX:+UseZGC");

    assertThat(run().out()).contains("-Xmx3g\n-XX:+UseZGC\n-cp\n").doesNotContain("SerialGC");
  }

  @Test
  void aHeapLimitBelowTheUsualStartingSizeIsAccepted() {
    terminal.export("JAVA_HOME", System.getProperty("java.home"));
    terminal.export("GYRE_JAVA_OPTS", "-Xmx32m");

    assertThat(terminal.gyre("produce", "--help").succeeds().err()).isEmpty();
  }

  private Child start() {
    return terminal.start(checkout.resolve("bin/gyre"));
  }

  private Child run() throws IOException {
    return start().endInput().succeeds();
  }

  private void edit(String text) throws IOException {
    Files.writeString(source, text);
  }

  private static void writeScript(Path file, String body) throws IOException {
    Files.writeString(file, "#!/bin/sh\n" + body);
    assertThat(file.toFile().setExecutable(true)).isTrue();
  }
}
