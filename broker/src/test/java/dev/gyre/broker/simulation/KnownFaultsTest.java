package dev.gyre.broker.simulation;

import static org.assertj.core.api.Assertions.assertThat;

import dev.gyre.protocol.batch.RecordBatch;
import dev.gyre.zookeeper.PartitionNode;
import java.util.ArrayList;
import java.util.List;
import java.util.function.BooleanSupplier;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Faults that other brokers have shipped. Each comment names the public report. */
class KnownFaultsTest extends Story {
  /** KIP-101. */
  @Test
  void aRestartedFollowerKeepsARecordThatItDidNotKnowToBeCommitted() {
    commitUnknownTo(b);
    until(producer::isDone);
    b.kill();
    b.start();
    until(() -> b.broker.isServing());
    assertThat(logOf(b).knownCommit()).isZero();

    c.kill();
    a.kill();
    untilLeads(b);
    assertThat(logOf(b).endOffset()).isEqualTo(history.end()).isPositive();
  }

  /** KAFKA-6361. */
  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void logsConvergeAfterEpochsThatTheOtherNeverSaw(boolean writesBetween) {
    write(1);
    world.machines.forEach(this::cutFromPeers);
    if (!writesBetween) {
      cut(Wires.FIRST_CLIENT, b.id);
    }
    producer.produce(2);
    untilLeads(b);
    untilLeads(a);
    newProducer().produce(1);
    until(() -> logOf(a).epochs().lastEpoch() == 2);
    assertThat(logOf(a).epochs().floor(1)).isZero();
    assertThat(logOf(b).epochs().lastEpoch()).isEqualTo(writesBetween ? 1 : 0);

    recover();
    assertThat(history.committed).hasSize(4);
    assertThat(logOf(b).epochs()).isEqualTo(logOf(a).epochs());
  }

  /** KAFKA-6880. */
  @Test
  void aThawedFollowerTruncatesThoughItsLeaderIsTheSameBroker() {
    write(1);
    long agreed = history.end();
    Runnable mend = cut(a.id, b.id);
    producer.produce(1);
    until(() -> logOf(c).endOffset() > agreed);
    lasting(c.pause());
    a.kill();
    untilLeads(b);
    mend.run();
    a.start();
    write(1);
    untilLeads(a);
    write(1);
    assertThat(logOf(c).epochs().epochAt(agreed)).isZero();

    recover();
    assertThat(logOf(c).epochs().epochAt(agreed)).isPositive();
  }

  /** KAFKA-7128. */
  @Test
  void reachingANewLeadersStaleCommitOffsetEarnsNoSeat() {
    write(1);
    pass(500);
    lasting(c.fillDisk());
    commitUnknownTo(b);
    a.kill();
    untilLeads(b);
    pass(3_000);
    assertThat(logOf(c).endOffset()).isEqualTo(logOf(b).knownCommit()).isLessThan(history.end());
    assertThat(inSync()).containsExactly(a, b);

    b.kill();
    pass(10_000);
    assertThat(history.node.leader()).isEqualTo(PartitionNode.NO_LEADER);
  }

  /** KAFKA-5634. */
  @Test
  void aFollowerThatRetentionHasPassedCatchesUp() {
    write(2);
    Runnable resume = lasting(c.pause());
    Runnable mend = cutFromPeers(c);
    write(10);
    pass(20_000);
    long start = history.end() - 1;
    Upkeep.expire(a.broker, history, start);
    until(() -> logOf(b).startOffset() == start);
    assertThat(logOf(c).endOffset()).isLessThan(a.logs.copy(history.partition).firstOffset());

    mend.run();
    resume.run();
    until(
        () -> {
          world.machines.forEach(history.remains::check);
          return inSync().contains(c);
        });

    assertThat(logOf(c).startOffset()).isEqualTo(start);
    assertThat(logOf(c).endOffset()).isEqualTo(history.end());
  }

  /** KIP-966. */
  @Test
  void theLastInSyncReplicaDoesNotWinWithALogThatAPowerCutShortened() {
    begin(Setup.DEFAULT.with(1, false));
    Runnable unhang = lasting(a.hangDisk(false));
    write(3);
    pass(100);
    long end = history.end();
    b.kill();
    c.kill();
    until(() -> inSync().equals(List.of(a)));
    a.cutPower(0);
    unhang.run();
    a.start();
    pass(20_000);
    assertThat(logOf(a).endOffset()).isLessThan(end);
    assertThat(history.node.leader()).isEqualTo(PartitionNode.NO_LEADER);

    recover();
    assertThat(logOf(a).endOffset()).isEqualTo(end);
  }

  /** KIP-903. */
  @Test
  void aLateRequestToSeatABrokerIsRefusedOnceItHasAnEmptyDisk() {
    c.kill();
    write(1);
    var delayed = new ArrayList<BooleanSupplier>();
    a.broker.membership.client.delayedWrites = delayed;
    c.start();
    until(() -> !delayed.isEmpty());
    PartitionNode asked = history.node;
    c.kill();
    c.wipe();
    cut(c.id, a.id);
    c.start();
    until(() -> c.broker.isServing());

    assertThat(history.node).isSameAs(asked);
    assertThat(delayed.get(0).getAsBoolean()).isFalse();
    assertThat(inSync()).containsExactly(a, b);
    a.broker.membership.client.delayedWrites = null;
  }

  /** Jepsen's analysis of Kafka. */
  @Test
  void aLeaderThatWakesAfterItsSessionAcknowledgesNothing() {
    write(1);
    producer.patience = 600 * Clock.SECOND;
    Runnable resume = lasting(a.pause());
    producer.produce(1);
    untilLeads(b);
    FakeProducer other = newProducer();
    other.produce(1);
    until(other::isDone);

    cut(a.id, Wires.ZOOKEEPER);
    resume.run();
    until(() -> producer.isDone());
    assertThat(producer.offsets.get(1)).isGreaterThan(other.offsets.get(0));
  }

  /** KAFKA-2334. */
  @Test
  void theEndOffsetNeverGoesBackAcrossAFailover() {
    commitUnknownTo(b);
    Runnable mend = cut(c.id, b.id);
    a.kill();
    untilLeads(b);
    asker.ask();
    pass(2_000);
    assertThat(logOf(b).knownCommit()).isLessThan(history.end());
    assertThat(asker.isDone()).isFalse();

    mend.run();
    until(asker::isDone);
    assertThat(asker.end).isEqualTo(history.end());
  }

  /** NATS 7564. */
  @Test
  void aPowerCutOfAllBrokersLosesNothingAcknowledged() {
    for (int round = 1; round <= 10; round++) {
      int acknowledged = producer.offsets.size();
      producer.produce(10);
      until(() -> producer.offsets.size() > acknowledged);
      world.machines.forEach(machine -> machine.cutPower(0));
      long last = producer.offsets.get(producer.offsets.size() - 1);
      assertThat(inSync()).allMatch(machine -> logOf(machine).endOffset() > last);
      recover();
    }
    assertThat(history.committed).hasSize(100);
    assertThat(world.seen(Sight.LOST_TAIL)).isPositive();
  }

  /** Redpanda 3039. */
  @Test
  void retriesOfCommittedBatchesGetTheirFirstOffsetsFromTheNextLeader() {
    write(1);
    cut(a.id, Wires.FIRST_CLIENT);
    producer.produce(5);
    until(() -> history.committed.size() == 6);
    List<Long> first = history.committed.stream().map(RecordBatch::baseOffset).toList();
    a.kill();

    until(producer::isDone);
    assertThat(producer.offsets).isEqualTo(first);
    assertThat(logOf(b).endOffset()).isEqualTo(history.end());
    assertThat(history.committed).hasSize(6);
  }
}
