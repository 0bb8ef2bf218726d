package dev.gyre.kafka.admin;

import dev.gyre.broker.cluster.TopicSetup;
import dev.gyre.broker.settings.ClusterSettings;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.apache.kafka.common.config.ConfigDef;
import org.apache.kafka.common.requests.DescribeConfigsResponse.ConfigSource;
import org.jspecify.annotations.Nullable;

/**
 * A setting as Kafka's clients see it. MirrorMaker copies by the source.
 *
 * @param fallback what would hold if it were not set
 */
record Described(
    String name,
    ConfigDef.Type type,
    String value,
    ConfigSource source,
    @Nullable String fallback) {
  static List<Described> topic(TopicSetup setup, int replicas) {
    Map<String, String> set = Translation.overrides(setup);
    Map<String, String> defaults = Translation.defaults(replicas);
    List<Described> all = new ArrayList<>();
    for (Config config : Config.all()) {
      String value = set.get(config.name());
      String fallback = defaults.get(config.name());
      if (value != null) {
        all.add(
            new Described(
                config.name(), config.type(), value, ConfigSource.TOPIC_CONFIG, fallback));
      } else if (fallback != null) {
        all.add(byDefault(config.name(), config.type(), fallback));
      }
    }
    return all;
  }

  /** The few that tools and frameworks ask a broker for. */
  static List<Described> broker(ClusterSettings cluster) {
    return List.of(
        shared("auto.create.topics.enable", ConfigDef.Type.BOOLEAN, cluster.autoCreateTopics()),
        shared("default.replication.factor", ConfigDef.Type.INT, cluster.defaultReplicas()),
        shared("num.partitions", ConfigDef.Type.INT, cluster.defaultPartitions()),
        byDefault("log.cleanup.policy", ConfigDef.Type.LIST, Config.DELETE),
        byDefault("log.retention.ms", ConfigDef.Type.LONG, Quantity.RETENTION.in(Map.of())),
        byDefault("message.max.bytes", ConfigDef.Type.INT, Quantity.MAX_RECORD_SIZE.in(Map.of())));
  }

  private static Described shared(String name, ConfigDef.Type type, Object value) {
    return new Described(
        name, type, value.toString(), ConfigSource.DYNAMIC_DEFAULT_BROKER_CONFIG, null);
  }

  private static Described byDefault(String name, ConfigDef.Type type, Object value) {
    return new Described(name, type, value.toString(), ConfigSource.DEFAULT_CONFIG, null);
  }
}
