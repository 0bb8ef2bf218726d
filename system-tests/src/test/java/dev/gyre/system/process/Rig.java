package dev.gyre.system.process;

import dev.gyre.client.Admin;
import java.nio.file.Path;

/** A ZooKeeper and some brokers as processes, which end with the test. */
final class Rig implements AutoCloseable {
  final Terminal terminal;
  final Cluster cluster;
  final Admin admin;

  Rig(Path directory, int brokers) {
    terminal = new Terminal(directory);
    // Many young JVMs share few cores.
    terminal.export("GYRE_JAVA_OPTS", "-XX:TieredStopAtLevel=1");
    int port = Ports.free();
    Cluster.startZooKeeper(terminal, port);
    cluster = new Cluster(terminal, Ports.address(port), brokers);
    admin = Admin.connect(cluster.servers());
  }

  @Override
  public void close() {
    try (terminal) {
      admin.close();
    }
  }
}
