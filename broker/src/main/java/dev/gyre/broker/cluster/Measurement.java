package dev.gyre.broker.cluster;

import dev.gyre.protocol.message.PartitionRef;
import dev.gyre.protocol.message.PartitionTraffic;
import java.util.List;
import java.util.Map;

/**
 * What the leaders have said of their traffic.
 *
 * @param silent the brokers that gave no answer
 */
public record Measurement(Map<PartitionRef, PartitionTraffic> partitions, List<Integer> silent) {
  /** For a rebalance that is not by load. */
  public static final Measurement NONE = new Measurement(Map.of(), List.of());
}
