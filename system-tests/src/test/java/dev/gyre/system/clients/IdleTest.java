package dev.gyre.system.clients;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatCode;
import static org.awaitility.Awaitility.await;

import dev.gyre.broker.Broker;
import dev.gyre.protocol.message.Credit;
import dev.gyre.protocol.message.Delivery;
import dev.gyre.protocol.message.Done;
import dev.gyre.protocol.message.PartitionRef;
import dev.gyre.protocol.message.Ping;
import dev.gyre.protocol.message.Subscribe;
import dev.gyre.protocol.wire.Frame;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

@Tag("long")
class IdleTest {
  @TempDir Path root;

  @Test
  void onlyAConnectionThatCarriesNothingAndWaitsForNothingIsClosed() throws Exception {
    try (var cluster = new LocalCluster(root, Map.of("idle-timeout", "10s"))) {
      Broker broker = cluster.start(1);
      String topic = cluster.newTopic(1);
      var partition = new PartitionRef(cluster.admin().describeTopic(topic).id(), 0);
      try (var listening = new RawClient(broker).greet();
          var producer = cluster.producer().connect()) {
        listening.send(Frame.ONE_WAY, new Subscribe(1, partition, 0));
        listening.send(Frame.ONE_WAY, new Credit(1 << 20));
        try (var idle = new RawClient(broker).greet()) {
          var closed =
              CompletableFuture.runAsync(
                  () -> assertThatCode(idle::drain).doesNotThrowAnyException(),
                  task -> new Thread(task).start());
          await()
              .atMost(Duration.ofSeconds(90))
              .pollInterval(Duration.ofMillis(500))
              .until(
                  () -> {
                    producer.send(topic, "key", "value").join();
                    assertThat(listening.receive()).isInstanceOf(Delivery.class);
                    return closed.isDone();
                  });
          closed.join();
        }
        listening.send(1, new Ping());
        assertThat(listening.receive()).isInstanceOf(Done.class);
      }
    }
  }
}
