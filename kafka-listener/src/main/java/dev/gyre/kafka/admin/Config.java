package dev.gyre.kafka.admin;

import static org.apache.kafka.common.config.ConfigDef.Range.atLeast;
import static org.apache.kafka.common.config.ConfigDef.Range.between;
import static org.apache.kafka.common.config.ConfigDef.Type.BOOLEAN;
import static org.apache.kafka.common.config.ConfigDef.Type.DOUBLE;
import static org.apache.kafka.common.config.ConfigDef.Type.INT;
import static org.apache.kafka.common.config.ConfigDef.Type.LIST;
import static org.apache.kafka.common.config.ConfigDef.Type.LONG;
import static org.apache.kafka.common.config.ConfigDef.Type.STRING;

import dev.gyre.broker.settings.Text;
import dev.gyre.protocol.ErrorCode;
import dev.gyre.protocol.GyreException;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.apache.kafka.common.config.ConfigDef;
import org.apache.kafka.common.config.ConfigDef.ValidList;
import org.apache.kafka.common.config.ConfigDef.Validator;
import org.apache.kafka.common.config.ConfigException;
import org.jspecify.annotations.Nullable;

/**
 * One of Kafka's topic settings, and how Gyre treats it.
 *
 * @param fallback Kafka's text for what holds while it is not set; null for one that Kafka 4 has
 *     dropped, and for one whose value comes from Gyre's settings
 * @param range the values that make sense in Kafka, if not all of the type's do
 * @param whyFixed if Gyre can honour only one value, the reason
 */
record Config(
    String name,
    ConfigDef.Type type,
    @Nullable String fallback,
    @Nullable Validator range,
    @Nullable String whyFixed) {
  static final String POLICY = "cleanup.policy";
  static final String COMPACT = "compact";
  static final String DELETE = "delete";

  private static final String NO_LIMIT = Long.toString(Long.MAX_VALUE);
  private static final String ANY_TIME = "Gyre accepts a record whatever its timestamp";
  private static final Map<String, Config> ALL = new TreeMap<>();

  static {
    mapped(POLICY, LIST, ValidList.in(COMPACT, DELETE));
    mapped("retention.ms", LONG, atLeast(-1));
    mapped("retention.bytes", LONG, null);
    mapped("max.message.bytes", INT, atLeast(0));
    mapped("min.insync.replicas", INT, atLeast(1));
    mapped("segment.bytes", INT, atLeast(1));
    mapped("delete.retention.ms", LONG, atLeast(0));
    mapped("max.compaction.lag.ms", LONG, atLeast(1));

    fixed("message.timestamp.type", STRING, "CreateTime", "Gyre keeps the producer's timestamps");
    fixed("message.timestamp.before.max.ms", LONG, NO_LIMIT, ANY_TIME);
    fixed("message.timestamp.after.max.ms", LONG, NO_LIMIT, ANY_TIME);
    fixed("message.timestamp.difference.max.ms", LONG, NO_LIMIT, ANY_TIME);
    fixed("compression.type", STRING, "producer", "Gyre stores batches as they were compressed");
    fixed(
        "unclean.leader.election.enable",
        BOOLEAN,
        "false",
        "only `gyre recover` elects a replica that may lack records");
    fixed("remote.storage.enable", BOOLEAN, "false", "Gyre has no tiered storage");
    fixed("min.compaction.lag.ms", LONG, "0", "Gyre may compact any committed record");
    fixed(
        "max.decompressed.message.bytes",
        INT,
        "2147483639",
        "max.message.bytes is a topic's only limit on size");
    fixed("errors.deadletterqueue.group.enable", BOOLEAN, "false", "Gyre has no share groups");

    hint("segment.ms", LONG, "604800000", atLeast(1));
    hint("segment.jitter.ms", LONG, "0", atLeast(0));
    hint("segment.index.bytes", INT, "10485760", atLeast(4));
    hint("index.interval.bytes", INT, "4096", atLeast(0));
    hint("flush.messages", LONG, NO_LIMIT, atLeast(1));
    hint("flush.ms", LONG, NO_LIMIT, atLeast(0));
    hint("file.delete.delay.ms", LONG, "60000", atLeast(0));
    hint("min.cleanable.dirty.ratio", DOUBLE, "0.5", between(0, 1));
    hint("preallocate", BOOLEAN, "false", null);
    hint("leader.replication.throttled.replicas", LIST, "", null);
    hint("follower.replication.throttled.replicas", LIST, "", null);
    hint("message.format.version", STRING, null, null);
    hint("message.downconversion.enable", BOOLEAN, null, null);

    // In Kafka too, these do nothing while compression.type and remote.storage.enable are as above.
    hint("compression.gzip.level", INT, "-1", between(-1, 9));
    hint("compression.lz4.level", INT, "9", between(1, 17));
    hint("compression.zstd.level", INT, "3", between(-131_072, 22));
    hint("local.retention.ms", LONG, "-2", atLeast(-2));
    hint("local.retention.bytes", LONG, "-2", atLeast(-2));
    hint("remote.copy.lag.ms", LONG, "0", atLeast(-1));
    hint("remote.copy.lag.bytes", LONG, "-1", atLeast(-1));
    hint("remote.log.copy.disable", BOOLEAN, "false", null);
    hint("remote.log.delete.on.disable", BOOLEAN, "false", null);
  }

  static Collection<Config> all() {
    return ALL.values();
  }

  static Config named(String name) {
    Config config = ALL.get(name);
    if (config == null) {
      throw refusal(
          "Kafka has no topic setting %s. Gyre's own are set with `gyre topic alter`."
              .formatted(Text.quote(name)));
    }
    return config;
  }

  /** The value as Kafka would describe it, unless it is refused. */
  String accept(@Nullable String text) {
    if (text == null) {
      throw refusal(name + " needs a value.");
    }
    String value;
    try {
      Object parsed = ConfigDef.parseType(name, text, type);
      if (parsed instanceof List<?> list) {
        parsed = list.stream().distinct().toList();
      }
      if (range != null) {
        range.ensureValid(name, parsed);
      }
      value = ConfigDef.convertToString(parsed, type);
    } catch (ConfigException e) {
      throw refusal(
          "%s cannot be %s: it takes a value of type %s%s."
              .formatted(name, Text.quote(text), type, range == null ? "" : " in " + range));
    }
    if (whyFixed != null && !value.equals(fallback)) {
      throw refusal(
          "%s cannot be %s: %s. Leave it out, or set it to %s."
              .formatted(name, Text.quote(text), whyFixed, fallback));
    }
    return value;
  }

  static List<String> items(String list) {
    return Stream.of(list.split(",")).map(String::strip).filter(item -> !item.isEmpty()).toList();
  }

  static GyreException refusal(String message) {
    return new GyreException(ErrorCode.INVALID_SETTING, message);
  }

  private static void mapped(String name, ConfigDef.Type type, @Nullable Validator range) {
    ALL.put(name, new Config(name, type, null, range, null));
  }

  private static void fixed(String name, ConfigDef.Type type, String value, String why) {
    ALL.put(name, new Config(name, type, value, null, why));
  }

  private static void hint(
      String name, ConfigDef.Type type, @Nullable String fallback, @Nullable Validator range) {
    ALL.put(name, new Config(name, type, fallback, range, null));
  }
}
