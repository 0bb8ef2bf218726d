package dev.gyre.client.net;

import dev.gyre.protocol.Address;
import dev.gyre.protocol.ErrorCode;
import dev.gyre.protocol.GyreException;
import dev.gyre.protocol.message.BrokerInfo;
import dev.gyre.protocol.message.Metadata;
import dev.gyre.protocol.message.PartitionInfo;
import dev.gyre.protocol.message.PartitionRef;
import dev.gyre.protocol.message.TopicInfo;
import dev.gyre.ring.Lineage;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * A topic's partitions and where their owners listen.
 *
 * @param owners by partition. An address belongs to a leader's epoch, since a broker that returns
 *     elsewhere leads in a new one.
 * @param brokers by id: those that were alive at the last lookup
 */
public record Route(TopicInfo topic, Map<Integer, Address> owners, Map<Integer, Address> brokers) {
  /** The routes of all the topics in the metadata. */
  public static List<Route> allOf(Metadata metadata) {
    Map<Integer, Address> brokers = addressesOf(metadata);
    return metadata.topics().stream().map(topic -> of(topic, brokers)).toList();
  }

  private static Route of(TopicInfo topic, Map<Integer, Address> brokers) {
    var owners = new HashMap<Integer, Address>();
    for (PartitionInfo partition : topic.partitions()) {
      owners.compute(partition.id(), (id, none) -> brokers.get(partition.leader()));
    }
    return new Route(topic, Map.copyOf(owners), brokers);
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

  public Lineage lineage() {
    return topic.lineage();
  }

  public List<Integer> partitionIds() {
    return IntStream.range(0, partitionCount()).boxed().toList();
  }

  public PartitionRef ref(int partition) {
    return new PartitionRef(topic.id(), partition);
  }

  /** Null while no leader is known. */
  public @Nullable Address owner(int partition) {
    return owners.get(partition);
  }

  /** Whether the last word on the partition was that it has a leader. */
  public boolean isOnline(int partition) {
    return owner(partition) != null && partition(partition).problem().isEmpty();
  }

  /** Whether another broker owns it now. Having no owner does not count: the old one may serve. */
  public boolean hasLeft(int partition, Address broker) {
    Address owner = owner(partition);
    return owner != null && !owner.equals(broker);
  }

  /** Says why the partition has no {@link #owner}. */
  public GyreException offline(int partition) {
    return new GyreException(ErrorCode.UNAVAILABLE, partition(partition).problem());
  }

  /** Adds to a problem with the partition why it is offline, if it is. */
  public String explain(int partition, String problem) {
    String offline = partition(partition).problem();
    return problem.contains(offline) ? problem : problem + " " + offline;
  }

  PartitionInfo partition(int partition) {
    return topic.partitions().get(partition);
  }

  long epochSum() {
    return topic.partitions().stream().mapToLong(PartitionInfo::leaderEpoch).sum()
        + partitionCount()
        + lineage().ends().size();
  }

  /**
   * Takes in what a broker has just said of the topic. Its view may lag, so no partition goes back
   * to an older epoch. Nor is an epoch's leader forgotten: one that has lost only its session goes
   * on serving. Nor are partitions that were added, or sealed.
   */
  Route merge(Route fresh) {
    var partitions = new ArrayList<PartitionInfo>();
    var merged = new HashMap<>(fresh.owners);
    for (PartitionInfo told : fresh.topic.partitions()) {
      PartitionInfo known = told.id() < partitionCount() ? partition(told.id()) : told;
      boolean sameEpoch = told.leaderEpoch() == known.leaderEpoch();
      if (told.leaderEpoch() < known.leaderEpoch()
          || (sameEpoch && fresh.owner(told.id()) == null)) {
        partitions.add(sameEpoch ? withOffline(known, told.problem()) : known);
        merged.compute(told.id(), (id, ignored) -> owner(id));
      } else {
        partitions.add(told);
      }
    }
    for (int id = fresh.partitionCount(); id < partitionCount(); id++) {
      partitions.add(partition(id));
      merged.compute(id, (partition, ignored) -> owner(partition));
    }
    TopicInfo latest = fresh.topic;
    return new Route(
        new TopicInfo(
            latest.name(),
            latest.id(),
            latest.maxRecordBytes(),
            latest.settings(),
            List.copyOf(partitions),
            lineage().merge(fresh.lineage())),
        Map.copyOf(merged),
        fresh.brokers);
  }

  private static PartitionInfo withOffline(PartitionInfo info, String offline) {
    return new PartitionInfo(
        info.id(), info.leader(), info.leaderEpoch(), info.replicas(), info.inSync(), offline);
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
