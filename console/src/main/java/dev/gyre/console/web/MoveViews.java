package dev.gyre.console.web;

import dev.gyre.client.Adjustment;
import dev.gyre.client.Move;
import dev.gyre.client.RebalancePlan;
import dev.gyre.client.RebalanceStatus;
import dev.gyre.console.report.Balance;
import dev.gyre.console.report.MoveSummary;
import dev.gyre.protocol.message.RingChange;
import dev.gyre.protocol.message.RingInfo;
import dev.gyre.ring.Member;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** The moves that are under way, and those that a change would bring. */
final class MoveViews {
  private static final int MAX_LISTED = 2_000;

  /** The copies that go from one broker to another. */
  record Flow(int from, int to, int count) {}

  /** The sums and the flows, largest first, are of all the moves. */
  record Copies(String summary, long bytes, long copied, List<Flow> flows, Some<Move> moves) {
    static Copies of(List<Move> moves, List<Adjustment> adjustments) {
      return new Copies(
          MoveSummary.of(moves, adjustments),
          MoveSummary.sum(moves, Move::bytes),
          MoveSummary.sum(moves, Move::copied),
          moves.stream()
              .collect(Collectors.groupingBy(move -> List.of(move.from(), move.to())))
              .values()
              .stream()
              .map(same -> new Flow(same.get(0).from(), same.get(0).to(), same.size()))
              .sorted(Comparator.comparingInt(Flow::count).reversed())
              .toList(),
          Some.of(moves, MAX_LISTED, move -> move));
    }
  }

  /**
   * As {@link RebalanceStatus}.
   *
   * @param throttle null for none
   */
  record Status(
      Copies copies,
      boolean planning,
      boolean paused,
      @Nullable Long throttle,
      List<Integer> dropping,
      List<String> notes) {}

  record Preview(
      Copies copies,
      List<String> warnings,
      RingInfo before,
      RingInfo after,
      String balanceBefore,
      String balanceAfter,
      RingViews.Vnodes vnodes) {}

  private MoveViews() {}

  static Status moves(Call call) {
    RebalanceStatus status = call.admin().rebalanceStatus();
    return new Status(
        Copies.of(status.moves(), status.adjustments()),
        status.planning(),
        status.paused(),
        status.throttle() == RebalanceStatus.UNLIMITED ? null : status.throttle(),
        status.dropping(),
        status.notes());
  }

  static Preview preview(Call call) {
    Optional<Integer> drained = call.optional("drain", Integer::valueOf);
    if (drained.isPresent() == call.request().parameter("add").isPresent()) {
      throw Call.refuse("A preview needs either add or drain, with a broker's id.");
    }
    RebalancePlan plan =
        drained.isPresent()
            ? call.admin()
                .planRebalance(new RingChange(List.of(drained.get()), List.of(), Map.of()))
            : call.admin().planJoin(newcomer(call));
    return new Preview(
        Copies.of(plan.moves(), plan.adjustments()),
        plan.shortages().stream().map(MoveSummary::of).toList(),
        plan.before(),
        plan.after(),
        Balance.of(plan.before()),
        Balance.of(plan.after()),
        RingViews.Vnodes.of(plan.after()));
  }

  private static Member newcomer(Call call) {
    try {
      return new Member(
          call.required("add", Integer::valueOf),
          call.request().parameter("rack").orElse(""),
          call.optional("weight", Double::valueOf).orElse(1.0));
    } catch (IllegalArgumentException pastLimit) {
      throw Call.refuse(String.valueOf(pastLimit.getMessage()));
    }
  }
}
