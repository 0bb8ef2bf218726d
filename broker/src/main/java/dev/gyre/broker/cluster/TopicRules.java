package dev.gyre.broker.cluster;

import dev.gyre.broker.settings.ClusterSettings;
import dev.gyre.broker.settings.Scaling;
import dev.gyre.broker.settings.Text;
import dev.gyre.broker.settings.TopicSettings;
import dev.gyre.protocol.ErrorCode;
import dev.gyre.protocol.Groups;
import dev.gyre.protocol.GyreException;
import dev.gyre.zookeeper.CatalogNode;
import dev.gyre.zookeeper.TopicNode;
import java.util.regex.Pattern;

/** What a topic may be called, and how many there may be. */
final class TopicRules {
  // Each topic is a child of one node, and a list of children must stay under ZooKeeper's 1 MB.
  static final int MAX_TOPICS = 10_000;
  static final int MAX_CLUSTER_PARTITIONS = 50_000;

  private static final Pattern NAME = Pattern.compile("(?!\\.\\.?\\z)[A-Za-z0-9._-]{1,249}");

  private TopicRules() {}

  static boolean isName(String name) {
    return NAME.matcher(name).matches();
  }

  static void checkName(String name) {
    if (!isName(name)) {
      throw new GyreException(
          ErrorCode.INVALID_TOPIC_NAME,
          Text.quote(name)
              + " is not a topic name. Use 1 to 249 of the characters A-Z a-z 0-9 . _ -, other than"
              + " \".\" and \"..\".");
    }
  }

  /** The same for a topic that a user wants to change. */
  static void checkUserTopic(String name) {
    checkName(name);
    if (name.equals(Groups.TOPIC)) {
      throw Groups.reserved();
    }
  }

  /** A count of 0 stands for the default. */
  static void checkCounts(int partitions, int replicas) {
    if (partitions < 0 || partitions > ClusterSettings.MAX_TOPIC_PARTITIONS) {
      throw new GyreException(
          partitions < 0 ? ErrorCode.INVALID_REQUEST : ErrorCode.LIMIT_EXCEEDED,
          "A topic cannot have %d partitions. Use 1 to %d."
              .formatted(partitions, ClusterSettings.MAX_TOPIC_PARTITIONS));
    }
    if (replicas < 0 || replicas > ClusterSettings.MAX_REPLICAS) {
      throw new ReplicaCountException(
          ErrorCode.INVALID_REQUEST,
          "A topic cannot have %d replicas. Use 1 to %d."
              .formatted(replicas, ClusterSettings.MAX_REPLICAS));
    }
  }

  /**
   * The ring has to have a broker for each replica, and the topic a replica for each that must be
   * in sync.
   */
  static void checkReplicas(TopicNode topic, int ringMembers) {
    if (topic.replicas() > ringMembers) {
      throw new ReplicaCountException(
          ErrorCode.LIMIT_EXCEEDED,
          "Cannot create %s with %d replicas: the ring has %d %s. Start more, or accept fewer copies with --replicas %3$d or `gyre config set default-replicas=%3$d`."
              .formatted(
                  topic.name(),
                  topic.replicas(),
                  ringMembers,
                  ringMembers == 1 ? "broker" : "brokers"));
    }
    int minInSync = TopicSettings.stored(topic.settings()).minInSync().orElse(1);
    if (minInSync > topic.replicas()) {
      throw new GyreException(
          ErrorCode.INVALID_SETTING,
          "min-in-sync cannot be %d: the replica count of %s is %d."
              .formatted(minInSync, topic.name(), topic.replicas()));
    }
  }

  static void checkElasticity(TopicNode topic) {
    TopicSettings settings = TopicSettings.stored(topic.settings());
    settings.scaling().check();
    // The default is no reason to refuse a wide topic.
    if (topic.settings().containsKey(Scaling.MAX_PARTITIONS_KEY)
        && settings.scaling().maxPartitions() < topic.roots()
        && settings.elastic()) {
      throw new GyreException(
          ErrorCode.INVALID_SETTING,
          "max-partitions cannot be %d: %s has %d original partitions, which never merge with each other."
              .formatted(settings.scaling().maxPartitions(), topic.name(), topic.roots()));
    }
    if (settings.elastic() && settings.upkeep().compact()) {
      throw new GyreException(
          ErrorCode.INVALID_SETTING,
          "%s cannot be both compacted and elastic: compaction works within a partition, so a key's records in a sealed parent would outlive its tombstone in a child."
              .formatted(topic.name()));
    }
    if (!settings.elastic() && !topic.reshapes().isEmpty()) {
      throw new GyreException(
          ErrorCode.INVALID_SETTING,
          "%s has been split, so its keys no longer follow its partition count, and it has to stay elastic."
              .formatted(topic.name()));
    }
  }

  /**
   * Sealed partitions count for good. Automatic merges stop at half of either limit, so a topic
   * whose load comes and goes ends up wide, with room left for splits and for other topics.
   */
  static void checkHistory(CatalogNode catalog, TopicNode reshaped, boolean automaticMerge) {
    int limit = ClusterSettings.MAX_TOPIC_PARTITIONS;
    if (reshaped.partitions() > limit) {
      throw new GyreException(
          ErrorCode.LIMIT_EXCEEDED,
          "%s has used up its %d partitions, which count the sealed ones too. It goes on with the ranges that it has. For others, move to a new topic."
              .formatted(reshaped.name(), limit));
    }
    if (automaticMerge
        && (reshaped.partitions() > limit / 2
            || catalog.partitions() >= MAX_CLUSTER_PARTITIONS / 2)) {
      throw new GyreException(
          ErrorCode.LIMIT_EXCEEDED,
          "Automatic merges stop at %d partitions in a topic and %d in the cluster, sealed ones included. `gyre topic merge` still works."
              .formatted(limit / 2, MAX_CLUSTER_PARTITIONS / 2));
    }
  }

  /** Replicas can be added only on brokers that have a share. */
  static void checkGrowth(TopicNode topic, int activeMembers) {
    if (topic.replicas() > activeMembers) {
      throw new GyreException(
          ErrorCode.LIMIT_EXCEEDED,
          "%s cannot have %d replicas: each needs a broker, and the ring has %d that can take one. Start more first."
              .formatted(topic.name(), topic.replicas(), activeMembers));
    }
  }

  static void checkRoom(CatalogNode catalog, TopicNode topic) {
    CatalogNode after = catalog.plus(topic);
    if (after.topics() > MAX_TOPICS || after.partitions() > MAX_CLUSTER_PARTITIONS) {
      throw new GyreException(
          ErrorCode.LIMIT_EXCEEDED,
          ("%s cannot have %d partitions: without it the cluster has %d of at most %d topics, and %d of"
                  + " at most %d partitions. Delete a topic, or ask for fewer partitions.")
              .formatted(
                  topic.name(),
                  topic.partitions(),
                  catalog.topics(),
                  MAX_TOPICS,
                  catalog.partitions(),
                  MAX_CLUSTER_PARTITIONS));
    }
  }
}
