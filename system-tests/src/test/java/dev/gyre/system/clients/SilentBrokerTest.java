package dev.gyre.system.clients;

import static dev.gyre.system.clients.ScriptedCluster.TOPIC;
import static dev.gyre.system.clients.ScriptedCluster.led;
import static org.assertj.core.api.Assertions.assertThat;

import dev.gyre.client.Admin;
import dev.gyre.client.Credentials;
import dev.gyre.client.Serdes;
import dev.gyre.client.TopicPartition;
import dev.gyre.client.net.ClusterLink;
import dev.gyre.client.net.Deadline;
import dev.gyre.client.net.RouteKeeper;
import dev.gyre.consumer.Consumer;
import dev.gyre.consumer.Position;
import dev.gyre.protocol.message.DeleteTopic;
import dev.gyre.protocol.message.Done;
import dev.gyre.protocol.message.FetchMetadata;
import dev.gyre.protocol.message.ListOffsets;
import dev.gyre.protocol.message.PartitionInfo;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.extension.RegisterExtension;

@Timeout(60)
class SilentBrokerTest {
  private static final TopicPartition FIRST = new TopicPartition(TOPIC, 0);

  @RegisterExtension final ScriptedCluster cluster = new ScriptedCluster();

  @Test
  void aLookupGoesOnToAnotherBroker() {
    try (var admin = Admin.connect(cluster.seed())) {
      cluster.broker(1).answersLookups = false;

      assertThat(admin.listTopics()).hasSize(1);
      assertThat(cluster.broker(1).take(FetchMetadata.class)).isNotNull();
    }
  }

  @Test
  void aChangeGoesToOneBrokerThatAnswers() {
    try (var admin = Admin.connect(cluster.seed())) {
      cluster.broker(1).answersLookups = false;
      cluster.broker(2).script = received -> received.reply(new Done());
      cluster.broker(3).script = cluster.broker(2).script;

      admin.deleteTopic(TOPIC);
      assertThat(cluster.count(DeleteTopic.class)).isEqualTo(1);
    }
  }

  @Test
  void aConnectionToAnOwnerThatNeverGreetsEndsAtTheNextOwner() {
    cluster.tellAll(led(0, 2, 1));
    cluster.broker(2).greets = false;
    Deadline deadline = Deadline.after(Duration.ofSeconds(30));
    try (var link =
        ClusterLink.connect(List.of(cluster.broker(1).address()), Credentials.none(), "test")) {
      var keeper = new RouteKeeper(link, link.once(deadline, () -> link.lookUp(TOPIC, false)));
      cluster.tellAll(led(0, 3, 2));

      assertThat(link.once(deadline, () -> keeper.connectToOwner(0, 0)).line().address())
          .isEqualTo(cluster.broker(3).address());
    }
  }

  @Test
  void offsetsComeFromTheSuccessorOfALeaderThatGivesNone() {
    cluster.giveOffsets(2, 42);
    var connecting =
        CompletableFuture.supplyAsync(
            () ->
                Consumer.builder(cluster.seed(), Serdes.string(), Serdes.string())
                    .topics(TOPIC)
                    .from(Position.latest())
                    .connect());
    cluster.broker(1).take(ListOffsets.class);
    cluster.tell(List.of(2, 3), led(0, 2, 2));

    try (var consumer = connecting.join()) {
      assertThat(consumer.position(FIRST)).isEqualTo(42);
    }
  }

  @Test
  void describeNamesAFrozenLeaderAndShowsTheOtherPartitions() {
    cluster.tellAll(led(0, 2, 1), led(1, 1, 1));
    cluster.giveOffsets(1, 42);
    cluster.broker(2).greets = false;
    try (var admin = Admin.connect(cluster.seed())) {
      var partitions = admin.describeTopic(TOPIC).partitions();

      assertThat(partitions.get(0).problem()).contains(silent(2));
      assertThat(partitions.get(1).endOffset()).isEqualTo(42);
    }
  }

  @Test
  void healthBlamesTheSilentFollowerAndNotTheLeaderThatWaitsForIt() {
    cluster.broker(3).answersPings = false;
    try (var admin = Admin.connect(cluster.seed())) {
      assertThat(admin.health().problems())
          .isEqualTo(Map.of(FIRST, "Its leader has not given its offsets. " + silent(3)));
    }
  }

  @Test
  void healthNamesTheBrokersThatAreNotInSync() {
    cluster.tellAll(new PartitionInfo(0, 1, 1, List.of(1, 2, 3), List.of(1), ""));
    cluster.giveOffsets(1, 0);
    try (var admin = Admin.connect(cluster.seed())) {
      assertThat(admin.health().problems())
          .isEqualTo(Map.of(FIRST, "Brokers 2, 3 are not in sync."));
    }
  }

  private String silent(int id) {
    return "Broker " + id + " at " + cluster.broker(id).address() + " is silent.";
  }
}
