package dev.gyre.broker.simulation;

import static org.assertj.core.api.Assertions.assertThat;

import dev.gyre.zookeeper.PartitionNode;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** When leadership and seats should move, and when they should not. */
class FailoverTest extends Story {
  /** A session can have been silent for a third of its timeout when the pause begins. */
  @ParameterizedTest
  @CsvSource({"6, 3900", "10, 4800"})
  void pausesShorterThanTheLagTimeoutCauseNoWriteToZooKeeper(int sessionSeconds, int pauseMillis) {
    begin(Setup.DEFAULT.withSessionTimeout(Duration.ofSeconds(sessionSeconds)));
    long generation = world.zooKeeper.generation();
    for (Machine machine : List.of(a, b, c, c, a, a, b)) {
      write(1);
      Runnable resume = machine.pause();
      producer.produce(5);
      asker.ask();
      pass(pauseMillis);
      resume.run();
      until(producer::isDone);
    }
    recover();
    assertThat(world.zooKeeper.generation()).isEqualTo(generation);
  }

  @Test
  void allSessionsExpiringAtOnceStopNoPartitionAndChangeNoLeader() {
    PartitionNode before = history.node;
    world.zooKeeperOutages++;
    world.machines.forEach(machine -> machine.broker.membership.client.expire());
    for (int second = 0; second < 60; second++) {
      producer.produce(1);
      pass(1_000);
      assertThat(producer.isDone()).isTrue();
    }
    Runnable mend = cut(a.id, Wires.ZOOKEEPER);
    world.zooKeeperOutages--;
    pass(4_000);
    mend.run();
    recover();
    assertThat(history.node).isSameAs(before);
  }

  @Test
  void aLeaderCutFromItsPeersResigns() {
    write(1);
    cutFromPeers(a);
    producer.produce(1);
    pass(5_500);
    assertThat(leads(b)).isTrue();
    until(producer::isDone);
    assertThat(inSync()).containsExactly(b, c);
  }

  @Test
  void aLeaderRenewsItsOwnSeatWhenItsTopicStopsWaitingForTheDisk() {
    begin(Setup.DEFAULT.with(3, true));
    a.kill();
    recover();
    world.alterTopic(2, false);
    write(1);
    pass(1_000);
    assertThat(inSync()).containsExactlyInAnyOrder(a, b, c).allMatch(history::hasWholeSeat);
  }

  @Test
  void aFollowerThatWasDroppedForItsSilenceRejoinsAnIdlePartition() {
    Runnable mend = cut(c.id, a.id);
    asker.ask();
    until(asker::isDone);
    assertThat(inSync()).containsExactly(a, b);
    pass(1_000);
    mend.run();
    pass(1_000);
    assertThat(inSync()).containsExactly(a, b, c);
  }

  @Test
  void aFrozenFollowerLeavesItsIdlePartitionsWithTheBusyOne() {
    begin(Setup.DEFAULT.shaped(3, 6, 3).withSessionTimeout(Duration.ofSeconds(60)));
    List<History> ledByA =
        world.histories.stream().filter(one -> one.node.leader() == a.id).toList();
    lasting(c.pause());

    write(1);
    pass(500);

    assertThat(ledByA).hasSize(2).allMatch(one -> one.node.seatOf(c.id) == null);
  }

  @Test
  void aStoppingBrokerWaitsForAReplicaThatIsCatchingUp() {
    c.kill();
    write(1);
    Runnable mend = cutFromPeers(c);
    c.start();
    until(() -> c.broker.isServing());

    b.stop();
    pass(1_000);
    assertThat(b.broker).isNotNull();
    write(1);
    mend.run();
    until(() -> b.broker == null);
    assertThat(inSync()).containsExactly(a, c);
  }

  @Test
  void aDeposedLeaderDoesNotCallAProducerOutOfSequence() {
    begin(Setup.DEFAULT.with(1, true));
    write(1);
    Runnable mend = cut(a.id, Wires.ZOOKEEPER);
    untilLeads(b);
    mend.run();
    until(() -> inSync().contains(a));
    cutFromPeers(b);
    cut(b.id, Wires.ZOOKEEPER);
    untilLeads(a);
    write(1);

    // The producer has heard of neither election, and now only b can tell it of one.
    cut(Wires.FIRST_CLIENT, a.id);
    cut(Wires.FIRST_CLIENT, c.id);
    producer.produce(1);
    pass(10_000);
    assertThat(leads(b)).isTrue();
    recover();
    assertThat(producer.offsets).hasSize(3);
  }
}
