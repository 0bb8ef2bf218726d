package dev.gyre.kafka.wire;

import dev.gyre.broker.cluster.Cluster;
import dev.gyre.broker.cluster.ClusterAdmin;
import dev.gyre.broker.cluster.Topic;
import dev.gyre.broker.replica.Bounds;
import dev.gyre.broker.settings.Text;
import dev.gyre.protocol.ErrorCode;
import dev.gyre.protocol.GyreException;
import dev.gyre.protocol.message.PartitionRef;
import java.util.List;
import java.util.Optional;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import org.apache.kafka.common.Uuid;
import org.apache.kafka.common.protocol.Errors;

/** Kafka's names for topics and partitions, and Gyre's. */
public record Topics(Cluster cluster) {
  /** As this broker last saw it. */
  public Optional<PartitionRef> lookUp(String topic, int index) {
    return cluster
        .view()
        .topic(topic)
        .filter(known -> index >= 0 && index < known.partitions())
        .map(known -> new PartitionRef(known.id(), index));
  }

  /** The same, but it throws {@link GyreException} if there is no such partition. */
  public PartitionRef find(String topic, int index) {
    return lookUp(topic, index)
        .orElseThrow(
            () ->
                new GyreException(
                    ErrorCode.UNKNOWN_PARTITION,
                    "There is no partition %d of %s.".formatted(index, Text.quote(topic))));
  }

  /**
   * Completes once this broker knows all of the topics that exist. Before that, their absence means
   * nothing.
   */
  public CompletableFuture<?> catchUp(List<String> names) {
    List<String> missing =
        names.stream()
            .filter(name -> cluster.view().topic(name).isEmpty() && ClusterAdmin.isTopicName(name))
            .toList();
    return missing.isEmpty()
        ? CompletableFuture.completedFuture(null)
        : cluster.admin().metadata(missing, false);
  }

  public Optional<String> nameOf(PartitionRef partition) {
    return cluster.view().topic(partition.topicId()).map(Topic::name);
  }

  /** What is wrong with the leader epoch that a client believes in. It may name none. */
  public static Errors checkEpoch(int believed, Bounds bounds) {
    if (believed < 0 || believed == bounds.leaderEpoch()) {
      return Errors.NONE;
    }
    return believed < bounds.leaderEpoch()
        ? Errors.FENCED_LEADER_EPOCH
        : Errors.UNKNOWN_LEADER_EPOCH;
  }

  public static Uuid idOf(UUID id) {
    return new Uuid(id.getMostSignificantBits(), id.getLeastSignificantBits());
  }

  public static UUID idOf(Uuid id) {
    return new UUID(id.getMostSignificantBits(), id.getLeastSignificantBits());
  }
}
