package dev.gyre.client;

import dev.gyre.protocol.message.LoadInfo;
import dev.gyre.protocol.message.RingInfo;
import java.util.List;

/**
 * What a rebalance would do, moves that are under way included. Both lists are by topic and
 * partition.
 *
 * @param shortages the targets that have no room for all their moves, by id
 * @param load empty unless the rebalance is by load, and there is traffic
 */
public record RebalancePlan(
    List<Move> moves,
    List<Adjustment> adjustments,
    List<Shortage> shortages,
    RingInfo before,
    RingInfo after,
    LoadInfo load) {

  /**
   * A target that lacks room.
   *
   * @param spareBytes what it has free beyond twice its {@code min-free-space}
   */
  public record Shortage(int broker, long neededBytes, long spareBytes) {}
}
