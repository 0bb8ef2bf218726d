package dev.gyre.system.clients;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import dev.gyre.client.Admin;
import dev.gyre.client.TopicPartition;
import dev.gyre.protocol.Groups;
import dev.gyre.protocol.message.RingChange;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The topic that holds the groups. */
@Tag("long")
class GroupTopicTest {
  @TempDir Path root;

  @Test
  void itGrowsWithTheRingShrinksWithADrainAndKeepsItsOffsets() throws Exception {
    try (var cluster = LocalCluster.of(root, 1)) {
      Admin admin = cluster.admin();
      admin.alterSettings(Map.of("settle-time", "0s"));
      String topic = cluster.newTopic(1);
      cluster.fill(topic, 10);
      admin.seekGroup("g", Map.of(new TopicPartition(topic, 0), 7L));

      IntStream.rangeClosed(2, 4).forEach(cluster::start);
      awaitReplicas(admin, 3);
      admin.rebalance(new RingChange(List.of(1, 2), List.of(), Map.of()));
      awaitReplicas(admin, 2);

      assertThat(admin.ring().drained()).containsExactly(1, 2);
      assertThat(admin.describeGroup("g").partitions().get(0).offset()).isEqualTo(7);
      assertThatThrownBy(() -> admin.deleteTopic(Groups.TOPIC))
          .hasMessageContaining("only Gyre changes it");
      var producer = cluster.producer().connect();
      assertThatThrownBy(
              () -> {
                try (producer) {
                  producer.send(Groups.TOPIC, "k", "v");
                }
              })
          .hasMessageContaining("only Gyre changes it");
    }
  }

  private static void awaitReplicas(Admin admin, int count) {
    await()
        .atMost(Duration.ofMinutes(2))
        .until(
            () ->
                admin.rebalanceStatus().isDone()
                    && admin.describeTopic(Groups.TOPIC).partitions().stream()
                        .allMatch(
                            partition ->
                                partition.inSync().size() == count
                                    && partition.replicas().size() == count));
  }
}
