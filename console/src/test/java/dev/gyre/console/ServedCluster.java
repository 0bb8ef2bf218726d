package dev.gyre.console;

import static org.awaitility.Awaitility.await;

import dev.gyre.broker.Broker;
import dev.gyre.broker.disk.Disk;
import dev.gyre.broker.disk.LocalDisk;
import dev.gyre.broker.settings.BrokerSettings;
import dev.gyre.client.Admin;
import dev.gyre.client.Credentials;
import dev.gyre.client.Serdes;
import dev.gyre.consumer.Consumer;
import dev.gyre.producer.Producer;
import dev.gyre.testsupport.SecuredFiles;
import dev.gyre.zookeeper.EmbeddedZooKeeper;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentSkipListMap;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.awaitility.core.ThrowingRunnable;
import org.jspecify.annotations.Nullable;

/** ZooKeeper and brokers with their HTTP ports, in the test's own process. */
public final class ServedCluster implements AutoCloseable {
  private final Path root;
  private final @Nullable SecuredFiles secured;
  private final EmbeddedZooKeeper zookeeper;
  private final Map<Integer, Console> brokers = new ConcurrentSkipListMap<>();
  private @Nullable Admin admin;

  public ServedCluster(Path root, int size, @Nullable SecuredFiles secured) throws IOException {
    this.root = root;
    this.secured = secured;
    zookeeper = EmbeddedZooKeeper.start(root.resolve("zookeeper"), "127.0.0.1", 0);
    IntStream.rangeClosed(1, size).forEach(this::start);
  }

  public ServedCluster(Path root, int size) throws IOException {
    this(root, size, null);
  }

  public static void eventually(ThrowingRunnable assertion) {
    await().atMost(Duration.ofMinutes(1)).pollDelay(Duration.ZERO).untilAsserted(assertion);
  }

  /** A broker that has run before gets its port again. */
  public BrokerSettings settings(int id, Map<String, String> more) {
    var given = new HashMap<String, String>(secured == null ? Map.of() : secured.brokerSettings());
    given.put("id", "" + id);
    given.put("zookeeper", zookeeper.connectString());
    given.put("data", root.resolve("broker-" + id).toString());
    given.put("port", brokers.containsKey(id) ? "" + broker(id).address().port() : "0");
    given.put("http-port", "0");
    given.putAll(more);
    return BrokerSettings.of(given);
  }

  public void start(int id) {
    start(id, Map.of(), new LocalDisk());
  }

  public void start(int id, Map<String, String> more, Disk disk) {
    BrokerSettings settings = settings(id, more);
    brokers.put(id, Console.start(settings, () -> Broker.start(settings, disk)));
  }

  public void stop(int id) {
    brokers.get(id).close();
  }

  public void stopZooKeeper() {
    zookeeper.close();
  }

  public Broker broker(int id) {
    return brokers.get(id).broker();
  }

  public String url(int id) {
    return brokers.get(id).url().orElseThrow();
  }

  /** It has not logged in. */
  public Visitor http(int id) {
    return secured == null
        ? Visitor.plain(url(id))
        : Visitor.secured(url(id), secured.authority(), null);
  }

  public Admin admin() {
    admin = admin == null ? Admin.connect(servers(), credentials()) : admin;
    return admin;
  }

  public Producer.Builder<String, String> producer() {
    return Producer.builder(servers(), Serdes.string(), Serdes.string()).credentials(credentials());
  }

  public Consumer.Builder<String, String> consumer() {
    return Consumer.builder(servers(), Serdes.string(), Serdes.string()).credentials(credentials());
  }

  /** Sends values of 100 bytes, under keys that all differ. */
  public void fill(String topic, int count) {
    try (var producer = producer().connect()) {
      IntStream.range(0, count).forEach(i -> producer.send(topic, "" + i, "v".repeat(100)));
    }
  }

  public String servers() {
    return brokers.values().stream()
        .map(one -> one.broker().address().toString())
        .collect(Collectors.joining(","));
  }

  public Credentials credentials() {
    return secured == null
        ? Credentials.none()
        : Credentials.password("admin", SecuredFiles.ADMIN_PASSWORD)
            .trusting(secured.authority().certificate());
  }

  @Override
  public void close() {
    if (admin != null) {
      admin.close();
    }
    // Together, so that none hands over to another.
    brokers.values().stream()
        .map(one -> CompletableFuture.runAsync(one::close, task -> new Thread(task).start()))
        .toList()
        .forEach(CompletableFuture::join);
    zookeeper.close();
  }
}
