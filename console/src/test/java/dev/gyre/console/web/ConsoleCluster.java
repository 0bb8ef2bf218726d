package dev.gyre.console.web;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.gyre.broker.Broker;
import dev.gyre.broker.settings.BrokerSettings;
import dev.gyre.client.Admin;
import dev.gyre.client.Serdes;
import dev.gyre.console.Console;
import dev.gyre.producer.Producer;
import dev.gyre.testsupport.SecuredFiles;
import dev.gyre.zookeeper.EmbeddedZooKeeper;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** ZooKeeper and brokers with their HTTP ports, in the test's own process. */
final class ConsoleCluster implements AutoCloseable {
  private final Path root;
  private final @Nullable SecuredFiles secured;
  private final EmbeddedZooKeeper zookeeper;
  private final Map<Integer, Console> brokers = new TreeMap<>();
  private final Admin admin;

  private ConsoleCluster(Path root, int size, @Nullable SecuredFiles secured, Map<String, String> settings) throws Exception {
    this.root = root;
    this.secured = secured;
    zookeeper = EmbeddedZooKeeper.start(root.resolve("zookeeper"), "127.0.0.1", 0);
    IntStream.rangeClosed(1, size).forEach(id -> start(id, settings));
    admin = Admin.connect(server());
    admin.alterSettings(
        Map.of("auto-rebalance", "false", "default-replicas", "" + Math.min(3, size)));
  }

  static ConsoleCluster open(Path root, int brokers) throws Exception {
    return open(root, brokers, Map.of());
  }

  static ConsoleCluster open(Path root, int brokers, Map<String, String> settings) throws Exception {
    return new ConsoleCluster(root, brokers, null, settings);
  }

  void start(int id, Map<String, String> more) {
    var given =
        new HashMap<>(secured == null ? Map.<String, String>of() : secured.brokerSettings());
    given.putAll(
        Map.of(
            "id",
            "" + id,
            "zookeeper",
            zookeeper.connectString(),
            "data",
            root.resolve("broker-" + id).toString(),
            "port",
            "0",
            "http-port",
            "0"));
    given.putAll(more);
    BrokerSettings settings = BrokerSettings.of(given);
    brokers.put(id, Console.start(settings, () -> Broker.start(settings)));
  }

  void stop(int id) {
    brokers.remove(id).close();
  }

  Admin admin() {
    return admin;
  }

  String url(int broker) {
    return brokers.get(broker).url().orElseThrow();
  }

  /** Asks broker 1. */
  Api api() {
    return new Api(url(1));
  }

  Producer<byte[], byte[]> producer() {
    return Producer.builder(server(), Serdes.bytes(), Serdes.bytes()).connect();
  }

  /** Sends {@code value-0} and so on, under keys that repeat. */
  void fill(String topic, int count) {
    try (var producer = producer()) {
      IntStream.range(0, count)
          .forEach(i -> producer.send(topic, bytes("key-" + i % 23), bytes("value-" + i)));
    }
  }

  static byte[] bytes(String text) {
    return text.getBytes(UTF_8);
  }

  private String server() {
    return brokers.get(1).broker().address().toString();
  }

  @Override
  public void close() throws Exception {
    admin.close();
    // Together, so that none hands over to another.
    brokers.values().stream()
        .map(broker -> CompletableFuture.runAsync(broker::close, task -> new Thread(task).start()))
        .toList()
        .forEach(CompletableFuture::join);
    zookeeper.close();
  }
}
