package dev.gyre.consumer;

import dev.gyre.client.TopicPartition;
import dev.gyre.client.net.Backoff;
import dev.gyre.client.net.ClusterLink;
import dev.gyre.client.net.Deadline;
import dev.gyre.client.net.EndLookup;
import dev.gyre.client.net.OffsetLookup;
import dev.gyre.client.net.OffsetLookup.Query;
import dev.gyre.client.net.Queries;
import dev.gyre.client.net.RouteKeeper;
import dev.gyre.protocol.ErrorCode;
import dev.gyre.protocol.GyreException;
import dev.gyre.protocol.message.ListOffsets;
import dev.gyre.protocol.message.ListOffsets.Offsets;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Predicate;

/** Finds topics, and the offsets that positions stand for. It blocks, for the timeout at most. */
record Locator(ClusterLink link, Duration timeout) {
  RouteKeeper find(String topic) {
    return new RouteKeeper(
        link, link.retry(Deadline.after(timeout), () -> link.lookUp(topic, false)));
  }

  /** Throws unless the topic has the partition, which may have been added a moment ago. */
  void checkPartition(RouteKeeper keeper, int id) {
    if (id >= keeper.route().partitionCount()) {
      link.retry(Deadline.after(timeout), keeper::confirm);
    }
    keeper.route().checkPartition(id);
  }

  /** Looks the topic up until it shows a partition that is known to exist. */
  void awaitPartition(RouteKeeper keeper, int id) {
    Deadline deadline = Deadline.after(timeout);
    var backoff = new Backoff();
    while (id >= keeper.route().partitionCount()) {
      if (!backoff.pause(deadline)) {
        throw new GyreException(
            ErrorCode.TIMED_OUT,
            "%s exists, but no broker that answered within %s has heard of it. `gyre health` shows the state of the brokers."
                .formatted(partition(keeper, id), Deadline.format(timeout)));
      }
      link.retry(deadline, keeper::lookUp);
    }
  }

  /** Where to start, in the partitions and those of their descendants that are read. */
  Map<TopicPartition, Long> cut(
      Map<RouteKeeper, Set<Integer>> partitions,
      Predicate<TopicPartition> isRead,
      Position position) {
    Deadline deadline = Deadline.after(timeout);
    var cut = new TreeMap<TopicPartition, Long>();
    partitions.forEach(
        (keeper, named) ->
            cut.putAll(
                Cut.across(
                    keeper.route().lineage(),
                    named,
                    id -> isRead.test(partition(keeper, id)),
                    position,
                    (ids, place) -> locate(keeper, ids, place, deadline))));
    return cut;
  }

  Map<TopicPartition, Long> ends(Map<RouteKeeper, Set<Integer>> partitions) {
    Deadline deadline = Deadline.after(timeout);
    var ends = new TreeMap<TopicPartition, Long>();
    partitions.forEach(
        (keeper, ids) ->
            EndLookup.require(link, keeper, ids, deadline)
                .forEach((id, end) -> ends.put(partition(keeper, id), end)));
    return Collections.unmodifiableMap(ends);
  }

  private Map<TopicPartition, Long> locate(
      RouteKeeper keeper, List<Integer> ids, Position position, Deadline deadline) {
    var found = new TreeMap<TopicPartition, Long>();
    if (position instanceof Position.Latest) {
      EndLookup.each(link, keeper, ids, deadline)
          .forEach((id, end) -> found.put(partition(keeper, id), end));
      return found;
    }
    new OffsetLookup(link)
        .require(keeper, ids, queryFor(position), deadline)
        .forEach(
            (id, offsets) -> {
              TopicPartition partition = partition(keeper, id);
              found.put(partition, pick(partition, position, offsets));
            });
    return found;
  }

  private static TopicPartition partition(RouteKeeper keeper, int id) {
    return new TopicPartition(keeper.route().topic().name(), id);
  }

  /** Only a true end needs the in-sync set, so what is known to be committed stays readable. */
  private static Query queryFor(Position position) {
    if (position instanceof Position.Earliest) {
      return Queries.START;
    }
    if (position instanceof Position.Offset exact) {
      return new Query(ListOffsets.NO_TIME, exact.offset());
    }
    return Queries.at(((Position.Time) position).time());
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
    return position instanceof Position.Earliest ? offsets.start() : offsets.atTime();
  }
}
