package dev.gyre.kafka.conformance;

import dev.gyre.broker.Broker;
import dev.gyre.broker.disk.LocalDisk;
import dev.gyre.broker.server.Protocol;
import dev.gyre.broker.settings.BrokerSettings;
import dev.gyre.client.Admin;
import dev.gyre.client.Credentials;
import dev.gyre.zookeeper.EmbeddedZooKeeper;
import java.io.IOException;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;
import java.util.stream.Collectors;
import org.apache.kafka.common.message.ApiVersionsRequestData;
import org.apache.kafka.common.message.ApiVersionsResponseData;
import org.apache.kafka.common.protocol.ApiKeys;

/** ZooKeeper and one broker in this process, on free loopback ports. */
final class GyreServer implements AutoCloseable {
  private final EmbeddedZooKeeper zookeeper;
  final Broker broker;
  private final Credentials ofAdmin;

  GyreServer(Path root, Map<String, String> settings, Protocol protocol) throws Exception {
    this(root, settings, protocol, Credentials.none());
  }

  GyreServer(Path root, Map<String, String> settings, Protocol protocol, Credentials ofAdmin)
      throws Exception {
    this.ofAdmin = ofAdmin;
    zookeeper = EmbeddedZooKeeper.start(root.resolve("zookeeper"), "127.0.0.1", 0);
    var given = new HashMap<>(settings);
    given.putAll(
        Map.of(
            "id",
            "1",
            "zookeeper",
            zookeeper.connectString(),
            "data",
            root.resolve("broker").toString(),
            "port",
            "0",
            "kafka-port",
            "0"));
    broker = Broker.start(BrokerSettings.of(given), new LocalDisk(), protocol);
    try (var admin = admin()) {
      admin.alterSettings(
          Map.of("auto-create-topics", "true", "default-partitions", "2", "default-replicas", "1"));
    }
  }

  Admin admin() {
    return Admin.connect(broker.address().toString(), ofAdmin);
  }

  int port() {
    return broker.kafkaAddress().orElseThrow().port();
  }

  ApiVersionsResponseData offer() throws IOException {
    try (var line = new Line(port())) {
      return line.ask(new ApiVersionsRequestData(), 0);
    }
  }

  Map<ApiKeys, Short> newestVersions() throws IOException {
    return offer().apiKeys().stream()
        .collect(Collectors.toMap(api -> ApiKeys.forId(api.apiKey()), api -> api.maxVersion()));
  }

  @Override
  public void close() throws Exception {
    broker.close();
    zookeeper.close();
  }
}
