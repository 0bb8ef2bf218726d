package dev.gyre.system.process;

import static java.util.stream.Collectors.joining;

import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/** Brokers, each a process, that keep their ports and directories across restarts. */
final class Cluster {
  private final Terminal terminal;
  private final String zooKeeper;
  private final Map<Integer, Integer> ports = new TreeMap<>();
  private final Map<Integer, Child> brokers = new TreeMap<>();

  /** Starts brokers 1 to {@code size}, and makes them the terminal's default servers. */
  Cluster(Terminal terminal, String zooKeeper, int size) {
    this.terminal = terminal;
    this.zooKeeper = zooKeeper;
    for (int id = 1; id <= size; id++) {
      ports.put(id, Ports.free());
      launch(id);
    }
    brokers.values().forEach(Child::awaitReady);
    terminal.export("GYRE_SERVER", servers());
  }

  /** Starts a ZooKeeper on its own, with its data in a directory that is named after its port. */
  static Child startZooKeeper(Terminal terminal, int port) {
    return terminal
        .start(
            Terminal.BIN.resolve("gyre-zookeeper"), "--data", "zookeeper " + port, "--port", port)
        .awaitReady();
  }

  static Child launchBroker(Terminal terminal, int id, String zooKeeper, Path data, int port) {
    Path script = Terminal.BIN.resolve("gyre-broker");
    return terminal.start(
        script, "--id", id, "--zookeeper", zooKeeper, "--data", data, "--port", port);
  }

  /** Starts a broker that is not running, without waiting for it. */
  Child launch(int id) {
    brokers.put(id, launchBroker(terminal, id, zooKeeper, data(id), port(id)));
    return broker(id);
  }

  Child broker(int id) {
    return brokers.get(id);
  }

  List<Integer> ids() {
    return List.copyOf(ports.keySet());
  }

  int port(int id) {
    return ports.get(id);
  }

  Path data(int id) {
    return terminal.directory().resolve("broker " + id);
  }

  String zooKeeper() {
    return zooKeeper;
  }

  String servers() {
    return ports.values().stream().map(Ports::address).collect(joining(","));
  }
}
