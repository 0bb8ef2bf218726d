package dev.gyre.client.net;

import dev.gyre.client.net.OffsetLookup.Query;
import dev.gyre.protocol.ErrorCode;
import dev.gyre.protocol.GyreException;
import dev.gyre.ring.Lineage;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.OptionalInt;
import java.util.Set;

/**
 * Finds ends that a reader can get to. A child is read only after all of its ancestors, so if a
 * child has records, their ends have to be final. It blocks.
 */
public final class EndLookup {
  private EndLookup() {}

  /**
   * Each partition's end by itself. That of a sealed one is in the lineage, so its leader need not
   * be in reach.
   */
  public static Map<Integer, Long> each(
      ClusterLink link, RouteKeeper keeper, Collection<Integer> partitions, Deadline deadline) {
    var ends = new HashMap<>(keeper.route().lineage().ends());
    ends.keySet().retainAll(Set.copyOf(partitions));
    List<Integer> open = partitions.stream().filter(id -> !ends.containsKey(id)).toList();
    new OffsetLookup(link)
        .require(keeper, open, Query.TRUE_END, deadline)
        .forEach((id, log) -> ends.put(id, log.end()));
    return ends;
  }

  /** Like {@link #each}. It waits for the seals that are under way, if it must. */
  public static Map<Integer, Long> require(
      ClusterLink link, RouteKeeper keeper, Set<Integer> partitions, Deadline deadline) {
    var backoff = new Backoff();
    while (true) {
      // An end is final only if the seal was known before the question.
      Lineage known = keeper.route().lineage();
      Map<Integer, Long> ends = each(link, keeper, partitions, deadline);
      OptionalInt early =
          known.descendantsOf(id -> partitions.contains(id) && !known.isSealed(id)).stream()
              .filter(id -> ends.getOrDefault(id, 0L) > 0)
              .findFirst();
      if (early.isEmpty()) {
        return ends;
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
