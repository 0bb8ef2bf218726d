package dev.gyre.system.packaging;

import static dev.gyre.system.process.Terminal.DISTRIBUTION;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.gyre.protocol.Compression;
import dev.gyre.system.process.Child;
import dev.gyre.system.process.Ports;
import dev.gyre.system.process.ProcessTest;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** The tarball, unpacked read-only in a path with spaces, and called through a symbolic link. */
class TarballTest extends ProcessTest {
  private static final String NAME = "gyre-" + SeparateMaven.VERSION;
  private static final Path TARBALL = DISTRIBUTION.resolveSibling(NAME + ".tar.gz");

  private Path home;
  private Path gyre;

  @BeforeAll
  void unpack() throws IOException {
    Path parent = Files.createDirectory(terminal.directory().resolve("my programs"));
    terminal.start("tar", "-xpzf", TARBALL, "-C", parent).succeeds();
    home = parent.resolve(NAME);
    terminal.start("chmod", "-R", "a-w", home).succeeds();
    gyre = Files.createSymbolicLink(terminal.directory().resolve("g"), home.resolve("bin/gyre"));
  }

  /** Root may write there all the same, so the test looks for what was written. */
  @AfterAll
  void nothingWasWrittenThere() {
    terminal.start("chmod", "-R", "u+w", home).succeeds();
    assertThat(terminal.start("find", home, "-newer", TARBALL, "-type", "f").succeeds().out())
        .isEmpty();
  }

  @Test
  void itHoldsOneDirectoryThatAllMayReadAndNoneOfTheBuildsRules() {
    String listing = terminal.start("tar", "-tvzf", TARBALL).succeeds().out();

    assertThat(listing.lines())
        .allMatch(line -> line.matches("(.rwxr-xr-x|-rw-r--r--) .*root.* \\Q" + NAME + "/\\E.*"));
    assertThat(listing)
        .contains("/LICENSE\n", "/bin/gyre-broker\n", "/conf/broker.conf\n", "/lib/gyre-cli-")
        .doesNotContain("checkstyle", "module-rules", "build.bash", "junit");
  }

  @Test
  void bashCompletesCommandsAndTheirOptions() {
    terminal.export("GYRE", gyre);
    Child bash =
        terminal.shell(
            """
            eval "$("$GYRE" completion)"
            function=$(complete -p gyre | grep -o '_complete[^ ]*')
            tab() {
              COMP_WORDS=("$@") COMP_CWORD=$(($# - 1)) COMP_LINE=$*
              "$function"
              echo ${COMPREPLY[*]}
            }
            tab gyre reb
            tab gyre topic desc
            tab gyre consume --unt
            """);

    assertThat(bash.succeeds().out().lines())
        .containsExactly("rebalance", "describe", "--until-end");
  }

  @Test
  void aPathThatJavaCannotUseIsExplained() throws IOException {
    Path bin = Files.createDirectories(terminal.directory().resolve("a:b/bin"));
    Path script = Files.copy(home.resolve("bin/gyre"), bin.resolve("gyre"));

    assertThat(terminal.start(script, "--version").refusal()).contains("without a colon");
  }

  @Tag("long")
  @Test
  void itRunsOnThisJavaWithoutAWarning() throws IOException {
    assertQuietOn(System.getProperty("java.home"));
  }

  @Tag("long")
  @Test
  void itRunsOnJava25WithoutAWarning() throws IOException {
    String java = System.getenv("GYRE_TEST_JAVA_25");
    assumeTrue(java != null, "Set GYRE_TEST_JAVA_25 to the home of a Java 25.");
    assertThat(terminal.start(java + "/bin/java", "-version").succeeds().err())
        .contains("version \"25");

    assertQuietOn(java);
  }

  /** Newer JVMs warn of native code and Unsafe, so each library that uses them gets its turn. */
  private void assertQuietOn(String java) throws IOException {
    terminal.export("JAVA_HOME", java);
    Path data = Files.createTempDirectory(terminal.directory(), "some data");
    int zooKeeperPort = Ports.free();
    int port = Ports.free();
    terminal.export("GYRE_SERVER", Ports.address(port));
    Child zooKeeper =
        terminal.start(gyre, "zookeeper", "--data", data.resolve("z"), "--port", zooKeeperPort);
    zooKeeper.awaitReady();
    terminal.export("GYRE_CFG_ZOOKEEPER", Ports.address(zooKeeperPort));
    terminal.export("GYRE_CFG_DATA", data.resolve("b"));
    Child broker = terminal.start(gyre, "broker", "--id", 1, "--port", port).awaitReady();

    var all = new ArrayList<>(List.of(zooKeeper, broker));
    all.add(terminal.start(gyre, "topic", "create", "t", "--replicas", 1).succeeds());
    for (Compression codec : List.of(Compression.LZ4, Compression.ZSTD, Compression.SNAPPY)) {
      Child produce = terminal.start(gyre, "produce", "t", "--compression", codec);
      all.add(produce.type("record ".repeat(500) + "\n").endInput().succeeds());
    }
    Child consume = terminal.start(gyre, "consume", "t", "--until-end").succeeds();
    broker.stop();
    zooKeeper.stop();
    all.add(consume);
    all.add(terminal.start(gyre, "log", "verify", data.resolve("b")).succeeds());

    assertThat(consume.out()).hasLineCount(3);
    assertThat(all)
        .allSatisfy(child -> assertThat(child.err()).doesNotContainPattern("(?i)warn|SLF4J|\tat "));
  }
}
