package dev.gyre.cli.rebalance;

import static dev.gyre.broker.settings.Units.formatBytes;

import dev.gyre.cli.shell.Table;
import dev.gyre.client.Adjustment;
import dev.gyre.client.Move;
import dev.gyre.client.RebalanceStatus;
import java.util.ArrayList;
import java.util.List;

/** The words for moves that plans, statuses and progress share. */
final class MoveText {
  /** The rows of a table that is not asked for in full. */
  static final int SOME_ROWS = 40;

  private MoveText() {}

  /**
   * The first rows of a table of copies and of one of adjustments, each with a blank line after.
   */
  static List<String> tables(List<Move> moves, List<Adjustment> adjustments, int rows) {
    boolean begun = moves.stream().anyMatch(move -> move.copied() > 0);
    var copies =
        begun
            ? new Table("PARTITION", "FROM", "TO", "SIZE", "COPIED")
            : new Table("PARTITION", "FROM", "TO", "SIZE");
    for (Move move : moves.subList(0, Math.min(rows, moves.size()))) {
      String name = move.topic() + "/" + move.partition();
      if (begun) {
        copies.row(name, move.from(), move.to(), size(move.bytes()), size(move.copied()));
      } else {
        copies.row(name, move.from(), move.to(), size(move.bytes()));
      }
    }
    var others = new Table("PARTITION", "REPLICAS", "AFTER", "CHANGE");
    adjustments.stream()
        .limit(rows)
        .forEach(
            one ->
                others.row(one.topic() + "/" + one.partition(), one.from(), one.to(), kind(one)));
    var lines = new ArrayList<>(section(copies, moves.size(), rows));
    lines.addAll(section(others, adjustments.size(), rows));
    return lines;
  }

  static int unfinished(RebalanceStatus status) {
    return status.moves().size() + status.adjustments().size();
  }

  static String dropping(RebalanceStatus status) {
    return "Replaced copies are yet to be dropped on " + brokers(status.dropping()) + ".";
  }

  static String speed(long throttle) {
    return throttle == RebalanceStatus.UNLIMITED ? "unlimited" : formatBytes(throttle) + "/s";
  }

  static String brokers(List<Integer> ids) {
    return (ids.size() == 1 ? "broker " : "brokers ") + Table.cell(ids);
  }

  private static List<String> section(Table table, int total, int rows) {
    if (total == 0) {
      return List.of();
    }
    var lines = new ArrayList<>(table.lines());
    if (total > rows) {
      lines.add("... and " + (total - rows) + " more. With --json, all are listed.");
    }
    lines.add("");
    return lines;
  }

  private static String kind(Adjustment adjustment) {
    if (adjustment.to().size() < adjustment.from().size()) {
      return "shrink";
    }
    return adjustment.to().equals(adjustment.from()) ? "turn-back" : "leader";
  }

  private static String size(long bytes) {
    return bytes == Move.UNKNOWN ? "" : formatBytes(bytes);
  }
}
