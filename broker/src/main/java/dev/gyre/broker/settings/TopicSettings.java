package dev.gyre.broker.settings;

import dev.gyre.broker.settings.Setting.Kind;
import java.util.List;
import java.util.Map;

/** The settings of one topic. */
public record TopicSettings(int maxRecordBytes, long segmentBytes) {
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

  static final List<Setting<?>> ALL = List.of(MAX_RECORD_SIZE, SEGMENT_SIZE);

  /** Reads a user's values. An unknown key or a bad value is {@code INVALID_SETTING}. */
  public static TopicSettings of(Map<String, String> given) {
    given.forEach(Scope.TOPIC::check);
    return stored(given);
  }

  /** Reads stored values, passing over keys that only a newer broker knows. */
  public static TopicSettings stored(Map<String, String> given) {
    return new TopicSettings(Math.toIntExact(MAX_RECORD_SIZE.get(given)), SEGMENT_SIZE.get(given));
  }
}
