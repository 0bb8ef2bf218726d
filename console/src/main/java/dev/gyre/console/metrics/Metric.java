package dev.gyre.console.metrics;

import static dev.gyre.console.metrics.Metric.Type.COUNTER;
import static dev.gyre.console.metrics.Metric.Type.GAUGE;
import static dev.gyre.console.metrics.Metric.Type.HISTOGRAM;

import io.micrometer.core.instrument.Tags;
import java.util.List;
import java.util.Locale;

/** Every metric of Gyre's own, in the order of the reference page, which is made from this. */
enum Metric {
  CLUSTER_BROKERS(GAUGE, "Brokers on the ring."),
  CLUSTER_BROKERS_DOWN(GAUGE, "Brokers on the ring that are not running, or are stopping."),
  CLUSTER_TOPICS(GAUGE, "Topics, without the one that holds the groups."),
  CLUSTER_PARTITIONS(GAUGE, "Partitions, with those that hold the groups."),
  CLUSTER_PARTITIONS_OFFLINE(GAUGE, "Partitions that have no running leader."),
  CLUSTER_PARTITIONS_UNDER_REPLICATED(
      GAUGE, "Partitions with a replica that is down or not in sync, other than a move's target."),
  CLUSTER_PARTITIONS_UNDER_MIN_IN_SYNC(
      GAUGE, "Partitions that have a leader, and too few replicas in sync to take writes."),
  CLUSTER_PARTITIONS_MOVING(GAUGE, "Partitions whose move is planned or under way."),
  CLUSTER_MOVES_PAUSED(GAUGE, "1 while automatic moves, healing included, are paused."),

  BROKER_IDENTITY(
      GAUGE, "Always 1. The labels say which broker this is.", "broker", "rack", "cluster_id"),
  BROKER_READY(GAUGE, "1 while `/ready` answers 200."),
  BROKER_CONTROLLER(GAUGE, "1 while this broker is the controller."),
  BROKER_ZOOKEEPER_CONNECTED(GAUGE, "1 while this broker is connected to ZooKeeper."),
  BROKER_LEADERS(GAUGE, "Partitions that this broker leads."),
  BROKER_REPLICAS(GAUGE, "Partitions that this broker holds."),
  BROKER_REPLICAS_BEHIND(GAUGE, "Partitions in which this broker has yet to catch up."),
  BROKER_IN_SYNC_DROPS_TOTAL(COUNTER, "Times that this broker has dropped out of an in-sync set."),
  BROKER_INCOMING_COPIES(GAUGE, "Partitions that moves are copying to this broker."),
  BROKER_INCOMING_BYTES(GAUGE, "How much of those it has so far."),

  RECEIVED_RECORDS_TOTAL(COUNTER, "Records acknowledged to producers."),
  RECEIVED_BYTES_TOTAL(COUNTER, "Bytes of those, as stored."),
  SENT_BYTES_TOTAL(COUNTER, "Bytes read for consumers, as stored."),
  REFUSED_BATCHES_TOTAL(
      COUNTER, "Producers' batches that were not acknowledged. Many are sent again.", "reason"),
  REQUEST_SECONDS(
      HISTOGRAM,
      "From reading a request until its reply is ready. A fetch includes its wait for records.",
      "listener",
      "request"),

  JOURNAL_SYNC_SECONDS(HISTOGRAM, "One write to the journal, with its sync."),
  JOURNAL_WRITTEN_BYTES_TOTAL(COUNTER, "Bytes synced to the journal, as leader or follower."),
  JOURNAL_HELD_BYTES(GAUGE, "Full journal files that wait for a checkpoint."),
  JOURNAL_LIMIT_BYTES(GAUGE, "How much may be held before writes wait."),
  DISK_STORED_BYTES(GAUGE, "Records in this broker's partitions."),
  DISK_FREE_BYTES(GAUGE, "Free space where the data directory is."),
  DISK_MIN_FREE_BYTES(GAUGE, "The `min-free-space` below which writes are refused."),

  CONNECTIONS(GAUGE, "Open connections. Other brokers' count as native.", "listener"),
  CONNECTIONS_LIMIT(GAUGE, "How many the native and Kafka listeners take together."),
  REFUSED_CONNECTIONS_TOTAL(COUNTER, "Connections turned away at a limit.", "listener"),
  REFUSED_LOGINS_TOTAL(COUNTER, "Logins that were refused, on all listeners."),
  MEMORY_USED_BYTES(GAUGE, "What is taken of `request-memory` and `delivery-memory`.", "budget"),
  MEMORY_LIMIT_BYTES(GAUGE, "Those two settings.", "budget"),
  TLS_EXPIRY_TIMESTAMP_SECONDS(GAUGE, "When the certificate in force expires, if there is one."),

  TOPIC_RECEIVED_RECORDS_TOTAL(COUNTER, "Records acknowledged to producers.", "topic"),
  TOPIC_RECEIVED_BYTES_TOTAL(COUNTER, "Bytes of those, as stored.", "topic"),
  TOPIC_SENT_BYTES_TOTAL(COUNTER, "Bytes read for consumers, as stored.", "topic"),
  TOPIC_STORED_BYTES(GAUGE, "Records in this broker's partitions of the topic.", "topic"),

  GROUP_MEMBERS(GAUGE, "The group's members.", "group"),
  GROUP_LAG_RECORDS(
      GAUGE, "Offsets that the group has yet to commit, over all partitions.", "group", "topic"),
  GROUP_MISSED_RECORDS(
      GAUGE, "Offsets among those that were deleted before it had them.", "group", "topic"),

  METRICS_OMITTED(
      GAUGE,
      "What this scrape leaves out: a `topic` or `group` beyond the limit, or a `lag` that a"
          + " broker did not answer for.",
      "what");

  enum Type {
    GAUGE,
    COUNTER,
    HISTOGRAM
  }

  final Type type;
  final String help;

  @SuppressWarnings("ImmutableEnumChecker") // List.of is immutable.
  final List<String> labels;

  Metric(Type type, String help, String... labels) {
    this.type = type;
    this.help = help;
    this.labels = List.of(labels);
  }

  /** As Prometheus knows it. */
  String fullName() {
    return "gyre_" + text(this);
  }

  /** One value for each label. */
  Tags tags(Object... values) {
    Tags tags = Tags.empty();
    for (int i = 0; i < labels.size(); i++) {
      tags = tags.and(labels.get(i), text(values[i]));
    }
    return tags;
  }

  static String text(Object value) {
    return value instanceof Enum<?> constant
        ? constant.name().toLowerCase(Locale.ROOT)
        : value.toString();
  }
}
