package dev.gyre.zookeeper;

import dev.gyre.ring.Load;
import java.util.List;
import java.util.Map;
import java.util.UUID;

/**
 * The traffic that was measured for the last rebalance by load. A pinned partition is placed by its
 * load, and not by count.
 *
 * @param meanRate the bytes a second of a partition without a pin
 * @param surplus by broker, how far the partitions without a pin that it led were above that mean,
 *     together
 */
public record Pins(List<Pin> partitions, double meanRate, Map<Integer, Long> surplus) {
  public static final Pins NONE = new Pins(List.of(), 0, Map.of());

  /** They then take up to 300 KB of the 1 MB that a node may have. */
  public static final int MAX = 2_000;

  /** One busy partition. */
  public record Pin(UUID topic, int partition, Load load) {}
}
