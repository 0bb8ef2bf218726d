package dev.gyre.system.packaging;

import static dev.gyre.system.process.Terminal.DISTRIBUTION;
import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.toSet;
import static org.assertj.core.api.Assertions.assertThat;

import dev.gyre.system.process.Child;
import dev.gyre.system.process.GyreContainer;
import dev.gyre.system.process.Patience;
import dev.gyre.system.process.ProcessTest;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** Three secured brokers and a ZooKeeper ensemble, as shipped, used through the commands. */
@Tag("long")
class SecuredContainersTest extends ProcessTest {
  private static final int KEYS = 101;
  private static final int KILLED = 128 + 9;

  private final AtomicInteger sent = new AtomicInteger();

  @Test
  void noRecordIsLostWithOneBrokerAndOneZooKeeper() throws Exception {
    GyreContainer.assumeAnEngine();
    Path secrets = terminal.directory().resolve("secrets");
    terminal
        .start(
            DISTRIBUTION.resolve("deploy/make-secrets"),
            secrets,
            "localhost,broker-1,broker-2,broker-3",
            "zookeeper-1,zookeeper-2,zookeeper-3")
        .succeeds();
    String password = Files.readString(secrets.resolve("broker/admin-password")).strip();

    try (var cluster = new ComposedCluster(terminal.directory())) {
      cluster.start();
      assertThat(
              cluster.bash("broker-1", "echo $UID; mapfile -d '' </proc/1/cmdline; echo $MAPFILE"))
          .matches("10001\n.*java\n");
      terminal.export(
          "GYRE_SERVER", Stream.of(7401, 7402, 7403).map(cluster::address).collect(joining(",")));
      terminal.export("GYRE_TLS_CA", secrets.resolve("ca.crt"));
      terminal.export("GYRE_USER", "admin");
      terminal.export("GYRE_PASSWORD", "another");
      assertThat(terminal.gyre("topic", "list").refusal()).contains("password");
      terminal.export("GYRE_PASSWORD", password);

      loseOneOfEachUnderTraffic(cluster);

      assertThat(cluster.end("zookeeper-2", "TERM")).isZero();
      Patience.await("a write to ZooKeeper, which now needs the server that came back")
          .until(() -> terminal.gyre("config", "set", "throttle=1MB").process().waitFor() == 0);
      assertThat(cluster.end("broker-2", "TERM")).isZero();
      for (String file : List.of("admin-password", "secret", "zookeeper-password")) {
        String secret = Files.readString(secrets.resolve("broker/" + file)).strip();
        assertThat(cluster.logs().values()).noneMatch(log -> log.contains(secret));
      }
    }
  }

  private void loseOneOfEachUnderTraffic(ComposedCluster cluster) throws Exception {
    awaitHealth();
    terminal.gyre("topic", "create", "orders", "--partitions", 6).succeeds();
    Child reader = terminal.gyre("consume", "orders", "--key-separator", ":");
    // To check these batches, a broker has to load native code in its read-only container.
    Child writer = terminal.gyre("produce", "orders", "--key-separator=:", "--compression=zstd");
    ScheduledExecutorService typist = Executors.newSingleThreadScheduledExecutor();
    try {
      typist.scheduleWithFixedDelay(() -> typeNext(writer), 0, 2, MILLISECONDS);
      awaitEveryKeyAgain(reader, writer);

      // Among equals the highest id wins ZooKeeper's election, so this is usually its leader.
      assertThat(cluster.end("zookeeper-3", "KILL")).isEqualTo(KILLED);
      assertThat(cluster.end("broker-1", "KILL")).isEqualTo(KILLED);
      awaitEveryKeyAgain(reader, writer);

      cluster.restart("zookeeper-3");
      cluster.restart("broker-1");
      awaitHealth();
      awaitEveryKeyAgain(reader, writer);
    } finally {
      typist.shutdown();
    }
    Patience.await("the last line").until(typist::isTerminated);
    writer.endInput().succeeds();

    Map<String, List<String>> all = byKey(IntStream.range(0, sent.get()).mapToObj(n -> line(n)));
    Child later = terminal.gyre("consume", "orders", "--key-separator", ":", "--until-end");
    assertThat(byKey(later.succeeds().out().lines())).isEqualTo(all);
    Patience.await("the reader").until(() -> reader.out().length() >= later.out().length());
    assertThat(byKey(reader.out().lines())).isEqualTo(all);
  }

  private void awaitHealth() {
    terminal.gyre("health", "--wait", Patience.LIMIT.toSeconds() + "s").succeeds();
  }

  /** The keys cover every partition, so each has to take and deliver a record after this call. */
  private void awaitEveryKeyAgain(Child reader, Child writer) {
    int first = sent.get() + 1;
    List<String> round = IntStream.range(first, first + KEYS).mapToObj(n -> line(n)).toList();
    Patience.await("a new record of every key")
        .failFast(() -> List.of(reader, writer).forEach(SecuredContainersTest::assertRuns))
        .until(() -> reader.out().lines().collect(toSet()).containsAll(round));
  }

  private static void assertRuns(Child command) {
    assertThat(command.process().isAlive()).as(command::toString).isTrue();
  }

  private void typeNext(Child writer) {
    try {
      writer.type(line(sent.get()) + "\n");
      sent.incrementAndGet();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private static String line(int number) {
    return number % KEYS + ":" + number + ".".repeat(200);
  }

  private static Map<String, List<String>> byKey(Stream<String> lines) {
    return lines.collect(groupingBy(line -> line.substring(0, line.indexOf(':'))));
  }
}
