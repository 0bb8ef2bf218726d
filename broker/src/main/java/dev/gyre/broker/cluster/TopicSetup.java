package dev.gyre.broker.cluster;

import dev.gyre.broker.settings.Scope;
import dev.gyre.broker.settings.Text;
import dev.gyre.protocol.ErrorCode;
import dev.gyre.protocol.GyreException;
import java.util.Map;
import java.util.TreeMap;

/**
 * All that users have set on a topic. Both maps are stored as one, so they change together.
 *
 * @param settings Gyre's own, as typed
 * @param notes what Kafka's clients have set, in their terms. The broker only keeps these.
 */
public record TopicSetup(Map<String, String> settings, Map<String, String> notes) {
  public static final TopicSetup NONE = new TopicSetup(Map.of(), Map.of());

  private static final String NOTE_PREFIX = "kafka.";
  private static final int MAX_NOTES = 64;
  private static final int MAX_NOTE_CHARS = 512;

  static TopicSetup of(Map<String, String> stored) {
    var setup = new TopicSetup(new TreeMap<>(), new TreeMap<>());
    stored.forEach(
        (key, value) -> {
          if (key.startsWith(NOTE_PREFIX)) {
            setup.notes.put(key.substring(NOTE_PREFIX.length()), value);
          } else {
            setup.settings.put(key, value);
          }
        });
    return setup;
  }

  /**
   * Checks what is new since {@code before}, which may hold keys that only a newer broker knows.
   */
  Map<String, String> toStore(TopicSetup before) {
    Map<String, String> stored = new TreeMap<>();
    settings.forEach(
        (key, value) -> {
          if (!value.equals(before.settings.get(key))) {
            Scope.TOPIC.check(key, value);
          }
          stored.put(key, value.strip());
        });
    notes.forEach(
        (key, value) -> {
          if (notes.size() > MAX_NOTES || key.length() + value.length() > MAX_NOTE_CHARS) {
            throw new GyreException(
                ErrorCode.INVALID_SETTING,
                "Cannot store %s: a topic keeps up to %d of Kafka's settings, of %d characters each."
                    .formatted(Text.quote(key), MAX_NOTES, MAX_NOTE_CHARS));
          }
          stored.put(NOTE_PREFIX + key, value);
        });
    return stored;
  }
}
