package dev.gyre.cli.admin;

import static dev.gyre.cli.admin.TopicCommand.known;

import dev.gyre.broker.settings.Units;
import dev.gyre.cli.shell.Table;
import dev.gyre.client.TopicDescription;
import dev.gyre.client.TopicDescription.Partition;
import dev.gyre.ring.KeyRange;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.stream.Stream;

/** A topic's description as text. It does no I/O. */
final class TopicText {
  private static final int MAX_SEALED = 10;
  private static final List<String> HEADINGS =
      List.of("PARTITION", "LEADER", "REPLICAS", "IN-SYNC", "START", "END", "SIZE");
  private static final List<String> LINEAGE_HEADINGS =
      List.of("KEYS", "PARENTS", "CHILDREN", "STATE");

  private TopicText() {}

  /** Without {@code all}, only the youngest sealed partitions are listed. */
  static List<String> of(TopicDescription topic, boolean all) {
    List<String> lines = new ArrayList<>(List.of("Topic " + topic.name()));
    topic.settings().forEach((key, value) -> lines.add("  " + key + "=" + value));
    lines.add("");
    List<Partition> ended =
        topic.partitions().stream()
            .filter(Partition::sealed)
            .sorted(Comparator.comparingInt(partition -> -partition.id()))
            .toList();
    int shown = all ? ended.size() : Math.min(MAX_SEALED, ended.size());
    // By their keys, so that those which can be merged stand together.
    Stream<Partition> open =
        topic.partitions().stream()
            .filter(partition -> !partition.sealed())
            .sorted(Comparator.comparing(Partition::range, KeyRange.ORDER));
    boolean withLineage =
        topic.partitions().stream().anyMatch(partition -> !partition.children().isEmpty());
    var table =
        new Table(
            Stream.concat(
                    HEADINGS.stream(), withLineage ? LINEAGE_HEADINGS.stream() : Stream.empty())
                .toArray(String[]::new));
    Stream.concat(open, ended.stream().limit(shown))
        .forEach(partition -> table.row(cells(partition, withLineage).toArray()));
    lines.addAll(table.lines());
    if (shown < ended.size()) {
      long bytes =
          ended.stream().skip(shown).mapToLong(partition -> Math.max(0, partition.bytes())).sum();
      lines.add(
          "Older sealed partitions: %s, which hold %s. --all lists them."
              .formatted(ended.size() - shown, Units.formatBytes(bytes)));
    }
    topic.partitions().stream()
        .filter(partition -> partition.problem() != null)
        .forEach(
            partition -> lines.add("Partition " + partition.id() + ": " + partition.problem()));
    return lines;
  }

  /** The original partition, and the first and the last point. */
  static String range(KeyRange range) {
    return "%s:%08x-%08x".formatted(range.root(), range.from(), range.to() - 1);
  }

  private static List<Object> cells(Partition partition, boolean withLineage) {
    var cells =
        new ArrayList<Object>(
            List.of(
                partition.id(),
                known(partition.leader()),
                partition.replicas(),
                partition.inSync(),
                known(partition.startOffset()),
                known(partition.endOffset()),
                partition.bytes() < 0 ? "" : Units.formatBytes(partition.bytes())));
    if (withLineage) {
      String unsealed = partition.children().isEmpty() ? "open" : "sealing";
      cells.addAll(
          List.of(
              range(partition.range()),
              partition.parents(),
              partition.children(),
              partition.sealed() ? "sealed" : unsealed));
    }
    return cells;
  }
}
