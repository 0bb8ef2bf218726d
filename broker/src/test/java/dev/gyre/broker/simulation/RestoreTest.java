package dev.gyre.broker.simulation;

import static org.assertj.core.api.Assertions.assertThat;

import dev.gyre.broker.cluster.Orders;
import dev.gyre.protocol.message.RingChange;
import dev.gyre.zookeeper.Assignment;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** ZooKeeper goes back to a backup that knows nothing of later moves. */
class RestoreTest extends MoveStory {
  @ParameterizedTest
  @CsvSource({"1, 0", "1, 10000", "3, 0", "3, 10000"})
  void recoverFindsACopyThatMovedAfterTheBackup(int replicas, int targetsDelayMillis) {
    beginWith(replicas);
    Snapshot backup = world.zooKeeper.snapshot();
    world.order(Orders.drain(a.id));
    until(() -> !assignment().holders().contains(a.id));
    if (replicas == 3) {
      b.kill();
    }
    write(3);

    // Of those that return, only d has the last records.
    restore(backup);
    world.machines.stream().filter(one -> one != c && one != d).forEach(Machine::start);
    pass(targetsDelayMillis);
    d.start();

    assertOfflineUntilRecoveredFrom(d);
  }

  @Test
  void anOldDropOrderDropsNothingNewer() {
    beginWith(1);
    world.order(Orders.drain(a.id));
    untilRetired(a);
    Snapshot backup = world.zooKeeper.snapshot();
    world.order(Orders.rebalance(new RingChange(List.of(d.id), List.of(a.id), Map.of()), ""));
    until(() -> assignment().equals(Assignment.of(List.of(a.id))));
    write(3);

    restore(backup);
    assertThat(assignment().retired()).containsExactly(a.id);
    world.machines.forEach(Machine::start);

    assertOfflineUntilRecoveredFrom(a);
  }

  private void restore(Snapshot backup) {
    world.machines.forEach(Machine::kill);
    world.restore(backup);
  }

  private void assertOfflineUntilRecoveredFrom(Machine keeper) {
    throughout(
        15_000,
        () -> history.isMatchedBy(keeper) && world.machines.stream().noneMatch(this::leads));
    assertThat(history.node.vacancy().outdated()).isTrue();

    world.order(Orders.recover(world.topic().name(), 0));
    untilLeads(keeper);
    recover();

    assertThat(history.committed).hasSize(13);
  }
}
