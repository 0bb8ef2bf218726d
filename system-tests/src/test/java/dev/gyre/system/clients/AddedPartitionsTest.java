package dev.gyre.system.clients;

import static dev.gyre.system.clients.LocalCluster.take;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.gyre.consumer.Message;
import dev.gyre.consumer.Position;
import dev.gyre.producer.Outgoing;
import dev.gyre.ring.KeyPartitioner;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Clients that are running when their topic grows from two partitions to five. */
class AddedPartitionsTest {
  @TempDir static Path root;
  static LocalCluster cluster;

  private final String topic = cluster.newTopic(2);

  @BeforeAll
  static void start() throws Exception {
    cluster = LocalCluster.of(root, 2);
  }

  @AfterAll
  static void stop() throws Exception {
    cluster.close();
  }

  @Test
  void aProducerAndAConsumerOfTheWholeTopicFindOutByThemselves() {
    String key =
        IntStream.range(0, 100)
            .mapToObj(Integer::toString)
            .filter(each -> KeyPartitioner.partition(each.getBytes(UTF_8), 5) == 4)
            .findFirst()
            .orElseThrow();
    try (var producer = cluster.producer().connect();
        var whole = cluster.consumer().topics(topic).from(Position.latest()).connect();
        var some = cluster.consumer().partitions(topic, 0, 1).connect()) {
      producer.send(topic, key, "before").join();
      take(whole, 1);

      cluster.admin().addPartitions(topic, 5);
      sendToEach(2, 3, 4);

      assertThat(take(whole, 3)).extracting(Message::partition).containsExactlyInAnyOrder(2, 3, 4);
      await()
          .atMost(Duration.ofMinutes(1))
          .until(() -> producer.send(topic, key, "after").join().partition() == 4);
      some.poll(Duration.ZERO);
      assertThat(some.assignment()).hasSize(2);
    }
  }

  @Test
  void aSendToANewPartitionNeedNotWaitForTheNews() {
    try (var producer = cluster.producer().connect()) {
      producer.send(topic, "k", "v").join();
      cluster.admin().addPartitions(topic, 5);

      assertThat(producer.send(to(4)).join().partition()).isEqualTo(4);
    }
  }

  @Test
  void membersShareTheNewPartitionsAndReadThemFromTheStart() {
    var member = cluster.consumer().group(topic).topics(topic).from(Position.latest());
    try (var one = member.connect();
        var other = member.connect()) {
      var both = List.of(one, other);
      Polls.until(() -> both.stream().allMatch(each -> each.assignment().size() == 1), both);

      cluster.admin().addPartitions(topic, 5);
      sendToEach(0, 1, 2, 3, 4);

      List<Message<String, String>> read =
          Polls.until(
              () ->
                  both.stream()
                          .flatMapToLong(
                              each -> each.assignment().stream().mapToLong(each::position))
                          .sum()
                      == 5,
              both);
      assertThat(read).extracting(Message::partition).containsExactlyInAnyOrder(0, 1, 2, 3, 4);
      assertThat(both).extracting(each -> each.assignment().size()).containsExactlyInAnyOrder(2, 3);
    }
  }

  private void sendToEach(int... partitions) {
    try (var producer = cluster.producer().connect()) {
      IntStream.of(partitions).forEach(partition -> producer.send(to(partition)));
    }
  }

  private Outgoing<String, String> to(int partition) {
    return Outgoing.of(topic, "k", "v").withPartition(partition);
  }
}
