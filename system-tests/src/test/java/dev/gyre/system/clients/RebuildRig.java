package dev.gyre.system.clients;

import static org.awaitility.Awaitility.await;

import java.nio.file.Path;
import java.time.Duration;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.awaitility.core.ConditionFactory;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

/** Three real brokers and their ZooKeeper, for each test of {@code gyre recover --zookeeper}. */
@Timeout(600)
abstract class RebuildRig {
  @TempDir Path root;
  LocalCluster cluster;

  @BeforeEach
  void start() throws Exception {
    cluster = new LocalCluster(root, Map.of("lag-timeout", "2s", "session-timeout", "3s"));
    startBrokers(1, 2, 3);
  }

  @AfterEach
  void stop() throws Exception {
    cluster.close();
  }

  void startBrokers(int... ids) {
    IntStream.of(ids).forEach(cluster::start);
  }

  Ran recover(Object... args) {
    return Ran.gyre(with("recover", with("--zookeeper=" + cluster.zooKeeperAddress(), args)));
  }

  static Object[] with(Object first, Object... rest) {
    return Stream.concat(Stream.of(first), Stream.of(rest)).toArray();
  }

  static ConditionFactory eventually() {
    return await().atMost(Duration.ofMinutes(2));
  }
}
