package dev.gyre.system.clients;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.gyre.broker.disk.LocalDisk;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class StrangerTest {
  @TempDir Path root;

  @Test
  void anotherClusterAtADeadBrokersAddressGetsNoRecords() throws Exception {
    try (var ours = LocalCluster.of(root.resolve("ours"), 1);
        var theirs = new LocalCluster(root.resolve("theirs"), Map.of())) {
      var producer = ours.producer().deliveryTimeout(Duration.ofSeconds(3)).connect();
      String topic = ours.newTopic(1);
      ours.broker(1).close();
      theirs.start(1, new LocalDisk(), Map.of("port", "" + ours.broker(1).address().port()));
      assertThat(theirs.newTopic(1)).isEqualTo(topic);

      producer.send(topic, "k", "v");

      assertThatThrownBy(producer::close).hasMessageContaining("belongs to another cluster");
      assertThat(theirs.readAll(topic)).isEmpty();
    }
  }
}
