package dev.gyre.cli.rebalance;

import static dev.gyre.cli.rebalance.Samples.MB;
import static dev.gyre.cli.rebalance.Samples.blocked;
import static dev.gyre.cli.rebalance.Samples.member;
import static dev.gyre.cli.rebalance.Samples.move;
import static dev.gyre.cli.rebalance.Samples.ring;
import static dev.gyre.cli.rebalance.Samples.status;
import static org.assertj.core.api.Assertions.assertThat;

import dev.gyre.client.Adjustment;
import dev.gyre.client.Move;
import dev.gyre.client.RebalancePlan;
import dev.gyre.client.RebalancePlan.Shortage;
import dev.gyre.console.report.Balance;
import dev.gyre.protocol.message.LoadInfo;
import dev.gyre.protocol.message.RingInfo;
import dev.gyre.protocol.message.RingInfo.MemberInfo;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class TextTest {
  @Test
  void aPlanShowsItsMovesTheBalanceAndWhatDoesNotFit() {
    var plan =
        new RebalancePlan(
            List.of(move(0, 30 * MB, 0), move(1, Move.UNKNOWN, 0)),
            List.of(new Adjustment("t", 2, List.of(1, 2), List.of(2, 1), "")),
            List.of(new Shortage(2, 30 * MB, -5)),
            ring(member(1, 2, 0), member(2, 1, 3)),
            ring(member(2, 3, 3)),
            LoadInfo.NONE);

    assertThat(String.join("\n", PlanText.of(plan, 10 * MB, 40)))
        .isEqualTo(
            """
            PARTITION  FROM  TO  SIZE
            t/0        1     2   30MB
            t/1        1     2   -

            PARTITION  REPLICAS  AFTER  CHANGE
            t/2        1,2       2,1    leader

            BROKER  WEIGHT  LEADERS  REPLICAS  REPLICA-SHARE  RECEIVES
            1       0       2->0     2->0      0              -
            2       1       1->3     1->3      3              30MB

            Before: Broker 1 is draining, and still holds 2 replicas.
            After:  Every broker is within one replica and one leader of its share.
            2 replicas to copy (30MB, not counting 1 whose leader does not answer), and 1 partition \
            to change without a copy. At 10MB/s, that takes 3s or more.\
            """);
    assertThat(PlanText.warnings(plan))
        .singleElement()
        .asString()
        .startsWith("Broker 2 would receive 30MB, and has room for 0B.");
  }

  @Test
  void fiftyThousandBlockedMovesFitOnAPageWithTheCommonestProblemFirst() {
    Move[] moves =
        IntStream.range(0, 50_000)
            .mapToObj(i -> blocked(i, i < 10_000 ? "Problem " + i : "No room."))
            .toArray(Move[]::new);

    assertThat(StatusText.of(status(moves)))
        .hasSizeLessThan(55)
        .containsSubsequence(
            "... and 49960 more. With --json, all are listed.",
            "Cannot move t/10000 and 39999 more. No room.",
            "Cannot move t/0. Problem 0");
  }

  @Test
  void theRingTellsLostDrainingAndDrainedBrokersApart() {
    var lost = new MemberInfo(3, "", 1, 256, false, true, 0, 0, 0, 0);
    var ring =
        new RingInfo(7, 256, List.of(member(1, 1, 0), member(2, 3, 4), lost), List.of(4), 2, 5);

    assertThat(String.join("\n", RingText.of(ring)))
        .containsPattern("(?m)^1 .* draining\n2 .* 3 +3 +4 +4 +member\n3 .* no .* lost$")
        .contains(
            "Broker 1 is draining, and still holds 1 replica.",
            "pinned by load: 2. Sealed: 5.",
            "safe to stop: broker 4.");
  }

  @Test
  void theBalanceNamesTheBrokerFurthestFromItsShare() {
    assertThat(Balance.of(ring(member(1, 5, 4.5), member(2, 4, 4.5))))
        .startsWith("Every broker is within");
    assertThat(Balance.of(ring(member(1, 5, 3), member(2, 4, 3), member(3, 0, 3))))
        .isEqualTo("Broker 3 is furthest from its share: it holds 0 replicas, and its share is 3.");
  }
}
