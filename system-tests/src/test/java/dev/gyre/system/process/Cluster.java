package dev.gyre.system.process;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentSkipListMap;
import java.util.stream.Stream;

/** Brokers, each a process, that keep their ports and directories across restarts. */
public final class Cluster implements Deployment {
  private final Terminal terminal;
  private final String zooKeeper;
  private final String[] settings;
  private final Map<Integer, Integer> ports = new ConcurrentSkipListMap<>();
  private final Map<Integer, Integer> kafkaPorts = new ConcurrentSkipListMap<>();
  private final Map<Integer, Child> brokers = new TreeMap<>();

  /**
   * Starts brokers 1 to {@code size}, and makes them the terminal's default servers.
   *
   * @param settings each as {@code KEY=VALUE}
   */
  public Cluster(Terminal terminal, String zooKeeper, int size, String... settings) {
    this.terminal = terminal;
    this.zooKeeper = zooKeeper;
    this.settings = settings;
    for (int id = 1; id <= size; id++) {
      ports.put(id, Ports.free());
    }
    start(ids());
    terminal.export("GYRE_SERVER", servers());
  }

  /** Starts a ZooKeeper on its own, with its data in a directory that is named after its port. */
  public static Child startZooKeeper(Terminal terminal, int port) {
    return terminal
        .start(
            Terminal.BIN.resolve("gyre-zookeeper"), "--data", "zookeeper " + port, "--port", port)
        .awaitReady();
  }

  static Child launchBroker(
      Terminal terminal, int id, String zooKeeper, Path data, int port, String... settings) {
    var arguments =
        new ArrayList<Object>(
            List.of("--id", id, "--zookeeper", zooKeeper, "--data", data, "--port", port));
    for (String setting : settings) {
      arguments.addAll(List.of("--set", setting));
    }
    return terminal.start(Terminal.BIN.resolve("gyre-broker"), arguments.toArray());
  }

  /** Starts brokers that are not running, all at once, and waits until they are ready. */
  public void start(List<Integer> ids) {
    for (int id : ids) {
      String kafkaPort = "kafka-port=" + kafkaPorts.computeIfAbsent(id, unused -> Ports.free());
      String[] all =
          Stream.concat(Stream.of(settings), Stream.of(kafkaPort)).toArray(String[]::new);
      brokers.put(id, launchBroker(terminal, id, zooKeeper, data(id), ports.get(id), all));
    }
    ids.forEach(id -> broker(id).awaitReady());
  }

  public void start(int id) {
    start(List.of(id));
  }

  /** Starts brokers with new ids. */
  public void add(List<Integer> ids) {
    ids.forEach(id -> ports.put(id, Ports.free()));
    start(ids);
  }

  /** Sends SIGKILL with one command, so that none of the brokers has time to miss another. */
  public void kill(List<Integer> ids) {
    terminal.signal("KILL", ids.stream().map(this::broker).toList());
    ids.forEach(id -> broker(id).exitsWith(128 + 9));
  }

  public void kill(int id) {
    kill(List.of(id));
  }

  /** Removes the directory of a broker that is not running. */
  void wipe(int id) {
    assertThat(broker(id).process().isAlive()).isFalse();
    terminal.start("rm", "-r", data(id)).succeeds();
  }

  /** Where Kafka's clients reach the brokers. */
  public String kafkaServers() {
    return kafkaPorts.values().stream().map(Ports::address).collect(joining(","));
  }

  Child broker(int id) {
    return brokers.get(id);
  }

  @Override
  public List<Integer> ids() {
    return List.copyOf(ports.keySet());
  }

  @Override
  public String address(int id) {
    return Ports.address(ports.get(id));
  }

  @Override
  public Path data(int id) {
    return terminal.directory().resolve("broker " + id);
  }

  @Override
  public String zooKeeper() {
    return zooKeeper;
  }
}
