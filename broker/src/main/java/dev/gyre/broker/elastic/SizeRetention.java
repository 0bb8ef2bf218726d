package dev.gyre.broker.elastic;

import dev.gyre.protocol.message.PartitionTraffic;
import dev.gyre.ring.Lineage;
import java.util.BitSet;
import java.util.List;
import java.util.Map;
import java.util.function.IntToLongFunction;

/**
 * Carries {@code retention-size} across generations. A sealed log no longer grows, so by itself it
 * would keep that much for ever. It does no I/O.
 */
final class SizeRetention {
  private static final long UNKNOWN = -1;

  private SizeRetention() {}

  /**
   * The sealed partitions whose descendants hold enough, and whose ancestors are all empty: a key
   * loses its oldest records first. A partition without a measurement may hold anything or nothing.
   */
  static List<Integer> toEmpty(
      Lineage lineage, long keptBytes, Map<Integer, PartitionTraffic> measured) {
    IntToLongFunction bytes =
        partition -> {
          PartitionTraffic traffic = measured.get(partition);
          return traffic == null ? UNKNOWN : traffic.logBytes();
        };
    BitSet waiting = lineage.descendantsOf(partition -> bytes.applyAsLong(partition) != 0);
    return lineage.ends().keySet().stream()
        .filter(parent -> !waiting.get(parent) && bytes.applyAsLong(parent) > 0)
        .filter(
            parent ->
                lineage.descendantsOf(partition -> partition == parent).stream()
                        .mapToLong(bytes)
                        .filter(known -> known != UNKNOWN)
                        .sum()
                    >= keptBytes)
        .toList();
  }
}
