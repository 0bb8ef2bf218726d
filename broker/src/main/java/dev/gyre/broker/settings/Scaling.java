package dev.gyre.broker.settings;

import dev.gyre.broker.settings.Setting.Kind;
import dev.gyre.protocol.ErrorCode;
import dev.gyre.protocol.GyreException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * When an elastic topic is split and merged by itself. Sealed partitions are in neither count.
 *
 * @param splitAbove bytes a second, or {@link Long#MAX_VALUE} for never
 * @param mergeBelow bytes a second of two neighbours together, or 0 for never
 */
public record Scaling(
    int minPartitions,
    int maxPartitions,
    long splitAbove,
    long mergeBelow,
    Duration sustainedFor,
    Duration coolDown) {

  public static final String MAX_PARTITIONS_KEY = "max-partitions";

  private static final Setting<Integer> MIN_PARTITIONS =
      new Setting<>(
          "min-partitions",
          "1",
          Kind.whole(1, ClusterSettings.MAX_TOPIC_PARTITIONS),
          "Automatic merges leave an elastic topic at least this many partitions that take records.");
  private static final Setting<Integer> MAX_PARTITIONS =
      new Setting<>(
          MAX_PARTITIONS_KEY,
          "256",
          Kind.whole(1, ClusterSettings.MAX_TOPIC_PARTITIONS),
          "Automatic splits give an elastic topic at most this many partitions that take records.");
  private static final Setting<Optional<Long>> SPLIT_ABOVE =
      new Setting<>(
          "split-above",
          "10MB",
          Kind.size("1KB", "1TB").or("never"),
          "A partition of an elastic topic is split when it takes more than this in a second.");
  private static final Setting<Optional<Long>> MERGE_BELOW =
      new Setting<>(
          "merge-below",
          "auto",
          Kind.size("0", "1TB").or("auto"),
          "Two neighbours are merged when together they take less than this in a second. It is half of `split-above` at most. With auto it is a quarter, or 0 if that is never.");
  private static final Setting<Duration> SUSTAINED_FOR =
      new Setting<>(
          "sustained-for",
          "1m",
          Kind.duration("1s", "30d"),
          "How long traffic has to stay above `split-above`, or below `merge-below`, without a break.");
  private static final Setting<Duration> COOL_DOWN =
      new Setting<>(
          "cool-down",
          "10m",
          Kind.duration("1s", "30d"),
          "How long a new partition is spared automatic splits and merges, as all are under a new controller.");

  static final List<Setting<?>> ALL =
      List.of(MIN_PARTITIONS, MAX_PARTITIONS, SPLIT_ABOVE, MERGE_BELOW, SUSTAINED_FOR, COOL_DOWN);

  static Scaling stored(Map<String, String> given) {
    Optional<Long> splitAbove = SPLIT_ABOVE.get(given);
    return new Scaling(
        MIN_PARTITIONS.get(given),
        MAX_PARTITIONS.get(given),
        splitAbove.orElse(Long.MAX_VALUE),
        MERGE_BELOW.get(given).orElse(splitAbove.orElse(0L) / 4),
        SUSTAINED_FOR.get(given),
        COOL_DOWN.get(given));
  }

  /** Throws {@code INVALID_SETTING} if the values contradict each other. */
  public void check() {
    if (minPartitions > maxPartitions) {
      throw new GyreException(
          ErrorCode.INVALID_SETTING,
          "min-partitions cannot be %d while max-partitions is %d. Set them together."
              .formatted(minPartitions, maxPartitions));
    }
    if (mergeBelow > splitAbove / 2) {
      throw new GyreException(
          ErrorCode.INVALID_SETTING,
          "merge-below cannot be %s while split-above is %s: a small change of traffic would undo a split or a merge. Use half of split-above at most, or auto."
              .formatted(Units.formatBytes(mergeBelow), Units.formatBytes(splitAbove)));
    }
  }
}
