package dev.gyre.cli.rebalance;

import dev.gyre.client.Move;
import dev.gyre.client.RebalanceStatus;
import dev.gyre.console.report.Balance;
import dev.gyre.console.report.MoveSummary;
import dev.gyre.protocol.message.RingInfo.MemberInfo;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;

/** The state of rebalancing, as people read it. */
public final class StatusText {
  private StatusText() {}

  static List<String> of(RebalanceStatus status) {
    List<Move> begunFirst =
        status.moves().stream().sorted(Comparator.comparing(move -> move.copied() <= 0)).toList();
    var lines =
        new ArrayList<>(MoveText.tables(begunFirst, status.adjustments(), MoveText.SOME_ROWS));
    if (MoveText.unfinished(status) > 0) {
      lines.add(
          MoveSummary.of(status.moves(), status.adjustments())
              + " Throttle: %s.".formatted(MoveText.speed(status.throttle())));
    } else if (!status.planning()) {
      lines.add("No moves are under way.");
    }
    if (status.planning()) {
      lines.add("A plan is due, so moves may be missing here.");
    }
    if (!status.dropping().isEmpty()) {
      lines.add(MoveText.dropping(status));
    }
    lines.add(Balance.of(status.ring()));
    lines.addAll(RingText.drained(status.ring()));
    lines.addAll(concerns(status));
    return lines;
  }

  /** What keeps the cluster from balancing or healing itself. */
  public static List<String> concerns(RebalanceStatus status) {
    var lines = new ArrayList<>(Blockage.lines(status.moves(), status.adjustments()));
    if (status.paused()) {
      lines.add(
          "Automatic moves are paused: a new broker gets no share, and a lost one's replicas are not rebuilt. `gyre rebalance --resume` allows them again.");
    }
    lines.addAll(status.notes());
    return lines;
  }

  /** A cancel turns moves back, and leaves the ring as it is. */
  static List<String> unfinishedDrains(RebalanceStatus status) {
    return status.ring().members().stream()
        .filter(MemberInfo::isDraining)
        .map(
            member ->
                "Broker %s stays off the ring with what it holds, and is not safe to stop. `gyre rebalance --undrain %1$s` puts it back."
                    .formatted(member.id()))
        .toList();
  }
}
