package dev.gyre.client.net;

import dev.gyre.protocol.Address;
import dev.gyre.protocol.ErrorCode;
import dev.gyre.protocol.GyreException;
import dev.gyre.protocol.message.BrokerInfo;
import dev.gyre.protocol.message.Metadata;
import dev.gyre.protocol.message.PartitionRef;
import dev.gyre.protocol.message.TopicInfo;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** A topic's partitions and where their owners listen, as one broker told it. */
public record Route(TopicInfo topic, Map<Integer, Address> brokers) {
  /** The routes of all the topics in the metadata. */
  public static List<Route> allOf(Metadata metadata) {
    Map<Integer, Address> brokers = addressesOf(metadata);
    return metadata.topics().stream().map(topic -> new Route(topic, brokers)).toList();
  }

  static Map<Integer, Address> addressesOf(Metadata metadata) {
    return metadata.brokers().stream()
        .collect(
            Collectors.toUnmodifiableMap(
                BrokerInfo::id, broker -> new Address(broker.host(), broker.port())));
  }

  public int partitionCount() {
    return topic.partitions().size();
  }

  public List<Integer> partitionIds() {
    return IntStream.range(0, partitionCount()).boxed().toList();
  }

  public PartitionRef ref(int partition) {
    return new PartitionRef(topic.id(), partition);
  }

  /** Null while the partition is offline. */
  public @Nullable Address owner(int partition) {
    return brokers.get(topic.partitions().get(partition).leader());
  }

  /** Says why the partition has no {@link #owner}. */
  public GyreException offline(int partition) {
    return new GyreException(ErrorCode.UNAVAILABLE, topic.partitions().get(partition).offline());
  }

  /** Throws {@link GyreException} unless the topic has this partition. */
  public void checkPartition(int partition) {
    if (partition < 0 || partition >= partitionCount()) {
      throw new GyreException(
          ErrorCode.UNKNOWN_PARTITION,
          "Topic %s has no partition %d. Its partitions are 0 to %d."
              .formatted(topic.name(), partition, partitionCount() - 1));
    }
  }
}
