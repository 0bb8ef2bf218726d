package dev.gyre.system.clients;

import static dev.gyre.system.clients.ScriptedCluster.TOPIC;
import static dev.gyre.system.clients.ScriptedCluster.failure;
import static dev.gyre.system.clients.ScriptedCluster.led;
import static org.assertj.core.api.Assertions.assertThat;

import dev.gyre.client.Serdes;
import dev.gyre.consumer.Consumer;
import dev.gyre.protocol.ErrorCode;
import dev.gyre.protocol.message.StreamEnded;
import dev.gyre.protocol.message.Subscribe;
import dev.gyre.ring.KeyRange;
import dev.gyre.ring.Lineage;
import dev.gyre.ring.Reshape;
import dev.gyre.system.clients.ScriptedBroker.Received;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** A leader that tells of a seal before any broker's metadata does. */
class SealRoutingTest {
  @RegisterExtension final ScriptedCluster cluster = new ScriptedCluster();

  @Test
  void theChildrenAreReadOnceTheMetadataShowsTheSeal() {
    cluster.giveOffsets(1, 0);
    try (var consumer =
        Consumer.builder(cluster.seed(), Serdes.string(), Serdes.string())
            .topics(TOPIC)
            .connect()) {
      seal(cluster.broker(1).take(Subscribe.class));
      Received again = cluster.broker(1).take(Subscribe.class);

      showSplit(Map.of());
      seal(again);
      again = cluster.broker(1).take(Subscribe.class);
      Polls.untilItOwns(3, consumer);
      assertThat(cluster.broker(2).count(Subscribe.class)).isZero();

      showSplit(Map.of(0, 0L));
      seal(again);
      Polls.until(() -> cluster.broker(2).count(Subscribe.class) == 2, List.of(consumer));
      assertThat(cluster.broker(1).count(Subscribe.class)).isEqualTo(3);
    }
  }

  private static void seal(Received subscription) {
    long stream = ((Subscribe) subscription.message()).stream();
    subscription.reply(new StreamEnded(stream, failure(ErrorCode.SEALED)));
  }

  private void showSplit(Map<Integer, Long> ends) {
    cluster.tellAll(
        Lineage.of(1, List.of(Reshape.split(0, KeyRange.whole(0).middle())), ends),
        led(0, 1, 1),
        led(1, 2, 1),
        led(2, 2, 1));
  }
}
