package dev.gyre.broker.recovery;

import dev.gyre.broker.settings.ClusterSettings;
import dev.gyre.broker.settings.TopicSettings;
import dev.gyre.broker.store.Inventory;
import dev.gyre.zookeeper.DropNode;
import dev.gyre.zookeeper.Snapshot;
import dev.gyre.zookeeper.TopicNode;
import java.time.Duration;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.UUID;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Decides which topics there are after a rebuild, and with what settings. */
final class Topics {
  /** Without any of these, a topic deletes nothing, or no sooner than it does by default. */
  private static final List<String> DELETING = List.of("retention", "retention-size", "compact");

  private static final String TOMBSTONES = "tombstone-retention";

  private final Evidence evidence;
  private final List<String> warnings;
  private final Map<UUID, TopicNode> byId = new HashMap<>();

  /** Those that a user is known to have deleted. */
  private final Set<UUID> deleted = new HashSet<>();

  private Topics(Evidence evidence, List<String> warnings) {
    this.evidence = evidence;
    this.warnings = warnings;
  }

  /**
   * In order of name. It includes those whose deletion the controller has to finish.
   *
   * @param adopted names under which data that no topic claims is to become a topic
   */
  static List<TopicNode> of(Evidence evidence, Set<String> adopted, List<String> warnings) {
    var topics = new Topics(evidence, warnings);
    evidence.latest.all(TopicNode.class).forEach(topic -> topics.byId.put(topic.id(), topic));
    evidence.snapshots().forEach(topics::noteDeletions);
    evidence.diverged.forEach(other -> other.all(TopicNode.class).forEach(topics::merge));
    topics.warnOfUndoneDeletions();
    topics.claimData(adopted);
    return topics.byId.values().stream().sorted(Comparator.comparing(TopicNode::name)).toList();
  }

  static boolean isInUse(TopicNode topic) {
    return topic.stage() == TopicNode.Stage.IN_USE;
  }

  private void noteDeletions(Snapshot snapshot) {
    snapshot.all(DropNode.class).forEach(order -> deleted.add(order.topic()));
    snapshot
        .all(TopicNode.class)
        .filter(topic -> !isInUse(topic))
        .forEach(topic -> deleted.add(topic.id()));
  }

  /** Nothing says which of the two is meant, so whatever keeps more data wins. */
  private void merge(TopicNode other) {
    TopicNode own = byId.get(other.id());
    if (own == null) {
      if (!deleted.contains(other.id()) && !isTaken(other.name())) {
        byId.put(other.id(), other);
        warnings.add(
            "Topic %s is known only to a directory that went another way. It is kept."
                .formatted(other.name()));
      }
      return;
    }
    if (!isInUse(own) || !isInUse(other)) {
      return;
    }
    var settings = new TreeMap<>(own.settings());
    if (!other.settings().equals(settings)) {
      DELETING.stream()
          .filter(key -> !Objects.equals(own.settings().get(key), other.settings().get(key)))
          .forEach(settings::remove);
      if (tombstonesOf(other).compareTo(tombstonesOf(own)) > 0) {
        settings.compute(TOMBSTONES, (key, shorter) -> other.settings().get(key));
      }
      warnings.add(
          "Topic %s has had two sets of settings, and deletes only what both would. Check them."
              .formatted(own.name()));
    }
    TopicNode wider = other.partitions() > own.partitions() ? other : own;
    byId.put(own.id(), wider.with(settings, own.everUnsynced() || other.everUnsynced()));
  }

  private void warnOfUndoneDeletions() {
    byId.values().stream()
        .filter(topic -> isInUse(topic) && deleted.contains(topic.id()))
        .map(TopicNode::name)
        .sorted()
        .map(
            "Topic %s was deleted on the way that is not taken. It is kept, but may have lost records. Delete it again if that was meant."
                ::formatted)
        .forEach(warnings::add);
  }

  private static Duration tombstonesOf(TopicNode topic) {
    return TopicSettings.stored(topic.settings()).upkeep().tombstoneRetention();
  }

  /** Finds the records that no partition of any topic accounts for. */
  private void claimData(Set<String> adopted) {
    var unused = new TreeSet<>(adopted);
    Map<UUID, List<Inventory.Copy>> byTopic =
        evidence
            .copies()
            .collect(
                Collectors.groupingBy(
                    copy -> copy.name().partition().topicId(), TreeMap::new, Collectors.toList()));
    byTopic.forEach(
        (id, copies) -> {
          TopicNode topic = byId.get(id);
          String name = copies.get(0).name().topic();
          if (deleted.contains(id)
              || countOf(copies.stream().filter(copy -> copy.endOffset() > 0))
                  <= (topic == null ? 0 : topic.partitions())) {
            return;
          }
          int count = countOf(copies.stream());
          if (topic != null && !TopicSettings.stored(topic.settings()).elastic()) {
            byId.put(id, topic.grownTo(count));
          } else if (topic != null) {
            warnings.add(
                "Topic %s has records in partitions from %d on, and nothing says how they were split off. They stay on disk, where `gyre log dump` reads them."
                    .formatted(name, topic.partitions()));
          } else if (!isTaken(name) && unused.remove(name)) {
            byId.put(id, adopt(id, name, count, copies.size()));
          } else {
            warnings.add(
                "There are records of a topic %s (%s) that the latest state lacks: it was deleted, or created at the last moment. They stay on disk, and are not served.%s"
                    .formatted(
                        name,
                        id,
                        isTaken(name) ? "" : " --adopt " + name + " makes them a topic."));
          }
        });
    // A second run finds its topic there already.
    unused.removeIf(this::isTaken);
    if (!unused.isEmpty()) {
      throw Evidence.refuse("There are no unclaimed records of a topic " + unused.first());
    }
  }

  private TopicNode adopt(UUID id, String name, int partitions, int copies) {
    warnings.add(
        "Topic %s is adopted with the default settings, which delete nothing.".formatted(name));
    int replicas = Math.min(ClusterSettings.MAX_REPLICAS, Math.max(1, copies / partitions));
    return new TopicNode(id, name, partitions, replicas, Map.of(), false, TopicNode.Stage.IN_USE);
  }

  private boolean isTaken(String name) {
    return byId.values().stream().anyMatch(topic -> isInUse(topic) && topic.name().equals(name));
  }

  /** How many partitions a topic needs for these copies. */
  private static int countOf(Stream<Inventory.Copy> copies) {
    return copies.mapToInt(copy -> copy.name().partition().partition() + 1).max().orElse(0);
  }
}
