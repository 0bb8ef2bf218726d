package dev.gyre.kafka.admin;

import static java.util.Objects.requireNonNull;

import dev.gyre.broker.settings.Scope;
import dev.gyre.broker.settings.Units;
import java.time.Duration;
import java.util.Map;

/**
 * Kafka's numeric settings that have a counterpart in Gyre. Where Gyre's range is the narrower, a
 * value is rounded so that no record goes sooner than in Kafka.
 */
enum Quantity {
  RETENTION("retention.ms", "retention"),
  RETENTION_SIZE("retention.bytes", "retention-size"),
  MAX_RECORD_SIZE("max.message.bytes", "max-record-size"),
  MIN_IN_SYNC("min.insync.replicas", "min-in-sync"),
  SEGMENT_SIZE("segment.bytes", "segment-size"),
  TOMBSTONE_RETENTION("delete.retention.ms", "tombstone-retention"),
  COMPACT_WITHIN("max.compaction.lag.ms", "compact-within");

  /** Stands for Gyre's words: forever, unlimited and auto. */
  static final long NONE = -1;

  private static final long SECOND = 1000;
  private static final long YEAR = Duration.ofDays(365).toMillis();
  private static final long CENTURY = 100 * YEAR;

  final String kafkaName;
  final String gyreName;

  Quantity(String kafkaName, String gyreName) {
    this.kafkaName = kafkaName;
    this.gyreName = gyreName;
  }

  /** Whether Kafka heeds it only while {@code cleanup.policy} has {@code delete}. */
  boolean deletes() {
    return this == RETENTION || this == RETENTION_SIZE;
  }

  /** Gyre's text for Kafka's value. The broker may still refuse it. */
  String toGyre(long value) {
    return switch (this) {
      case RETENTION -> value < 0 || value > CENTURY ? "forever" : time(Math.max(value, SECOND));
      case RETENTION_SIZE ->
          value < 0 || value > 1L << 50 ? "unlimited" : size(Math.max(value, 1 << 10));
      case MAX_RECORD_SIZE -> size(value);
      case MIN_IN_SYNC -> Long.toString(value);
      case SEGMENT_SIZE -> size(clamp(value, 64 << 10, 1 << 30));
      case TOMBSTONE_RETENTION -> time(clamp(value, SECOND, CENTURY));
      case COMPACT_WITHIN -> time(clamp(value, SECOND, YEAR));
    };
  }

  /** Kafka's value for Gyre's text. */
  long toKafka(String text) {
    if (!Character.isDigit(text.charAt(0))) {
      return NONE;
    }
    return switch (this) {
      case RETENTION, TOMBSTONE_RETENTION, COMPACT_WITHIN -> Units.parseDuration(text).toMillis();
      case RETENTION_SIZE, MAX_RECORD_SIZE, SEGMENT_SIZE -> Units.parseBytes(text);
      case MIN_IN_SYNC -> Long.parseLong(text);
    };
  }

  /** What holds under Gyre's settings, or else by its default. */
  long in(Map<String, String> settings) {
    return toKafka(requireNonNull(Scope.TOPIC.withDefaults(settings).get(gyreName)));
  }

  private static long clamp(long value, long min, long max) {
    return Math.max(min, Math.min(value, max));
  }

  private static String time(long millis) {
    String rounded = Units.formatDuration(Duration.ofMillis(millis));
    return Units.parseDuration(rounded).toMillis() == millis ? rounded : millis + "ms";
  }

  private static String size(long bytes) {
    String rounded = Units.formatBytes(bytes);
    return Units.parseBytes(rounded) == bytes ? rounded : bytes + "B";
  }
}
