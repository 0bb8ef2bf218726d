package dev.gyre.client;

import dev.gyre.ring.KeyRange;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/**
 * A topic, with what its owners say of each partition.
 *
 * @param settings every setting, at its value or default
 */
public record TopicDescription(
    String name, UUID id, Map<String, String> settings, List<Partition> partitions) {
  /**
   * One partition. Its offsets and size are -1 when its leader gave none.
   *
   * @param leader -1 while there is none
   * @param endOffset the offset after the last committed record
   * @param problem why the partition does not serve, or null if it does
   * @param range the keys that it is for
   * @param sealed whether it has ended for good, and its children take its keys
   */
  public record Partition(
      int id,
      int leader,
      List<Integer> replicas,
      List<Integer> inSync,
      long startOffset,
      long endOffset,
      long bytes,
      @Nullable String problem,
      KeyRange range,
      List<Integer> parents,
      List<Integer> children,
      boolean sealed) {}
}
