package dev.gyre.client;

import dev.gyre.client.net.ClusterLink;
import dev.gyre.client.net.Deadline;
import dev.gyre.client.net.EndLookup;
import dev.gyre.client.net.OffsetLookup;
import dev.gyre.client.net.OffsetLookup.Query;
import dev.gyre.client.net.OwnerCalls;
import dev.gyre.client.net.RouteKeeper;
import dev.gyre.protocol.ErrorCode;
import dev.gyre.protocol.GyreException;
import dev.gyre.protocol.message.ListOffsets.Offsets;
import dev.gyre.protocol.message.PartitionOffset;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.ToLongFunction;

/** One call's finding, checking and deleting of offsets. Every partition asked has to answer. */
final class OffsetDesk {
  private final ClusterLink link;
  private final Deadline deadline;

  /** Kept, so that a topic that is re-created after a check is not taken for the one checked. */
  private final Map<String, RouteKeeper> keepers = new HashMap<>();

  OffsetDesk(ClusterLink link, Deadline deadline) {
    this.link = link;
    this.deadline = deadline;
  }

  /** No partitions stands for all. */
  Map<TopicPartition, Long> find(
      String topic, List<Integer> partitions, Query query, ToLongFunction<Offsets> pick) {
    var found = new TreeMap<TopicPartition, Long>();
    ask(topic, chosen(topic, partitions), query)
        .forEach(
            (id, offsets) -> found.put(new TopicPartition(topic, id), pick.applyAsLong(offsets)));
    return Collections.unmodifiableMap(found);
  }

  /** No partitions stands for all. */
  Map<TopicPartition, Long> ends(String topic, List<Integer> partitions) {
    var found = new TreeMap<TopicPartition, Long>();
    EndLookup.require(link, keeper(topic), chosen(topic, partitions), deadline)
        .forEach((id, end) -> found.put(new TopicPartition(topic, id), end));
    return Collections.unmodifiableMap(found);
  }

  /** The offsets in order, if each lies from its partition's start to its end. */
  List<PartitionOffset> checkInRange(Map<TopicPartition, Long> offsets) {
    return check(offsets, Offsets::start);
  }

  Map<TopicPartition, Long> deleteRecords(Map<TopicPartition, Long> before) {
    // What lies before a start has been deleted already.
    check(before, log -> 0);
    var starts = new TreeMap<TopicPartition, Long>();
    byTopic(before)
        .forEach(
            (topic, offsets) ->
                new OwnerCalls(link, keeper(topic).route(), deadline)
                    .deleteRecords(offsets)
                    .forEach((id, start) -> starts.put(new TopicPartition(topic, id), start)));
    return Collections.unmodifiableMap(starts);
  }

  private List<PartitionOffset> check(
      Map<TopicPartition, Long> wanted, ToLongFunction<Offsets> lowest) {
    var checked = new ArrayList<PartitionOffset>();
    byTopic(wanted)
        .forEach(
            (topic, offsets) -> {
              // A sealed partition's end is in range, whether or not its leader answers.
              Map<Integer, Long> sealed = keeper(topic).route().lineage().ends();
              var doubtful = new HashMap<>(offsets);
              doubtful.entrySet().removeAll(sealed.entrySet());
              Map<Integer, Offsets> logs =
                  ask(topic, existing(topic, doubtful.keySet()), Query.TRUE_END);
              offsets.forEach(
                  (id, offset) -> {
                    Offsets log = logs.get(id);
                    if (log != null && (offset < lowest.applyAsLong(log) || offset > log.end())) {
                      throw new GyreException(
                          ErrorCode.OFFSET_OUT_OF_RANGE,
                          "%s/%d has no offset %d. It starts at %d and ends at %d. Nothing was changed."
                              .formatted(topic, id, offset, log.start(), log.end()));
                    }
                    checked.add(new PartitionOffset(keeper(topic).route().ref(id), offset));
                  });
            });
    return checked;
  }

  private Map<Integer, Offsets> ask(String topic, Set<Integer> partitions, Query query) {
    return new OffsetLookup(link).require(keeper(topic), partitions, query, deadline);
  }

  private Set<Integer> chosen(String topic, List<Integer> partitions) {
    return existing(
        topic, partitions.isEmpty() ? keeper(topic).route().partitionIds() : partitions);
  }

  private Set<Integer> existing(String topic, Collection<Integer> partitions) {
    partitions.forEach(keeper(topic).route()::checkPartition);
    return Set.copyOf(partitions);
  }

  private RouteKeeper keeper(String topic) {
    return keepers.computeIfAbsent(
        topic, name -> new RouteKeeper(link, link.retry(deadline, () -> link.lookUp(name, false))));
  }

  private static Map<String, Map<Integer, Long>> byTopic(Map<TopicPartition, Long> offsets) {
    var topics = new TreeMap<String, Map<Integer, Long>>();
    offsets.forEach(
        (partition, offset) ->
            topics
                .computeIfAbsent(partition.topic(), topic -> new TreeMap<>())
                .put(partition.partition(), offset));
    return topics;
  }
}
