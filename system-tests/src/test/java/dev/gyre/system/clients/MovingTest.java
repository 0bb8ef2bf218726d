package dev.gyre.system.clients;

import dev.gyre.client.Admin;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.io.TempDir;

/** Gives each test a cluster of its own, in which one topic moves. */
abstract class MovingTest {
  static final int RECORD_BYTES = 1_000;

  LocalCluster cluster;
  Admin admin;
  MoveWatch watch;
  String topic;
  private int records;

  @BeforeEach
  void startZooKeeper(@TempDir Path root) throws Exception {
    cluster = new LocalCluster(root, Map.of());
  }

  @AfterEach
  void stop() throws Exception {
    cluster.close();
  }

  /** Starts those of the brokers that have not been started, and lets joins count at once. */
  void start(int brokers) {
    for (int id = 1; id <= brokers; id++) {
      if (cluster.broker(id) == null) {
        cluster.start(id);
      }
    }
    admin = cluster.admin();
    watch = new MoveWatch(admin, cluster::data);
    admin.alterSettings(Map.of("settle-time", "0s"));
  }

  /** Makes the topic, and returns its replicas. */
  Map<Integer, List<Integer>> fill(int partitions, int replicas, int count) {
    topic = cluster.newTopic(partitions, replicas, Map.of());
    send(count);
    return watch.replicas(topic);
  }

  /** In small batches, since a throttle never splits one. */
  void send(int count) {
    try (var producer = cluster.producer().connect()) {
      for (int end = records + count; records < end; records++) {
        producer.send(topic, "key-" + records % 997, records + " ".repeat(RECORD_BYTES));
        if (records % 20 == 0) {
          producer.flush();
        }
      }
    }
  }

  /** Expects every record once and in order, and no copy left over on these brokers. */
  void assertIntact(Integer... brokers) throws IOException {
    LocalCluster.assertOnceAndInOrder(cluster.readAll(topic), records);
    watch.assertFilesOnlyWhereHeld(topic, List.of(brokers));
  }
}
