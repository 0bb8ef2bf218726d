package dev.gyre.system.clients;

import static org.assertj.core.api.Assertions.assertThat;

import dev.gyre.broker.Broker;
import dev.gyre.broker.Fleet;
import dev.gyre.broker.disk.Disk;
import dev.gyre.broker.disk.LocalDisk;
import dev.gyre.broker.settings.BrokerSettings;
import dev.gyre.client.Admin;
import dev.gyre.client.Credentials;
import dev.gyre.client.Serdes;
import dev.gyre.consumer.Consumer;
import dev.gyre.consumer.Message;
import dev.gyre.producer.Producer;
import dev.gyre.testsupport.SecuredFiles;
import dev.gyre.zookeeper.ClusterState;
import dev.gyre.zookeeper.EmbeddedZooKeeper;
import dev.gyre.zookeeper.Rewrite;
import dev.gyre.zookeeper.Session;
import dev.gyre.zookeeper.Snapshot;
import dev.gyre.zookeeper.StateMirror;
import dev.gyre.zookeeper.Write;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.assertj.core.api.ThrowingConsumer;

/** ZooKeeper and brokers in the test's own process, on free loopback ports. */
final class LocalCluster implements AutoCloseable {
  private final Path root;
  private final Map<String, String> settings;
  private EmbeddedZooKeeper zookeeper;
  private final Map<Integer, Broker> brokers = new TreeMap<>();
  private final AtomicInteger topics = new AtomicInteger();
  private Admin admin;
  private Credentials credentials = Credentials.none();

  LocalCluster(Path root, Map<String, String> settings) throws Exception {
    this.root = root;
    this.settings = settings;
    zookeeper = EmbeddedZooKeeper.start(root.resolve("zookeeper"), "127.0.0.1", 0);
  }

  static LocalCluster of(Path root, int brokers) throws Exception {
    var cluster = new LocalCluster(root, Map.of());
    IntStream.rangeClosed(1, brokers).forEach(cluster::start);
    return cluster;
  }

  /** Its brokers are still to be started. Its clients log in as {@code admin}. */
  static LocalCluster secured(Path root, SecuredFiles files) throws Exception {
    var cluster = new LocalCluster(root, files.brokerSettings());
    cluster.credentials =
        Credentials.password("admin", SecuredFiles.ADMIN_PASSWORD)
            .trusting(files.authority().certificate());
    return cluster;
  }

  Credentials credentials() {
    return credentials;
  }

  Broker start(int id) {
    return start(id, new LocalDisk(), Map.of());
  }

  Broker start(int id, Disk disk, Map<String, String> overrides) {
    Broker broker = Broker.start(BrokerSettings.of(settingsOf(id, overrides)), disk);
    brokers.put(id, broker);
    return broker;
  }

  /** One that has run before gets its port again. */
  Map<String, String> settingsOf(int id, Map<String, String> overrides) {
    var given = new HashMap<>(settings);
    given.putAll(
        Map.of("id", "" + id, "zookeeper", zookeeper.connectString(), "data", data(id).toString()));
    given.put("port", brokers.containsKey(id) ? "" + brokers.get(id).address().port() : "0");
    given.putAll(overrides);
    return given;
  }

  /** Starts broker 1, which clients then reach through the proxy. */
  void startBehind(Proxy proxy, Disk disk) throws IOException {
    int port;
    try (var free = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
      port = free.getLocalPort();
    }
    start(1, disk, Map.of("port", "" + port, "advertise", proxy.address()));
    proxy.forwardTo(port);
  }

  Broker broker(int id) {
    return brokers.get(id);
  }

  /**
   * Stops ZooKeeper, and starts it on the same port with its files as they are after the action.
   */
  void restartZooKeeper(ThrowingConsumer<Path> onDirectory) throws IOException {
    zookeeper.close();
    onDirectory.accept(root.resolve("zookeeper"));
    zookeeper = EmbeddedZooKeeper.start(root.resolve("zookeeper"), "127.0.0.1", zookeeper.port());
  }

  /** Changes the cluster's state behind the brokers' backs. */
  void inZooKeeper(Function<ClusterState, Write> change) {
    try (var session = openSession()) {
      assertThat(session.commit(List.of(change.apply(StateMirror.open(session, null).refresh()))))
          .isTrue();
    }
  }

  String zooKeeperAddress() {
    return zookeeper.connectString();
  }

  /** What ZooKeeper holds now. */
  Snapshot inZooKeeper() {
    try (var session = openSession()) {
      return Rewrite.begin(session).found();
    }
  }

  Session openSession() {
    return Session.open(zookeeper.connectString(), Duration.ofSeconds(60));
  }

  int zookeeperPort() {
    return zookeeper.port();
  }

  Path data(int id) {
    return root.resolve("broker-" + id);
  }

  String servers() {
    return brokers.values().stream()
        .map(broker -> broker.address().toString())
        .collect(Collectors.joining(","));
  }

  Admin admin() {
    if (admin == null) {
      admin = Admin.connect(servers(), credentials);
    }
    return admin;
  }

  String newTopic(int partitions) {
    return newTopic(partitions, Map.of());
  }

  String newUnreplicatedTopic(int partitions) {
    return newTopic(partitions, 1, Map.of());
  }

  String newTopic(int partitions, Map<String, String> topicSettings) {
    return newTopic(partitions, Math.min(3, brokers.size()), topicSettings);
  }

  String newTopic(int partitions, int replicas, Map<String, String> topicSettings) {
    String name = "topic-" + topics.incrementAndGet();
    admin().createTopic(name, partitions, replicas, topicSettings);
    return name;
  }

  Producer.Builder<String, String> producer() {
    return Producer.builder(servers(), Serdes.string(), Serdes.string()).credentials(credentials);
  }

  Consumer.Builder<String, String> consumer() {
    return Consumer.builder(servers(), Serdes.string(), Serdes.string()).credentials(credentials);
  }

  /** Sends the numbers from 0 as values, under keys that repeat. */
  void fill(String topic, int count) {
    try (var producer = producer().connect()) {
      for (int i = 0; i < count; i++) {
        producer.send(topic, "key-" + i % 97, "" + i);
      }
    }
  }

  /** Everything that the topic holds now. */
  List<Message<String, String>> readAll(String topic) {
    try (var consumer = consumer().topics(topic).connect()) {
      return take(
          consumer, (int) consumer.endOffsets().values().stream().mapToLong(end -> end).sum());
    }
  }

  /** Polls until it has at least this many. */
  static <K, V> List<Message<K, V>> take(Consumer<K, V> consumer, int count) {
    var messages = new ArrayList<Message<K, V>>();
    while (messages.size() < count) {
      List<Message<K, V>> polled = consumer.poll(Duration.ofSeconds(30));
      assertThat(polled)
          .as("the poll after %d of %d messages", messages.size(), count)
          .isNotEmpty();
      messages.addAll(polled);
    }
    return messages;
  }

  /** The values are the numbers below the count, each once, and rising within each key. */
  static void assertOnceAndInOrder(List<Message<String, String>> messages, int count) {
    var last = new HashMap<String, Integer>();
    var seen = new BitSet();
    for (var message : messages) {
      int number = Integer.parseInt(message.value().strip());
      Integer before = last.put(message.key(), number);
      if (before != null && before >= number) {
        throw new AssertionError(number + " came after " + before + " under " + message.key());
      }
      seen.set(number);
    }
    assertThat(messages.size()).isEqualTo(count);
    assertThat(seen.nextClearBit(0)).isEqualTo(count);
  }

  @Override
  public void close() throws Exception {
    if (admin != null) {
      admin.close();
    }
    stopBrokers();
    zookeeper.close();
  }

  void stopBrokers() {
    Fleet.stop(brokers.values(), Broker::close);
  }
}
