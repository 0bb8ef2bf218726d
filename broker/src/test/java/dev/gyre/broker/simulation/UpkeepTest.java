package dev.gyre.broker.simulation;

import static org.assertj.core.api.Assertions.assertThat;

import dev.gyre.broker.cluster.Orders;
import dev.gyre.broker.log.Cleaning;
import dev.gyre.protocol.batch.RecordBatch;
import dev.gyre.protocol.batch.RecordCursor;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Replication of logs that are trimmed and compacted. */
class UpkeepTest extends MoveStory {
  private static final byte DELETED = 1;
  private static final byte OTHER = 2;

  @Test
  void aFollowerThatMissedAPurgedTombstoneIsFilledAgain() {
    deleteAKeyBehindAFollower(true);

    assertThat(world.seen(Sight.BEGUN_ANEW)).isEqualTo(1);
    assertThat(keysOf(c)).containsOnly(OTHER);
  }

  @Test
  void aFollowerGoesOnFromItsEndWhileTheTombstoneIsThere() {
    deleteAKeyBehindAFollower(false);
    compact(c);

    assertThat(world.seen(Sight.BEGUN_ANEW)).isZero();
    assertThat(keysOf(c)).containsExactly(DELETED, OTHER);
  }

  @Test
  void compactionIsUndoneByACrashUnlessACheckpointHasIt() {
    begin(Setup.DEFAULT.compacted());
    write(OTHER, 0, 5);
    pass(500);
    compact(b);
    compact(c);
    c.logs.checkpoint();
    b.cutPower(0);
    c.cutPower(c.logs.written() - c.logs.durable());

    assertThat(keysOf(b)).hasSize((int) history.end());
    assertThat(logOf(b).cleaning()).isEqualTo(Cleaning.NONE);
    assertThat(keysOf(c)).hasSize(1);
  }

  @Test
  void aMoveEndsWhileRetentionAndCompactionRun() {
    beginWith(SLOW.compacted(), 3);
    world.order(Orders.drain(a.id));
    until(() -> hasCopy(d));

    for (int round = 0; assignment().move() != null; round++) {
      assertThat(round).isLessThan(100);
      write(2);
      world.machines.forEach(
          machine -> machine.broker.compactor.compact(history, Duration.ZERO, false));
      if (history.leader() != null) {
        Upkeep.expire(history.leader(), history, history.end() / 2);
      }
      pass(200);
      world.machines.forEach(history.remains::check);
    }
    recover();

    assertThat(inSync()).containsExactlyInAnyOrder(b, c, d);
    assertThat(logOf(d).isThinned()).isTrue();
    assertThat(logOf(d).startOffset()).isEqualTo(logOf(b).startOffset()).isPositive();
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void aLeaderThatNeverHeldABatchKnowsItsRetry(boolean trims) {
    begin(Setup.DEFAULT.compacted());
    b.kill();
    write(OTHER, 0, 1);
    producer.patience = 600 * Clock.SECOND;
    long offset = history.end();
    producer.produce(1);
    until(() -> logOf(a).endOffset() > offset);
    cut(a.id, Wires.FIRST_CLIENT);
    var other = new FakeProducer(world, history, Wires.FIRST_CLIENT + 1);
    other.key = OTHER;
    other.produce(1);
    until(other::isDone);
    if (trims) {
      Upkeep.expire(a.broker, history, history.end());
      pass(100);
    } else {
      compact(a);
    }
    b.start();
    until(() -> inSync().contains(b));
    assertThat(keysOf(b)).hasSize(trims ? 0 : 1);

    a.kill();
    until(producer::isDone);

    assertThat(leads(b)).isTrue();
    assertThat(producer.offsets).containsExactly(0L, offset);
    assertThat(history.committed).hasSize(3);
  }

  @Test
  void aDeletionIsAnsweredOnlyOnceEveryInSyncDiskHasIt() {
    write(3);
    var trimmer = new Trimmer(world, history, Wires.FIRST_CLIENT);
    Runnable unhang = lasting(b.hangDisk(false));
    trimmer.deleteBefore(2);
    throughout(2_000, () -> !trimmer.isDone());

    unhang.run();
    until(trimmer::isDone);
    world.machines.forEach(machine -> machine.cutPower(0));

    assertThat(world.machines).allMatch(machine -> logOf(machine).startOffset() == 2);
  }

  /** Broker c has a key's value, and is away while the key is deleted and the leader compacts. */
  private void deleteAKeyBehindAFollower(boolean purges) {
    begin(Setup.DEFAULT.compacted());
    write(DELETED, 0, 1);
    c.kill();
    write(DELETED, 1, 1);
    write(OTHER, 0, 10);
    compact(a);
    if (purges) {
      compact(a);
    }
    assertThat(keysOf(c)).containsOnly(DELETED);
    recover();
  }

  private void write(byte key, double tombstoneChance, int batches) {
    producer.key = key;
    producer.tombstoneChance = tombstoneChance;
    write(batches);
  }

  /** It also purges the tombstones that the last pass found. */
  private void compact(Machine machine) {
    machine.broker.compactor.compact(history, Duration.ZERO, false);
    until(machine.broker.compactor::isIdle);
  }

  private List<Byte> keysOf(Machine machine) {
    var keys = new ArrayList<Byte>();
    var records = new RecordCursor();
    for (RecordBatch batch : machine.logs.copy(history.partition).batches) {
      for (records.open(batch); records.next(); ) {
        keys.add(records.key()[0]);
      }
    }
    return keys;
  }
}
