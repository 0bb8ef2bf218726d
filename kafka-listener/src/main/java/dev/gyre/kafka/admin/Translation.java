package dev.gyre.kafka.admin;

import dev.gyre.broker.cluster.TopicSetup;
import dev.gyre.broker.settings.Scope;
import dev.gyre.broker.settings.TopicSettings;
import dev.gyre.protocol.GyreException;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Stream;

/**
 * Translates between a topic's setup and Kafka's settings, always the whole set: what {@code
 * retention.ms} means depends on {@code cleanup.policy}.
 *
 * <p>Gyre's settings are the truth. The notes keep what those cannot say (hints, values before
 * rounding, a retention that the policy has switched off), and a note counts only while it still
 * translates to them.
 */
final class Translation {
  private static final String COMPACT_SETTING = "compact";

  private Translation() {}

  /**
   * Makes {@code wanted} all that is set in Kafka's terms, and leaves alone what only Gyre has. Its
   * values come from {@link Config#accept} or {@link #overrides}.
   */
  static TopicSetup apply(TopicSetup before, Map<String, String> wanted) {
    Map<String, String> settings = new TreeMap<>(before.settings());
    List<String> policy = policyOf(wanted);
    settings.remove(COMPACT_SETTING);
    if (policy.contains(Config.COMPACT)) {
      settings.put(COMPACT_SETTING, "true");
    }
    for (Quantity quantity : Quantity.values()) {
      String value = wanted.get(quantity.kafkaName);
      if (value == null || isInert(quantity, policy)) {
        settings.remove(quantity.gyreName);
      } else {
        settings.put(quantity.gyreName, checked(quantity, value));
      }
    }
    return new TopicSetup(settings, wanted);
  }

  /** What is set on the topic, in Kafka's terms. Applying it changes nothing that Gyre does. */
  static Map<String, String> overrides(TopicSetup setup) {
    Map<String, String> set = new TreeMap<>(setup.notes());
    Map<String, String> settings = setup.settings();
    boolean compacts = Boolean.parseBoolean(settings.get(COMPACT_SETTING));
    boolean deletes =
        Stream.of(Quantity.values())
            .anyMatch(quantity -> quantity.deletes() && quantity.in(settings) != Quantity.NONE);
    List<String> noted = policyOf(set);
    if (noted.contains(Config.COMPACT) != compacts || (deletes && !noted.contains(Config.DELETE))) {
      set.put(Config.POLICY, !compacts ? "delete" : deletes ? "compact,delete" : "compact");
    }
    List<String> policy = policyOf(set);
    for (Quantity quantity : Quantity.values()) {
      String note = set.get(quantity.kafkaName);
      long actual = quantity.in(settings);
      boolean holds =
          note != null
              && (isInert(quantity, policy)
                  || quantity.toKafka(quantity.toGyre(Long.parseLong(note))) == actual);
      if (holds) {
        continue;
      }
      if (actual != Quantity.NONE && settings.containsKey(quantity.gyreName)) {
        set.put(quantity.kafkaName, Long.toString(actual));
      } else {
        set.remove(quantity.kafkaName);
      }
    }
    return set;
  }

  /** What holds where nothing is set. These are Gyre's defaults, where it has any. */
  static Map<String, String> defaults(int replicas) {
    Map<String, String> all = new TreeMap<>();
    for (Config config : Config.all()) {
      if (config.fallback() != null) {
        all.put(config.name(), config.fallback());
      }
    }
    for (Quantity quantity : Quantity.values()) {
      long value =
          quantity == Quantity.MIN_IN_SYNC
              ? TopicSettings.stored(Map.of()).minInSyncOf(replicas)
              : quantity.in(Map.of());
      all.put(quantity.kafkaName, Long.toString(value));
    }
    all.put(Config.POLICY, Config.DELETE);
    return all;
  }

  static List<String> policyOf(Map<String, String> overrides) {
    return Config.items(overrides.getOrDefault(Config.POLICY, Config.DELETE));
  }

  private static boolean isInert(Quantity quantity, List<String> policy) {
    return quantity.deletes() && !policy.contains(Config.DELETE);
  }

  /** Asks the broker early, so that its refusal can name the setting that the user knows. */
  private static String checked(Quantity quantity, String value) {
    String text = quantity.toGyre(Long.parseLong(value));
    try {
      Scope.TOPIC.check(quantity.gyreName, text);
    } catch (GyreException refusal) {
      throw Config.refusal(
          "%s=%s sets Gyre's %s, and %s"
              .formatted(quantity.kafkaName, value, quantity.gyreName, refusal.getMessage()));
    }
    return text;
  }
}
