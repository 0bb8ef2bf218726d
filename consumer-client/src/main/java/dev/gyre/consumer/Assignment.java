package dev.gyre.consumer;

import dev.gyre.client.TopicPartition;
import dev.gyre.client.net.ClusterLink;
import dev.gyre.client.net.Deadline;
import dev.gyre.client.net.OffsetLookup;
import dev.gyre.client.net.OffsetLookup.Query;
import dev.gyre.client.net.RouteKeeper;
import dev.gyre.protocol.ErrorCode;
import dev.gyre.protocol.GyreException;
import dev.gyre.protocol.message.ListOffsets;
import dev.gyre.protocol.message.ListOffsets.Offsets;
import java.time.Duration;
import java.time.Instant;
import java.util.Collection;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * The partitions that a consumer reads, and how far it has read each. Owned by the polling thread.
 */
final class Assignment {
  private final ClusterLink link;
  private final Fetcher fetcher;
  private final Duration timeout;
  private final Map<String, RouteKeeper> routes = new HashMap<>();
  private final Map<TopicPartition, Place> places = new HashMap<>();

  Assignment(ClusterLink link, Fetcher fetcher, Duration timeout) {
    this.link = link;
    this.fetcher = fetcher;
    this.timeout = timeout;
  }

  private static final class Place {
    long position;
    boolean paused;

    /** Delivers from the position on. There is none while the partition is paused. */
    @Nullable Feed feed;
  }

  void start(Set<String> topics, Set<TopicPartition> partitions, Position from) {
    for (String topic : topics) {
      keeper(topic)
          .route()
          .partitionIds()
          .forEach(id -> places.put(new TopicPartition(topic, id), new Place()));
    }
    for (TopicPartition partition : partitions) {
      keeper(partition.topic()).route().checkPartition(partition.partition());
      places.put(partition, new Place());
    }
    seek(partitions(), from);
  }

  List<TopicPartition> partitions() {
    return places.keySet().stream().sorted().toList();
  }

  long position(TopicPartition partition) {
    return place(partition).position;
  }

  void advance(TopicPartition partition, long position) {
    place(partition).position = position;
  }

  void seek(Collection<TopicPartition> partitions, Position position) {
    partitions.forEach(this::place);
    resolve(partitions, position)
        .forEach(
            (partition, offset) -> {
              advance(partition, offset);
              refetch(partition);
            });
  }

  void setPaused(Collection<TopicPartition> partitions, boolean paused) {
    partitions.forEach(this::place);
    for (TopicPartition partition : partitions) {
      if (place(partition).paused != paused) {
        place(partition).paused = paused;
        refetch(partition);
      }
    }
  }

  /** Drops what was pushed ahead, and asks for it again from the position unless it is paused. */
  void refetch(TopicPartition partition) {
    Place place = place(partition);
    if (place.feed != null) {
      fetcher.cancel(place.feed);
    }
    place.feed =
        place.paused ? null : fetcher.open(keeper(partition.topic()), partition, place.position);
  }

  /** Asks the owners which offset the position is in each partition. */
  Map<TopicPartition, Long> resolve(Collection<TopicPartition> partitions, Position position) {
    Deadline deadline = Deadline.after(timeout);
    Query query = queryFor(position);
    var resolved = new TreeMap<TopicPartition, Long>();
    partitions.stream()
        .collect(
            Collectors.groupingBy(
                TopicPartition::topic,
                Collectors.mapping(TopicPartition::partition, Collectors.toSet())))
        .forEach(
            (topic, ids) ->
                new OffsetLookup(link)
                    .require(keeper(topic), ids, query, deadline)
                    .forEach(
                        (id, offsets) -> {
                          var partition = new TopicPartition(topic, id);
                          resolved.put(partition, pick(partition, position, offsets));
                        }));
    return Collections.unmodifiableMap(resolved);
  }

  /** Only a true end needs the in-sync set, so what is known to be committed stays readable. */
  private static Query queryFor(Position position) {
    if (position instanceof Position.Earliest) {
      return new Query(ListOffsets.NO_TIME, 0);
    }
    if (position instanceof Position.Offset exact) {
      return new Query(ListOffsets.NO_TIME, exact.offset());
    }
    return position instanceof Position.Time at
        ? new Query(millisAtOrAfter(at.time()), ListOffsets.TRUE_END)
        : Query.TRUE_END;
  }

  private static long millisAtOrAfter(Instant time) {
    if (time.isAfter(Instant.ofEpochMilli(Long.MAX_VALUE - 1))) {
      return ListOffsets.NO_TIME;
    }
    return time.isBefore(Instant.EPOCH) ? Long.MIN_VALUE : time.plusNanos(999_999).toEpochMilli();
  }

  private static long pick(TopicPartition partition, Position position, Offsets offsets) {
    if (position instanceof Position.Offset exact) {
      if (exact.offset() < offsets.start() || exact.offset() > offsets.end()) {
        throw new GyreException(
            ErrorCode.OFFSET_OUT_OF_RANGE,
            "%s has no offset %d. It starts at %d and ends at %d."
                .formatted(partition, exact.offset(), offsets.start(), offsets.end()));
      }
      return exact.offset();
    }
    // Asked for no time, the owner gives the end as atTime.
    return position instanceof Position.Earliest ? offsets.start() : offsets.atTime();
  }

  private RouteKeeper keeper(String topic) {
    return routes.computeIfAbsent(
        topic,
        name ->
            new RouteKeeper(
                link, link.retry(Deadline.after(timeout), () -> link.lookUp(name, false))));
  }

  private Place place(TopicPartition partition) {
    Place place = places.get(partition);
    if (place == null) {
      throw new IllegalArgumentException(partition + " is not assigned to this consumer.");
    }
    return place;
  }
}
