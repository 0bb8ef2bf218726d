package dev.gyre.broker.settings;

import dev.gyre.broker.settings.Setting.Kind;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.stream.Stream;

/**
 * The settings of one topic.
 *
 * @param segmentBytes small enough for retention by size to free whole segments
 * @param syncs whether a replica waits for its disk before it acknowledges
 */
public record TopicSettings(
    int maxRecordBytes,
    int segmentBytes,
    boolean syncs,
    OptionalInt minInSync,
    Upkeep upkeep,
    boolean elastic,
    Scaling scaling) {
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
          "The size at which a partition starts a new segment. It is a quarter of `retention-size` at most.");

  private static final Setting<Optional<Duration>> RETENTION =
      new Setting<>(
          "retention",
          "forever",
          Kind.duration("1s", "36500d").or("forever"),
          "Records are deleted from the front of a partition, up to the first whose timestamp is less than this old.");
  private static final Setting<Optional<Long>> RETENTION_SIZE =
      new Setting<>(
          "retention-size",
          "unlimited",
          Kind.size("1KB", "1024TB").or("unlimited"),
          "Records are deleted from the front of a partition while this much is left in it. A sealed partition is emptied once its descendants hold this much.");
  private static final Setting<Boolean> COMPACT =
      new Setting<>(
          "compact",
          "false",
          Kind.flag(),
          "Whether a record is deleted once a later one has its key. Every record then needs a key.");
  private static final Setting<Duration> COMPACT_WITHIN =
      new Setting<>(
          "compact-within",
          "1d",
          Kind.duration("1s", "365d"),
          "The longest that new records wait for compaction, however few they are.");
  private static final Setting<Duration> TOMBSTONE_RETENTION =
      new Setting<>(
          "tombstone-retention",
          "1d",
          Kind.duration("1s", "36500d"),
          "How long a record without a value stays after it has been compacted, so that readers learn of the deletion.");

  private static final Setting<Boolean> ELASTIC =
      new Setting<>(
          "elastic",
          "false",
          Kind.flag(),
          "Whether partitions can be split and merged. It rules out compaction and Kafka's clients.");

  private static final long MIN_SEGMENT_BYTES = 64 << 10;

  static final List<Setting<?>> ALL =
      Stream.concat(
              Stream.<Setting<?>>of(
                  DURABILITY,
                  MIN_IN_SYNC,
                  MAX_RECORD_SIZE,
                  SEGMENT_SIZE,
                  RETENTION,
                  RETENTION_SIZE,
                  COMPACT,
                  COMPACT_WITHIN,
                  TOMBSTONE_RETENTION,
                  ELASTIC),
              Scaling.ALL.stream())
          .toList();

  /** What may be deleted from a topic's logs. */
  public record Upkeep(
      Optional<Duration> retention,
      Optional<Long> retentionBytes,
      boolean compact,
      Duration compactWithin,
      Duration tombstoneRetention) {}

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
        Math.toIntExact(
            Math.max(
                MIN_SEGMENT_BYTES,
                Math.min(
                    SEGMENT_SIZE.get(given),
                    RETENTION_SIZE.get(given).orElse(Long.MAX_VALUE) / 4))),
        DURABILITY.get(given).equals("disk"),
        min.equals("auto") ? OptionalInt.empty() : OptionalInt.of(Integer.parseInt(min)),
        new Upkeep(
            RETENTION.get(given),
            RETENTION_SIZE.get(given),
            COMPACT.get(given),
            COMPACT_WITHIN.get(given),
            TOMBSTONE_RETENTION.get(given)),
        ELASTIC.get(given),
        Scaling.stored(given));
  }

  /** A partition can have fewer replicas than the setting asks for, while moves add the others. */
  public int minInSyncOf(int replicas) {
    return Math.min(replicas, minInSync.orElse(replicas >= 3 ? 2 : 1));
  }
}
