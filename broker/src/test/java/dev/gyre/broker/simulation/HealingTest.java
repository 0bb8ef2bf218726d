package dev.gyre.broker.simulation;

import static org.assertj.core.api.Assertions.assertThat;

import dev.gyre.broker.cluster.Orders;
import dev.gyre.zookeeper.Assignment;
import dev.gyre.zookeeper.RingNode;
import java.util.List;
import org.junit.jupiter.api.Test;

/** When brokers that come and go make data move, and when they do not. */
class HealingTest extends MoveStory {
  @Test
  void restartsAloneMoveNothing() {
    beginWith(3);
    Assignment before = assignment();
    for (Machine machine : List.of(a, a, b, c, e, d)) {
      machine.cutPower();
      throughout(18_000, () -> assignment().equals(before));
      machine.start();
      throughout(1_000, () -> assignment().equals(before));
    }
    recover();
    assertThat(world.seen(Sight.BROKER_LOST)).isZero();
  }

  @Test
  void joinsWithinTheSettleTimeMakeOnePlan() {
    begin(Setup.DEFAULT.shaped(3, 12, 3));
    int plans = world.ring.balances;
    for (int i = 0; i < 3; i++) {
      world.join();
      throughout(
          4_500,
          () -> world.histories.stream().allMatch(one -> one.node.assignment().move() == null));
    }
    recover();

    assertThat(world.ring.balances).isEqualTo(plans + 1);
    assertThat(world.machines).extracting(this::replicasOn).containsOnly(6L);
  }

  @Test
  void withoutAutoRebalanceAJoinMovesNothingAndALossIsHealed() {
    begin(SLOW.shaped(3, 4, 3).with("auto-rebalance", "false"));
    write(5);
    Machine joiner = world.join();
    throughout(60_000, () -> replicasOn(joiner) == 0);

    c.kill();
    until(() -> replicasOn(c) == 0);

    assertThat(replicasOn(joiner)).isEqualTo(4);
    assertThat(history.isMatchedBy(joiner)).isTrue();
  }

  @Test
  void anOutageOfAThirdHealsNothingNorDoesTheFirstReturnFromIt() {
    begin(SLOW.shaped(6, 6, 3));
    RingNode before = world.state().ring().node();
    b.kill();
    c.kill();
    throughout(300_000, () -> world.state().ring().node().equals(before));

    b.start();
    throughout(15_000, () -> world.state().ring().node().equals(before));
    until(() -> replicasOn(c) == 0);
  }

  @Test
  void aLostBrokerThatReturnsBeforeItsReplacementIsReadyKeepsItsCopy() {
    beginWith(SLOW.with("auto-rebalance", "false"), 3);
    c.kill();
    untilHalfCopied();
    c.start();

    until(() -> inSync().contains(d) || !hasCopy(c));

    assertThat(history.isMatchedBy(c)).isTrue();
  }

  @Test
  void aLostBrokerThatReturnsAfterItsReplacementKeepsItsCopyWhileTooFewOthersRun() {
    beginWith(SLOW.with("auto-rebalance", "false"), 3);
    c.kill();
    untilRetired(c);
    b.kill();
    d.kill();
    pass(10_000);
    c.start();
    throughout(30_000, () -> hasCopy(c));

    d.start();
    until(() -> !hasCopy(c) && assignment().retired().isEmpty());
  }

  @Test
  void aDeadBrokerIsDrainedWithoutWaitingForHealAfter() {
    beginWith(SLOW.with("heal-after", "never"), 3);
    c.kill();
    pass(10_000);
    world.order(Orders.drain(c.id));
    untilRetired(c);
    assertThat(inSync()).containsExactlyInAnyOrder(a, b, d);
  }

  @Test
  void aLossWithNowhereToHealToLowersNothing() {
    begin(SLOW.shaped(3, 1, 3));
    Assignment before = assignment();
    c.kill();
    throughout(
        60_000,
        () ->
            history.node.minInSync() == 2 && assignment().origin().containsAll(before.replicas()));
    assertThat(world.state().ring().node().lost()).containsExactly(c.id);
  }

  private long replicasOn(Machine machine) {
    return world.histories.stream().filter(one -> one.node.replicas().contains(machine.id)).count();
  }
}
