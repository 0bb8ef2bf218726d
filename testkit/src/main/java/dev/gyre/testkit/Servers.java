package dev.gyre.testkit;

import static java.util.stream.Collectors.joining;

import dev.gyre.broker.Broker;
import dev.gyre.broker.Fleet;
import dev.gyre.broker.disk.FileOps;
import dev.gyre.broker.settings.BrokerSettings;
import dev.gyre.zookeeper.EmbeddedZooKeeper;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/** ZooKeeper and the brokers of one run, and their directory. */
final class Servers implements AutoCloseable {
  private final Path directory;
  private final EmbeddedZooKeeper zookeeper;
  private final Map<String, String> settings;
  private final Map<Integer, Broker> brokers = new TreeMap<>();

  Servers(Map<String, String> settings) throws IOException {
    this.settings = settings;
    directory = Files.createTempDirectory("gyre-test-");
    try {
      zookeeper = EmbeddedZooKeeper.start(directory.resolve("zookeeper"), "127.0.0.1", 0);
    } catch (IOException | RuntimeException e) {
      FileOps.deleteTree(directory);
      throw e;
    }
  }

  /** A broker that has run before gets its port again. */
  void start(List<Integer> ids) throws InterruptedException {
    Fleet.start(ids.stream().map(this::settingsOf).toList(), Broker::start, Broker::close)
        .forEach(broker -> brokers.put(broker.id(), broker));
    Fleet.awaitRing(brokers.values().stream().filter(broker -> isRunning(broker.id())).toList());
  }

  Broker broker(int id) {
    Broker broker = brokers.get(id);
    if (broker == null) {
      throw new IllegalArgumentException(
          "There is no broker %d, only %s.".formatted(id, brokers.keySet()));
    }
    return broker;
  }

  boolean isRunning(int id) {
    return !broker(id).terminated().isDone();
  }

  String addresses() {
    return brokers.values().stream()
        .map(broker -> broker.address().toString())
        .collect(joining(","));
  }

  @Override
  public void close() throws IOException {
    try (zookeeper) {
      Fleet.stop(brokers.values(), Broker::close);
    } finally {
      FileOps.deleteTree(directory);
    }
  }

  private BrokerSettings settingsOf(int id) {
    var own = new HashMap<>(settings);
    own.put("id", String.valueOf(id));
    own.put("zookeeper", zookeeper.connectString());
    own.put("data", directory.resolve("broker-" + id).toString());
    own.put("port", String.valueOf(brokers.containsKey(id) ? broker(id).address().port() : 0));
    return BrokerSettings.of(own);
  }
}
