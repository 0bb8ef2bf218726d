package dev.gyre.cli.rebalance;

import static dev.gyre.cli.rebalance.Samples.MB;
import static dev.gyre.cli.rebalance.Samples.SECOND;
import static dev.gyre.cli.rebalance.Samples.blocked;
import static dev.gyre.cli.rebalance.Samples.member;
import static dev.gyre.cli.rebalance.Samples.move;
import static dev.gyre.cli.rebalance.Samples.ring;
import static dev.gyre.cli.rebalance.Samples.status;
import static org.assertj.core.api.Assertions.assertThat;

import dev.gyre.client.RebalanceStatus;
import dev.gyre.protocol.message.RingInfo;
import java.util.List;
import org.junit.jupiter.api.Test;

class GivingUpTest {
  private static final RebalanceStatus STUCK =
      status(blocked(0, "No room."), blocked(1, "No room."));

  private final Stall stall = new Stall();

  @Test
  void itNamesTheCauseOnceAllMovesHaveBeenBlockedForHalfAMinute() {
    assertThat(stall.check(STUCK, 100 * SECOND)).isEmpty();
    assertThat(stall.check(STUCK, 129 * SECOND)).isEmpty();
    assertThat(stall.check(STUCK, 130 * SECOND).orElseThrow())
        .contains("t/0 and 1 more", "No room.", "stay stored");
  }

  @Test
  void oneMoveThatCanGoOnKeepsTheWaitAliveAndResetsTheClock() {
    RebalanceStatus partly = status(blocked(0, "No room."), move(1, MB, 0));
    stall.check(STUCK, 0);

    assertThat(stall.check(partly, 20 * SECOND)).isEmpty();
    assertThat(stall.check(partly, 900 * SECOND)).isEmpty();
    assertThat(stall.check(STUCK, 901 * SECOND)).isEmpty();
  }

  @Test
  void copiesThatAreNeverDroppedEndTheWait() {
    RebalanceStatus dropping = status(ring(), List.of(3));
    stall.check(dropping, 0);

    assertThat(stall.check(dropping, 119 * SECOND)).isEmpty();
    assertThat(stall.check(dropping, 120 * SECOND).orElseThrow()).contains("kept on broker 3");
  }

  @Test
  void aDrainFailsWhenReplicasAreLeftWithoutMovesOrItIsUndone() {
    RingInfo draining = ring(member(1, 2, 0));

    assertThat(Rebalancer.obstacleToDrain(1, status(draining, List.of(), move(0, MB, 0))))
        .isEmpty();
    assertThat(Rebalancer.obstacleToDrain(1, status(draining, List.of(1)))).isEmpty();
    assertThat(Rebalancer.obstacleToDrain(1, status(draining, List.of())).orElseThrow())
        .contains("still holds 2 replicas");
    assertThat(
            Rebalancer.obstacleToDrain(1, status(ring(member(1, 2, 2)), List.of())).orElseThrow())
        .contains("back on the ring");
  }
}
