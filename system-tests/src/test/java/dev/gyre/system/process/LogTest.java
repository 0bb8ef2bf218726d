package dev.gyre.system.process;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.gyre.protocol.Address;
import java.io.IOException;
import java.net.Socket;
import java.net.SocketException;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** What real servers print. */
@Tag("long")
class LogTest extends ProcessTest {
  private static final int JUNK_CONNECTIONS = 200;

  @Test
  void aBrokerTellsOfEachTroubleInAFewPlainLines() throws IOException {
    int port = Ports.free();
    Child zooKeeper = Cluster.startZooKeeper(terminal, port);
    var cluster = new Cluster(terminal, Ports.address(port), 2, "session-timeout=60s");
    Child broker = cluster.broker(1);
    terminal.gyre("topic", "create", "t", "--partitions", 200, "--replicas", 2).succeeds();

    for (String address : List.of(cluster.address(1), cluster.kafkaServers().split(",")[0])) {
      for (int i = 0; i < JUNK_CONNECTIONS; i++) {
        sendJunk(Address.parse(address, 0));
      }
    }
    cluster.kill(2);
    awaitLine(broker, "Broker 1 leads 200 ");
    zooKeeper.stop();
    awaitLine(broker, "cannot be reached");
    Cluster.startZooKeeper(terminal, port);
    awaitLine(broker, "ZooKeeper is in reach again.");
    broker.stop();

    assertThat(broker.err())
        .contains("left out for up to a minute", "has lost broker 2", "Broker 1 is stopping.")
        .containsOnlyOnce("cannot be reached")
        .doesNotContain("Exception", "\033");
    assertThat(broker.err().lines())
        .hasSizeLessThan(JUNK_CONNECTIONS / 2)
        .allMatch(line -> line.matches("\\d{4}-\\S+ (INFO|WARN) \\w+ - .+"));
    assertThat(zooKeeper.err().lines()).noneMatch(line -> line.startsWith("\tat "));
  }

  private static void sendJunk(Address broker) throws IOException {
    try (var socket = new Socket(broker.host(), broker.port())) {
      socket.setSoTimeout(60_000);
      socket.getOutputStream().write("junk\n\033[2J and more of it".getBytes(UTF_8));
      socket.getInputStream().readAllBytes();
    } catch (SocketException reset) {
      // The broker has closed the connection without reading all.
    }
  }

  private static void awaitLine(Child server, String text) {
    await().atMost(Duration.ofMinutes(2)).until(() -> server.err().contains(text));
  }
}
