package dev.gyre.cli.server;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;

/**
 * The data directory of {@code gyre dev}.
 *
 * <pre>
 * zookeeper/    whose lock keeps a second cluster out of the whole directory
 * broker-1/ ... one for each broker
 * set-up        empty; made once the cluster has its first settings
 * </pre>
 */
record DevDirectory(Path root) {
  Path zookeeper() {
    return root.resolve("zookeeper");
  }

  Path broker(int id) {
    return root.resolve("broker-" + id);
  }

  /** The highest id among the brokers that have run here, or 0. */
  int brokers() {
    int highest = DevCommand.MAX_BROKERS;
    while (highest > 0 && !Files.isDirectory(broker(highest))) {
      highest--;
    }
    return highest;
  }

  boolean isSetUp() {
    return Files.exists(root.resolve("set-up"));
  }

  void markSetUp() throws IOException {
    Files.write(root.resolve("set-up"), new byte[0]);
  }
}
