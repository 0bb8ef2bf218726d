package dev.gyre.kafka.conformance;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.io.OutputStream;
import java.io.PrintStream;
import java.io.StringReader;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Properties;
import kafka.server.KafkaConfig;
import kafka.server.KafkaRaftServer;
import kafka.tools.StorageTool;
import org.apache.kafka.common.Uuid;
import org.apache.kafka.common.utils.Time;

/** A real Kafka broker in this process. It is set up as {@link GyreServer} is, where it can be. */
final class KafkaServer implements AutoCloseable {
  private static final String SETTINGS =
      """
      process.roles=broker,controller
      node.id=1
      listeners=PLAINTEXT://127.0.0.1:%1$d,CONTROLLER://127.0.0.1:%2$d
      controller.listener.names=CONTROLLER
      controller.quorum.voters=1@127.0.0.1:%2$d
      log.dirs=%3$s
      num.partitions=2
      log.retention.ms=-1
      log.cleaner.dedupe.buffer.size=2097152
      offsets.topic.num.partitions=1
      offsets.topic.replication.factor=1
      transaction.state.log.num.partitions=1
      transaction.state.log.replication.factor=1
      transaction.state.log.min.isr=1
      group.initial.rebalance.delay.ms=0
      group.min.session.timeout.ms=1000
      """;

  private final KafkaRaftServer server;
  private final int port;

  KafkaServer(Path root) throws IOException {
    String text;
    try (var clients = new ServerSocket(0, 1, InetAddress.getLoopbackAddress());
        var controller = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
      port = clients.getLocalPort();
      text = SETTINGS.formatted(port, controller.getLocalPort(), root.resolve("kafka"));
    }
    Path file = Files.writeString(root.resolve("kafka.properties"), text);
    String[] format = {"format", "--cluster-id=" + Uuid.randomUuid(), "--config=" + file};
    assertThat(StorageTool.execute(format, new PrintStream(OutputStream.nullOutputStream())))
        .isZero();
    var settings = new Properties();
    settings.load(new StringReader(text));
    server = new KafkaRaftServer(KafkaConfig.fromProps(settings, false), Time.SYSTEM);
    server.startup();
  }

  int port() {
    return port;
  }

  @Override
  public void close() {
    server.shutdown();
    server.awaitShutdown();
  }
}
