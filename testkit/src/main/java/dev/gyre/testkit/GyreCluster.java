package dev.gyre.testkit;

import dev.gyre.broker.Broker;
import dev.gyre.broker.settings.Scope;
import dev.gyre.client.Admin;
import java.io.IOException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.extension.AfterAllCallback;
import org.junit.jupiter.api.extension.AfterEachCallback;
import org.junit.jupiter.api.extension.BeforeAllCallback;
import org.junit.jupiter.api.extension.BeforeEachCallback;
import org.junit.jupiter.api.extension.ExtensionContext;

/**
 * ZooKeeper and real brokers in this JVM, on free loopback ports and in a temporary directory. A
 * topic is created by its first record.
 *
 * <p>Under {@code @RegisterExtension} it lasts for the class if the field is static, and otherwise
 * for one test. Without JUnit, call {@link #start} and {@link #close}. It is thread-safe.
 */
public final class GyreCluster
    implements BeforeAllCallback,
        BeforeEachCallback,
        AfterEachCallback,
        AfterAllCallback,
        AutoCloseable {
  private static final int MAX_BROKERS = 16;
  private static final Set<String> OWN_KEYS = Set.of("id", "zookeeper", "data", "port");

  private final int count;
  private final Map<String, String> brokerSettings =
      new HashMap<>(Map.of("journal-size", "128MB", "min-free-space", "128MB"));
  private final Map<String, String> clusterSettings = new HashMap<>();
  private @Nullable Servers servers;
  private @Nullable Admin admin;

  /** The class or test that started it. Nested classes and tests within that one share it. */
  private @Nullable ExtensionContext owner;

  private GyreCluster(int count) {
    this.count = count;
    clusterSettings.put("auto-create-topics", "true");
    clusterSettings.put("default-replicas", String.valueOf(Math.min(3, count)));
  }

  /** A cluster that is not started yet, of 1 to 16 brokers. Their ids count from 1. */
  public static GyreCluster ofBrokers(int count) {
    if (count < 1 || count > MAX_BROKERS) {
      throw new IllegalArgumentException(
          "A cluster can have 1 to %d brokers, not %d.".formatted(MAX_BROKERS, count));
    }
    return new GyreCluster(count);
  }

  /**
   * Gives a broker or cluster setting, before the start.
   *
   * @throws dev.gyre.protocol.GyreException if there is no such setting, or it cannot have this
   *     value
   */
  public synchronized GyreCluster with(String key, String value) {
    checkNotStarted();
    if (OWN_KEYS.contains(key)) {
      throw new IllegalArgumentException("The cluster sets each broker's " + key + " itself.");
    }
    Scope scope = Scope.among(key, Scope.BROKER, Scope.CLUSTER);
    scope.check(key, value);
    (scope == Scope.BROKER ? brokerSettings : clusterSettings).put(key, value);
    return this;
  }

  /** Returns once every broker serves. If it throws, nothing is left running. */
  public synchronized GyreCluster start() throws IOException, InterruptedException {
    checkNotStarted();
    JvmOptions.check(Broker.class.getModule());
    servers = new Servers(brokerSettings);
    try {
      servers.start(IntStream.rangeClosed(1, count).boxed().toList());
      // Each broker has seen what it was told itself by the time that it answers.
      for (int id = 1; id <= count; id++) {
        try (Admin one = Admin.connect(servers.broker(id).address().toString())) {
          one.alterSettings(clusterSettings);
        }
      }
      return this;
    } catch (InterruptedException | RuntimeException e) {
      close();
      throw e;
    }
  }

  /** The brokers' addresses, as the clients' builders take them. */
  public synchronized String servers() {
    return started().addresses();
  }

  /** The cluster closes it. */
  public synchronized Admin admin() {
    if (admin == null) {
      admin = Admin.connect(servers());
    }
    return admin;
  }

  /** Has a broker hand its partitions over and stop, if it is running. */
  public synchronized void stopBroker(int id) {
    started().broker(id).close();
  }

  /** Starts a broker again, with its data and on its port, unless it is running. */
  public synchronized void startBroker(int id) throws InterruptedException {
    if (!started().isRunning(id)) {
      started().start(List.of(id));
    }
  }

  /** Stops everything and deletes the data. It can be started again, empty. */
  @Override
  public synchronized void close() throws IOException {
    try (Servers stopped = servers;
        Admin closed = admin) {
      servers = null;
      admin = null;
      owner = null;
    }
  }

  @Override
  public void beforeAll(ExtensionContext context) throws IOException, InterruptedException {
    enter(context);
  }

  @Override
  public void beforeEach(ExtensionContext context) throws IOException, InterruptedException {
    enter(context);
  }

  @Override
  public void afterEach(ExtensionContext context) throws IOException {
    leave(context);
  }

  @Override
  public void afterAll(ExtensionContext context) throws IOException {
    leave(context);
  }

  private synchronized void enter(ExtensionContext context)
      throws IOException, InterruptedException {
    if (servers == null) {
      start();
      owner = context;
    }
  }

  private synchronized void leave(ExtensionContext context) throws IOException {
    if (context.equals(owner)) {
      close();
    }
  }

  private Servers started() {
    if (servers == null) {
      throw new IllegalStateException(
          "The cluster is not running. Put @RegisterExtension on its field, or call start().");
    }
    return servers;
  }

  private void checkNotStarted() {
    if (servers != null) {
      throw new IllegalStateException("The cluster is running already.");
    }
  }
}
