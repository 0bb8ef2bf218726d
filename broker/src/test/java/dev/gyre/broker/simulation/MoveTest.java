package dev.gyre.broker.simulation;

import static org.assertj.core.api.Assertions.assertThat;

import dev.gyre.broker.cluster.Orders;
import dev.gyre.zookeeper.Assignment;
import dev.gyre.zookeeper.ControllerNode;
import dev.gyre.zookeeper.PartitionNode;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.function.BooleanSupplier;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Moves under faults. A comment names the public report of one that Kafka has shipped. */
class MoveTest extends MoveStory {
  enum Step {
    ORDERED,
    PLANNED,
    STARTED,
    COPYING,
    CAUGHT_UP,
    SEATED,
    FINISHED,
    DROPPING
  }

  enum Victim {
    CONTROLLER,
    SOURCE,
    TARGET
  }

  static Stream<Arguments> deaths() {
    return Stream.of(1, 3)
        .flatMap(
            replicas ->
                Stream.of(Step.values())
                    .flatMap(
                        step ->
                            Stream.of(Victim.values())
                                .map(victim -> Arguments.of(replicas, step, victim))));
  }

  @ParameterizedTest
  @MethodSource("deaths")
  void aMoveOutlivesADeathAtAnyStep(int replicas, Step step, Victim victim) {
    beginWith(replicas);
    world.order(Orders.drain(a.id));
    until(() -> hasReached(step));
    Machine dead =
        switch (victim) {
          case CONTROLLER -> e;
          case SOURCE -> a;
          case TARGET -> d;
        };
    dead.cutPower(0);
    producer.produce(2);

    if (victim == Victim.CONTROLLER || (victim == Victim.SOURCE && replicas > 1)) {
      until(() -> assignment().origin().contains(d.id) && producer.isDone());
    } else {
      pass(10_000);
    }
    recover();

    assertThat(assignment().replicas()).contains(d.id).doesNotContain(a.id);
    assertThat(d.logs.durableCopy(history.partition).batches).hasSize(12);
  }

  /** KAFKA-6082. */
  @Test
  void aControllerThatWasPausedAndReplacedCannotFinishTheMove() {
    beginWith(3);
    world.order(Orders.drain(a.id));
    untilHalfCopied();
    BooleanSupplier finish = holdBackFinish();
    PartitionNode decidedOn = history.node;
    Runnable resume = lasting(e.pause());

    // It is deposed while its session lasts, so that nothing but the fence refuses its write.
    lasting(world.network.reject(b.id, e.id));
    until(() -> controller().broker() == b.id);
    assertThat(history.node).isSameAs(decidedOn);
    assertThat(finish.getAsBoolean()).isFalse();

    untilRetired(a);
    resume.run();
    throughout(10_000, () -> controller().broker() == b.id && !assignment().goal().contains(a.id));
  }

  /** KAFKA-15665. */
  @ParameterizedTest
  @ValueSource(ints = {1, 3})
  void oldCopiesStayWhileTheTargetLagsAndACancelLeavesNoneOver(int replicas) {
    beginWith(replicas);
    Assignment before = assignment();
    world.order(Orders.drain(a.id));
    untilHalfCopied();
    cut(a.id, d.id);
    write(2);
    throughout(
        30_000, () -> assignment().origin().equals(before.replicas()) && history.isMatchedBy(a));

    world.order(Orders.cancel());
    until(() -> assignment().equals(before));

    assertThat(world.machines)
        .filteredOn(this::hasCopy)
        .extracting(one -> one.id)
        .containsExactlyInAnyOrderElementsOf(before.replicas());
    throughout(30_000, () -> assignment().equals(before));
  }

  @Test
  void aFinishThatLandsAfterACancelIsRefused() {
    beginWith(3);
    Assignment before = assignment();
    world.order(Orders.drain(a.id));
    untilHalfCopied();
    BooleanSupplier finish = holdBackFinish();

    world.order(Orders.cancel());

    assertThat(finish.getAsBoolean()).isFalse();
    until(() -> assignment().equals(before));
  }

  @Test
  void aFinishThatLandsAfterTheTargetsSeatHasLapsedIsRefused() {
    beginWith(SLOW.with(1, false), 1);
    world.order(Orders.drain(a.id));
    untilHalfCopied();
    BooleanSupplier finish = holdBackFinish();
    PartitionNode decidedOn = history.node;
    lasting(e.pause());

    d.cutPower(0);
    d.start();
    until(() -> world.state().isCurrent(d.id, d.broker.incarnation));

    assertThat(history.node).isSameAs(decidedOn);
    assertThat(finish.getAsBoolean()).isFalse();
  }

  @Test
  void aLeaderThatMissedAReplicaLeavingAndComingBackSeatsNoEmptyCopy() {
    begin(SLOW.shaped(2, 1, 2).withSessionTimeout(Duration.ofSeconds(60)));
    world.zooKeeper.put(new ControllerNode(controller().epoch() + 1, b.id, b.broker.incarnation));
    write(10);
    world.settle();
    Runnable showViews = cut(a.id, Wires.ZOOKEEPER);
    cut(b.id, a.id);

    resize(1);
    until(() -> assignment().equals(Assignment.of(List.of(a.id))));
    resize(2);
    until(() -> history.node.isCopiedTo(b.id));
    assertThat(
            a.broker
                .membership
                .view()
                .state()
                .partitionsOf(world.topic())
                .get(0)
                .node()
                .seatOf(b.id))
        .isNotNull();
    showViews.run();

    throughout(25_000, () -> !hasCopy(b) && inSync().equals(List.of(a)));
    assertThat(a.broker.epochOf(history.partition)).isEqualTo(history.node.leaderEpoch());
  }

  @Test
  void minInSyncRisesInTheWriteThatAdmitsTheThirdReplica() {
    beginWith(2);
    resize(3);
    until(() -> history.node.minInSync() == 2 || assignment().origin().size() == 3);

    assertThat(history.node.minInSync()).isEqualTo(2);
    assertThat(assignment().origin()).hasSize(3);
    assertThat(inSync()).contains(d);
  }

  @Test
  void aTargetTakesNothingUntilAllOfTheCopyFits() {
    beginWith(3);
    Runnable makeRoom = lasting(d.crowdDisk(a.logs.find(history.partition).sizeInBytes() - 1));
    world.order(Orders.drain(a.id));
    throughout(20_000, () -> !hasCopy(d));
    assertThat(history.node.isCopiedTo(d.id)).isTrue();

    makeRoom.run();
    untilHalfCopied();
    lasting(d.crowdDisk(100));
    long copied = logOf(d).endOffset();
    throughout(20_000, () -> logOf(d).endOffset() == copied);
  }

  @Test
  void aRetiredCopyIsRecoveredWhenItsReplacementHasLostItsDisk() {
    beginWith(1);
    world.order(Orders.drain(a.id));
    untilRetired(a);
    a.kill();
    d.kill();
    d.wipe();
    d.start();
    pass(10_000);
    a.start();
    throughout(10_000, () -> history.isMatchedBy(a) && history.node.vacancy() != null);

    world.order(Orders.recover(world.topic().name(), 0));
    recover();

    assertThat(assignment().replicas()).containsExactly(d.id);
    assertThat(d.logs.durableCopy(history.partition).batches).hasSize(10);
  }

  @Test
  void aTargetThatNeverGotInSyncIsNotWaitedForAfterAPowerCut() {
    beginWith(1);
    world.alterTopic(1, false);
    world.order(Orders.drain(a.id));
    untilHalfCopied();
    d.cutPower();
    a.cutPower();

    a.start();

    until(() -> history.node.lossEpoch() >= 0);
    untilLeads(a);
  }

  /** Returns what lands the controller's next write, and says whether it was committed. */
  private BooleanSupplier holdBackFinish() {
    var delayed = new ArrayList<BooleanSupplier>();
    e.broker.membership.client.delayedWrites = delayed;
    until(() -> !delayed.isEmpty());
    e.broker.membership.client.delayedWrites = null;
    return delayed.get(0);
  }

  private boolean hasReached(Step step) {
    return switch (step) {
      case ORDERED -> world.state().rebalance().node().openOrder() != null;
      case PLANNED -> assignment().move() != null;
      case STARTED -> history.node.isCopiedTo(d.id);
      case COPYING -> hasCopy(d);
      case CAUGHT_UP -> history.isMatchedBy(d);
      case SEATED -> inSync().contains(d);
      case FINISHED -> assignment().retired().contains(a.id);
      case DROPPING -> logOf(a).endOffset() == 0;
    };
  }
}
