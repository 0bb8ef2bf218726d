package dev.gyre.system.clients;

import static dev.gyre.system.clients.ScriptedCluster.TOPIC;
import static dev.gyre.system.clients.ScriptedCluster.failure;
import static dev.gyre.system.clients.ScriptedCluster.led;
import static dev.gyre.system.clients.ScriptedCluster.offline;
import static org.assertj.core.api.Assertions.assertThat;

import dev.gyre.client.Admin;
import dev.gyre.client.Credentials;
import dev.gyre.client.GroupDescription;
import dev.gyre.client.GroupDescription.Stage;
import dev.gyre.client.Serdes;
import dev.gyre.client.TopicPartition;
import dev.gyre.consumer.Consumer;
import dev.gyre.consumer.Cut;
import dev.gyre.consumer.Position;
import dev.gyre.protocol.ErrorCode;
import dev.gyre.protocol.message.StreamEnded;
import dev.gyre.protocol.message.Subscribe;
import dev.gyre.ring.KeyRange;
import dev.gyre.ring.Lineage;
import dev.gyre.ring.Reshape;
import dev.gyre.system.clients.ScriptedBroker.Received;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** Clients of a split topic whose brokers lag behind, or whose sealed partition is offline. */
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

  @Test
  void aCutWaitsForABrokerThatKnowsTheChildrenInWhichTheGroupHasOffsets() {
    cluster.giveOffsets(1, 5);
    cluster.giveOffsets(2, 7);
    cluster.tell(List.of(2, 3), split(Map.of(0, 5L)), led(0, 1, 1), led(1, 2, 1), led(2, 2, 1));
    var place = new GroupDescription.Partition(TOPIC, 2, 7, 0, 7, 0, 0, Stage.READABLE, null, null);

    assertThat(
            Cut.find(
                cluster.seed(),
                Credentials.none(),
                TOPIC,
                List.of(),
                Position.earliest(),
                List.of(place)))
        .isEqualTo(offsets(0, 0, 0));
  }

  @Test
  void theEndsAreFoundWhileASealedPartitionIsOffline() {
    cluster.giveOffsets(2, 7);
    cluster.tellAll(split(Map.of(0, 5L)), offline(0, 2), led(1, 2, 1), led(2, 2, 1));
    Map<TopicPartition, Long> ends = offsets(5, 7, 7);

    assertThat(
            Cut.find(
                cluster.seed(), Credentials.none(), TOPIC, List.of(), Position.latest(), List.of()))
        .isEqualTo(ends);
    try (Admin admin = Admin.connect(cluster.seed());
        var consumer =
            Consumer.builder(cluster.seed(), Serdes.string(), Serdes.string())
                .topics(TOPIC)
                .from(Position.latest())
                .connect()) {
      assertThat(admin.endOffsets(TOPIC, List.of())).isEqualTo(ends);
      admin.checkOffsets(ends);
      assertThat(consumer.endOffsets()).isEqualTo(ends);
      Polls.until(() -> cluster.broker(2).count(Subscribe.class) == 2, List.of(consumer));
    }
  }

  private static Map<TopicPartition, Long> offsets(long... byPartition) {
    return IntStream.range(0, byPartition.length)
        .boxed()
        .collect(Collectors.toMap(id -> new TopicPartition(TOPIC, id), id -> byPartition[id]));
  }

  private static Lineage split(Map<Integer, Long> ends) {
    return Lineage.of(1, List.of(Reshape.split(0, KeyRange.whole(0).middle())), ends);
  }

  private static void seal(Received subscription) {
    long stream = ((Subscribe) subscription.message()).stream();
    subscription.reply(new StreamEnded(stream, failure(ErrorCode.SEALED)));
  }

  private void showSplit(Map<Integer, Long> ends) {
    cluster.tellAll(split(ends), led(0, 1, 1), led(1, 2, 1), led(2, 2, 1));
  }
}
