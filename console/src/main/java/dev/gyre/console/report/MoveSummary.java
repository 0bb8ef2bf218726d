package dev.gyre.console.report;

import static dev.gyre.broker.settings.Units.formatBytes;

import dev.gyre.client.Adjustment;
import dev.gyre.client.Move;
import dev.gyre.client.RebalancePlan.Shortage;
import java.util.ArrayList;
import java.util.List;
import java.util.function.ToLongFunction;

/** What some moves amount to. */
public final class MoveSummary {
  private MoveSummary() {}

  /** Such as "9 replicas to copy (1.5GB), and 2 partitions to change without a copy." */
  public static String of(List<Move> moves, List<Adjustment> adjustments) {
    var parts = new ArrayList<String>();
    if (!moves.isEmpty()) {
      long unknown = moves.stream().filter(move -> move.bytes() == Move.UNKNOWN).count();
      long copied = sum(moves, Move::copied);
      parts.add(
          "%s to copy (%s%s%s)"
              .formatted(
                  Words.count(moves.size(), "replica"),
                  formatBytes(sum(moves, Move::bytes)),
                  copied == 0 ? "" : ", of which " + formatBytes(copied) + " is there",
                  unknown == 0
                      ? ""
                      : ", not counting " + unknown + " whose leader does not answer"));
    }
    if (!adjustments.isEmpty()) {
      parts.add(Words.count(adjustments.size(), "partition") + " to change without a copy");
    }
    return parts.isEmpty() ? "Nothing to move." : String.join(", and ", parts) + ".";
  }

  public static String of(Shortage shortage) {
    return "Broker %s would receive %s, and has room for %s. It copies only what fits, and its other moves wait."
        .formatted(
            shortage.broker(),
            formatBytes(shortage.neededBytes()),
            formatBytes(Math.max(0, shortage.spareBytes())));
  }

  /** It leaves out the sizes that are not known. */
  public static long sum(List<Move> moves, ToLongFunction<Move> bytes) {
    return moves.stream().mapToLong(bytes).filter(known -> known > 0).sum();
  }
}
