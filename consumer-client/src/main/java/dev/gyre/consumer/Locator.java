package dev.gyre.consumer;

import dev.gyre.client.TopicPartition;
import dev.gyre.client.net.ClusterLink;
import dev.gyre.client.net.Deadline;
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
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;

/** Finds topics, and the offsets that positions stand for. It blocks, for the timeout at most. */
record Locator(ClusterLink link, Duration timeout) {
  RouteKeeper find(String topic) {
    return new RouteKeeper(
        link, link.retry(Deadline.after(timeout), () -> link.lookUp(topic, false)));
  }

  /** Asks the owners which offset the position is in each partition. */
  Map<TopicPartition, Long> resolve(Map<RouteKeeper, Set<Integer>> partitions, Position position) {
    Deadline deadline = Deadline.after(timeout);
    Query query = queryFor(position);
    var resolved = new TreeMap<TopicPartition, Long>();
    partitions.forEach(
        (keeper, ids) ->
            new OffsetLookup(link)
                .require(keeper, ids, query, deadline)
                .forEach(
                    (id, offsets) -> {
                      var partition = new TopicPartition(keeper.route().topic().name(), id);
                      resolved.put(partition, pick(partition, position, offsets));
                    }));
    return Collections.unmodifiableMap(resolved);
  }

  /** Only a true end needs the in-sync set, so what is known to be committed stays readable. */
  private static Query queryFor(Position position) {
    if (position instanceof Position.Earliest) {
      return Queries.START;
    }
    if (position instanceof Position.Offset exact) {
      return new Query(ListOffsets.NO_TIME, exact.offset());
    }
    return position instanceof Position.Time at ? Queries.at(at.time()) : Query.TRUE_END;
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
}
