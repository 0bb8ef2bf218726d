package dev.gyre.system.packaging;

import static dev.gyre.system.process.Terminal.CHECKOUT;
import static org.assertj.core.api.Assertions.assertThat;

import dev.gyre.system.process.Child;
import dev.gyre.system.process.Ports;
import dev.gyre.system.process.ProcessTest;
import dev.gyre.testsupport.SecuredFiles;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Builds and runs {@code src/test/application}, a project that depends on the clients alone. */
@Tag("long")
class ApplicationTest extends ProcessTest {
  private static final Path JAVA = Path.of(System.getProperty("java.home"), "bin", "java");

  enum Build {
    PLAIN("plain", "4.2."),
    SPRING_BOOT_3("spring-boot-3", "4.1.");

    final String profile;
    final String netty;

    Build(String profile, String netty) {
      this.profile = profile;
      this.netty = netty;
    }
  }

  private final Map<Build, Path> targets = new EnumMap<>(Build.class);

  @BeforeAll
  void compile() throws IOException {
    var maven = new SeparateMaven(terminal);
    Path project = CHECKOUT.resolve("system-tests/src/test/application");
    for (Build build : Build.values()) {
      targets.put(build, maven.compile(project, build.profile));
    }
  }

  /** CI also runs the tests with this tag before it goes offline. */
  @Tag("downloads")
  @ParameterizedTest
  @EnumSource
  void itGetsAllThatTheClientsUseAndNothingOfTheServers(Build build) throws IOException {
    List<Path> jars;
    try (Stream<Path> files = Files.list(targets.get(build).resolve("dependency"))) {
      jars = files.toList();
    }

    assertThat(jars)
        .map(jar -> jar.getFileName().toString())
        .noneMatch(name -> name.matches("(chronicle|zookeeper|curator|kafka|spring|junit).*"))
        .filteredOn(name -> name.startsWith("netty-"))
        .isNotEmpty()
        .allMatch(name -> name.contains("-" + build.netty));
    assertThat(Linkage.missingFromNetty(jars)).isEmpty();
  }

  @Test
  void itsRecordsMakeARoundTrip() {
    int port = Ports.free();
    Child broker = terminal.gyre("dev", "--brokers", 1, "--data", "open", "--port", port);
    broker.awaitReady();

    for (Build build : Build.values()) {
      assertRoundTrip(build, shop(build, Ports.address(port), build.profile));
    }
    broker.stop();
  }

  /** Netty 4.1 checks no host name by itself, and 4.2 does. */
  @Test
  void itLogsInOverTlsAndChecksTheBrokersName() {
    var files = new SecuredFiles(terminal.directory().resolve("secrets"));
    files.authority().issue("broker", "127.0.0.1");
    int port = Ports.free();
    var dev =
        new ArrayList<Object>(List.of("dev", "--brokers", 1, "--data", "tls", "--port", port));
    files.brokerSettings().forEach((key, value) -> dev.add("--set=" + key + "=" + value));
    Child broker = terminal.gyre(dev.toArray()).awaitReady();
    terminal.export("PASSWORD", SecuredFiles.ADMIN_PASSWORD);
    Path authority = files.authority().certificate();

    for (Build build : Build.values()) {
      assertRoundTrip(build, shop(build, Ports.address(port), build.profile, authority));
      assertThat(shop(build, "localhost:" + port, "refused", authority).exitsWith(1).err())
          .contains("GyreException", "certificate", "localhost");
    }
    broker.stop();
  }

  private Child shop(Build build, Object... arguments) {
    Path target = targets.get(build);
    String path = target.resolve("classes") + File.pathSeparator + target.resolve("dependency/*");
    Stream<Object> line = Stream.concat(Stream.of("-cp", path, "shop.Shop"), Stream.of(arguments));
    return terminal.start(JAVA, line.toArray());
  }

  private static void assertRoundTrip(Build build, Child shop) {
    List<String> lines = shop.succeeds().out().lines().toList();
    assertThat(lines.get(0)).startsWith("Netty " + build.netty);
    assertThat(lines.subList(1, lines.size()))
        .containsExactly("NONE 2", "LZ4 2", "ZSTD 2", "GZIP 2", "SNAPPY 2");
  }
}
