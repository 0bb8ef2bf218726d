package dev.gyre.broker.contract;

import dev.gyre.zookeeper.EmbeddedZooKeeper;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.UUID;
import org.junit.jupiter.api.extension.AfterAllCallback;
import org.junit.jupiter.api.extension.BeforeAllCallback;
import org.junit.jupiter.api.extension.ExtensionContext;

/** One real server for all the tests of a class. */
final class SharedZooKeeper implements BeforeAllCallback, AfterAllCallback {
  static final Duration SESSION = Duration.ofSeconds(60);

  private Path data;
  private EmbeddedZooKeeper server;

  @Override
  public void beforeAll(ExtensionContext context) throws IOException {
    data = Files.createTempDirectory("gyre-contract");
    server = EmbeddedZooKeeper.start(data.resolve("zookeeper"), "127.0.0.1", 0);
  }

  /** The address of a cluster that nobody has founded yet. */
  String freshAddress() {
    return server.connectString() + "/" + UUID.randomUUID();
  }

  @Override
  public void afterAll(ExtensionContext context) {
    server.close();
    org.assertj.core.util.Files.delete(data.toFile());
  }
}
