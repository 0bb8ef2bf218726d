package dev.gyre.system.clients;

import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static org.assertj.core.api.Assertions.assertThat;

import dev.gyre.broker.disk.LocalDisk;
import dev.gyre.client.Admin;
import dev.gyre.client.Serdes;
import dev.gyre.consumer.Consumer;
import dev.gyre.producer.Producer;
import java.nio.file.Path;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import org.assertj.core.api.ThrowingConsumer;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/**
 * A client begins at a broker that has not heard of a change yet, and must not be refused for that.
 */
@Tag("long")
class LaggingBrokerTest {
  @TempDir Path root;
  private LocalCluster cluster;
  private Proxy toZooKeeper;
  private String lagging;
  private String topic;

  @BeforeEach
  void start() throws Exception {
    cluster = new LocalCluster(root, Map.of("session-timeout", "60s"));
    cluster.start(1);
    topic = cluster.newTopic(1);
    toZooKeeper = new Proxy();
    toZooKeeper.forwardTo(cluster.zookeeperPort());
    lagging =
        cluster
            .start(2, new LocalDisk(), Map.of("zookeeper", toZooKeeper.address()))
            .address()
            .toString();
    toZooKeeper.freeze();
  }

  @AfterEach
  void stop() throws Exception {
    try (Proxy closed = toZooKeeper) {
      toZooKeeper.thaw();
      cluster.close();
    }
  }

  @Test
  void aProducerSendsWhatTheTopicHasJustBeenAllowed() {
    change(admin -> admin.alterTopic(topic, Map.of("max-record-size", "3MB")));
    try (var producer = Producer.builder(lagging, Serdes.string(), Serdes.string()).connect()) {
      assertThat(producer.send(topic, "k", "x".repeat(2_000_000)).join().offset()).isZero();
    }
  }

  @Test
  void aConsumerTakesAPartitionThatHasJustBeenAdded() {
    change(admin -> admin.addPartitions(topic, 2));
    try (var consumer =
        Consumer.builder(lagging, Serdes.string(), Serdes.string())
            .partitions(topic, 1)
            .connect()) {
      assertThat(consumer.assignment()).hasSize(1);
    }
  }

  private void change(ThrowingConsumer<Admin> order) {
    try (Admin admin = Admin.connect(cluster.broker(1).address().toString())) {
      order.accept(admin);
    }
    CompletableFuture.delayedExecutor(1500, MILLISECONDS).execute(toZooKeeper::thaw);
  }
}
