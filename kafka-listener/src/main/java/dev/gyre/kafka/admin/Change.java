package dev.gyre.kafka.admin;

import static java.util.Objects.requireNonNull;

import dev.gyre.broker.cluster.TopicSetup;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.apache.kafka.clients.admin.AlterConfigOp.OpType;
import org.apache.kafka.common.config.ConfigDef;
import org.jspecify.annotations.Nullable;

/** One step in altering a topic's settings. */
record Change(String name, OpType operation, @Nullable String value) {
  static Change set(String name, @Nullable String value) {
    return new Change(name, OpType.SET, value);
  }

  /** Changes some of Kafka's settings, and keeps the others. */
  static TopicSetup alter(TopicSetup before, List<Change> changes) {
    return Translation.apply(before, applyAll(Translation.overrides(before), changes));
  }

  /** Returns every one of Kafka's settings that is not named to its default. */
  static TopicSetup replace(TopicSetup before, List<Change> changes) {
    return Translation.apply(before, applyAll(Map.of(), changes));
  }

  private static Map<String, String> applyAll(Map<String, String> before, List<Change> changes) {
    Map<String, String> set = new TreeMap<>(before);
    changes.forEach(change -> change.applyTo(set));
    return set;
  }

  private void applyTo(Map<String, String> set) {
    if (operation == OpType.DELETE) {
      // Of any name: MirrorMaker deletes every setting that its source leaves at the default.
      set.remove(name);
      return;
    }
    Config config = Config.named(name);
    if (operation == OpType.SET) {
      set.put(name, config.accept(value));
      return;
    }
    if (config.type() != ConfigDef.Type.LIST) {
      throw Config.refusal("Cannot %s: %s is not a list.".formatted(operation, name));
    }
    List<String> items =
        new ArrayList<>(
            name.equals(Config.POLICY)
                ? Translation.policyOf(set)
                : Config.items(set.getOrDefault(name, "")));
    List<String> given = Config.items(requireNonNull(value));
    if (operation == OpType.APPEND) {
      items.addAll(given);
    } else {
      items.removeAll(given);
    }
    set.put(name, config.accept(String.join(",", items)));
  }
}
