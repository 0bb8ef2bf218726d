package dev.gyre.cli.admin;

import dev.gyre.broker.settings.TopicSettings;
import dev.gyre.broker.settings.Units;
import dev.gyre.cli.shell.Table;
import dev.gyre.console.report.HotSpots;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;

/** Puts hot spots and their remedies into words. It does no I/O. */
final class HotText {
  private static final int MAX_PARTITIONS = 20;
  private static final int MAX_KEYS = 10;
  private static final int MAX_REMEDIES = 5;
  private static final double BUSY_OVER_MEAN = 1.25;

  private HotText() {}

  static List<String> lines(HotSpots spots, List<String> advice) {
    var lines = new ArrayList<String>();
    lines.add("Topic %s takes %s.".formatted(spots.name(), rate(spots.bytesPerSecond())));
    var partitions = new Table("PARTITION", "LEADER", "RATE", "SHARE", "HOT");
    spots.partitions().stream()
        .limit(MAX_PARTITIONS)
        .forEach(
            row ->
                partitions.row(
                    row.id(),
                    TopicCommand.known(row.leader()),
                    rate(row.bytesPerSecond()),
                    percent(row.share()),
                    row.hot() ? "yes" : ""));
    add(lines, partitions.lines());
    if (spots.partitions().size() > MAX_PARTITIONS) {
      lines.add(
          "%s more take no more than these. --json lists all."
              .formatted(spots.partitions().size() - MAX_PARTITIONS));
    }
    if (!spots.keys().isEmpty()) {
      var keys = new Table("PARTITION", "OF-PARTITION", "OF-TOPIC", "KEY");
      spots.keys().stream()
          .limit(MAX_KEYS)
          .forEach(
              key ->
                  keys.row(
                      key.partition(),
                      percent(key.shareOfPartition()),
                      percent(key.share()),
                      key.quoted()));
      add(lines, keys.lines());
    }
    var brokers = new Table("BROKER", "LEADERS", "RATE", "SHARE");
    spots
        .brokers()
        .forEach(
            row ->
                brokers.row(
                    row.id(), row.leaders(), rate(row.bytesPerSecond()), percent(row.share())));
    add(lines, brokers.lines());
    add(lines, advice);
    return lines;
  }

  /** What the measurements mean, and what to do about it. */
  static List<String> advice(HotSpots spots, TopicSettings settings) {
    var advice = new ArrayList<String>();
    List<Integer> unknown =
        spots.partitions().stream()
            .filter(row -> row.problem() != null)
            .map(HotSpots.Partition::id)
            .toList();
    if (!unknown.isEmpty()) {
      advice.add(
          "The shares leave out %s %s, with no measurement. `gyre health` says why."
              .formatted(unknown.size() == 1 ? "partition" : "partitions", Table.cell(unknown)));
    }
    if (spots.bytesPerSecond() == 0) {
      advice.add("No writes were measured in the last 10 to 20 s.");
      return advice;
    }
    List<HotSpots.Partition> hot =
        spots.partitions().stream().filter(HotSpots.Partition::hot).limit(MAX_REMEDIES).toList();
    if (hot.isEmpty()) {
      advice.add("No partition is hot.");
    }
    hot.forEach(
        row ->
            advice.add(
                row.singleKey() ? singleKey(spots, row) : manyKeys(spots.name(), row, settings)));
    HotSpots.Broker busiest = spots.brokers().get(0);
    if (unknown.isEmpty() && canShed(spots, busiest)) {
      advice.add(
          "Broker %s leads %s of this topic's traffic. `gyre rebalance --by-load` evens the brokers out, over all topics."
              .formatted(busiest.id(), percent(busiest.share())));
    }
    return advice;
  }

  /** A move cannot help a broker whose load is one partition's. */
  private static boolean canShed(HotSpots spots, HotSpots.Broker broker) {
    double floor = Math.max(1.0 / spots.brokers().size(), spots.partitions().get(0).share());
    return broker.share() > BUSY_OVER_MEAN * floor;
  }

  private static String singleKey(HotSpots spots, HotSpots.Partition partition) {
    HotSpots.Key key =
        spots.keys().stream()
            .filter(heavy -> heavy.partition() == partition.id())
            .findFirst()
            .orElseThrow();
    return "Partition %s is hot because of a single key: %s is %s of it. No split can cure that, since a key stays in one partition: it only moves the other keys away. Have the producer spread these records over several keys, if they need no common order."
        .formatted(partition.id(), key.quoted(), percent(key.shareOfPartition()));
  }

  private static String manyKeys(
      String topic, HotSpots.Partition partition, TopicSettings settings) {
    String split =
        "`gyre topic split %s %s` halves it, and keeps every key in order."
            .formatted(topic, partition.id());
    String remedy;
    if (settings.elastic()) {
      remedy = split;
    } else if (settings.upkeep().compact()) {
      remedy = "A compacted topic cannot be split. Copy it to one with more partitions.";
    } else {
      remedy =
          "After `gyre topic alter %s --set elastic=true`, which shuts Kafka's clients out, %s"
              .formatted(topic, split);
    }
    return "Partition %s is hot, and no single key is the cause. %s"
        .formatted(partition.id(), remedy);
  }

  private static void add(List<String> lines, List<String> section) {
    lines.add("");
    lines.addAll(section);
  }

  private static String rate(long bytesPerSecond) {
    return bytesPerSecond < 0 ? "" : Units.formatBytes(bytesPerSecond) + "/s";
  }

  private static String percent(double share) {
    return share < 0 ? "" : String.format(Locale.ROOT, "%.1f%%", 100 * share);
  }
}
