package dev.gyre.broker.settings;

import dev.gyre.broker.settings.Setting.Kind;
import java.util.List;
import java.util.Map;
import java.util.OptionalInt;

/**
 * The settings of one topic.
 *
 * @param syncs whether a replica waits for its disk before it acknowledges
 */
public record TopicSettings(
    int maxRecordBytes, int segmentBytes, boolean syncs, OptionalInt minInSync) {
  private static final Setting<String> DURABILITY =
      new Setting<>(
          "durability",
          "disk",
          Kind.text("disk or replicated", "disk|replicated"),
          "What an acknowledgement waits for: every in-sync replica's disk, or only its memory.");
  private static final Setting<String> MIN_IN_SYNC =
      new Setting<>(
          "min-in-sync",
          "auto",
          Kind.text("auto, or a whole number from 1 to the topic's replicas", "auto|[1-9]"),
          "The fewest replicas that a record is acknowledged on. With auto, 2 of three or more, else 1.");
  private static final Setting<Long> MAX_RECORD_SIZE =
      new Setting<>(
          "max-record-size",
          "1MB",
          Kind.size("1KB", "15MB"),
          "The largest record that the topic accepts.");
  private static final Setting<Long> SEGMENT_SIZE =
      new Setting<>(
          "segment-size",
          "256MB",
          Kind.size("64KB", "1GB"),
          "The size at which a partition starts a new segment.");

  static final List<Setting<?>> ALL =
      List.of(DURABILITY, MIN_IN_SYNC, MAX_RECORD_SIZE, SEGMENT_SIZE);

  /** Reads a user's values. An unknown key or a bad value is {@code INVALID_SETTING}. */
  public static TopicSettings of(Map<String, String> given) {
    given.forEach(Scope.TOPIC::check);
    return stored(given);
  }

  /** Reads stored values, passing over keys that only a newer broker knows. */
  public static TopicSettings stored(Map<String, String> given) {
    String min = MIN_IN_SYNC.get(given);
    return new TopicSettings(
        Math.toIntExact(MAX_RECORD_SIZE.get(given)),
        Math.toIntExact(SEGMENT_SIZE.get(given)),
        DURABILITY.get(given).equals("disk"),
        min.equals("auto") ? OptionalInt.empty() : OptionalInt.of(Integer.parseInt(min)));
  }

  /** A partition can have fewer replicas than the setting asks for, while moves add the others. */
  public int minInSyncOf(int replicas) {
    return Math.min(replicas, minInSync.orElse(replicas >= 3 ? 2 : 1));
  }
}
