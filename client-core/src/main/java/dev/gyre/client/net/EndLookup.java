package dev.gyre.client.net;

import dev.gyre.client.net.OffsetLookup.Query;
import dev.gyre.protocol.ErrorCode;
import dev.gyre.protocol.GyreException;
import dev.gyre.protocol.message.ListOffsets.Offsets;
import dev.gyre.ring.Lineage;
import java.util.Map;
import java.util.OptionalInt;
import java.util.Set;

/**
 * Finds ends that a reader can get to. A child is read only after all of its ancestors, so if a
 * child has records, their ends have to be final. It blocks.
 */
public final class EndLookup {
  private EndLookup() {}

  /** Like {@link OffsetLookup#require}. It waits for the seals that are under way, if it must. */
  public static Map<Integer, Offsets> require(
      ClusterLink link, RouteKeeper keeper, Set<Integer> partitions, Deadline deadline) {
    var backoff = new Backoff();
    while (true) {
      // An end is final only if the seal was known before the question.
      Lineage known = keeper.route().lineage();
      Map<Integer, Offsets> logs =
          new OffsetLookup(link).require(keeper, partitions, Query.TRUE_END, deadline);
      OptionalInt early =
          known.descendantsOf(id -> partitions.contains(id) && !known.isSealed(id)).stream()
              .filter(id -> logs.containsKey(id) && logs.get(id).end() > 0)
              .findFirst();
      if (early.isEmpty()) {
        return logs;
      }
      if (!backoff.pause(deadline)) {
        String topic = keeper.route().topic().name();
        throw new GyreException(
            ErrorCode.TIMED_OUT,
            "Cannot find the ends of %s: partition %d has records, and one that it continues is not sealed yet. `gyre topic describe %s` shows which."
                .formatted(topic, early.getAsInt(), topic));
      }
      link.retry(deadline, keeper::lookUp);
    }
  }
}
