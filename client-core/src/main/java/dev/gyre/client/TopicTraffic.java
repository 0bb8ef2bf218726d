package dev.gyre.client;

import dev.gyre.protocol.message.PartitionTraffic.HeavyKey;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * What has been written to a topic in the last 10 to 20 s, as its leaders have measured it.
 *
 * @param settings every setting, at its value or default
 * @param brokers the ids of those that are alive, ascending
 * @param partitions by id, without the sealed ones
 */
public record TopicTraffic(
    String name, Map<String, String> settings, List<Integer> brokers, List<Partition> partitions) {

  /**
   * One partition.
   *
   * @param leader -1 while there is none
   * @param bytesPerSecond of batches as they arrive, so after compression; -1 if it is not known
   * @param heavyKeys heaviest first: up to five, each with at least 2% of the partition's bytes
   * @param problem why the rate is not known, or null if it is
   */
  public record Partition(
      int id,
      int leader,
      long bytesPerSecond,
      List<HeavyKey> heavyKeys,
      @Nullable String problem) {}
}
