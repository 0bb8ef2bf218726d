package dev.gyre.broker.replication;

import dev.gyre.broker.log.Logs;
import dev.gyre.broker.log.ReplicaLog;
import dev.gyre.broker.log.Witness;
import java.util.ArrayList;
import java.util.List;

/**
 * Carries out the orders to drop single copies. An empty log takes each one's place and keeps its
 * witness, so that a ZooKeeper restored to before the move cannot make this broker lead with
 * nothing.
 */
final class Drops {
  /** Deleting files can hold a disk up, so it waits until the handover is over. */
  static final int DELAY_TICKS = 5;

  private final Logs logs;
  private List<Runnable> waiting = new ArrayList<>();
  private int waitedTicks;
  private boolean reclaiming;

  Drops(Logs logs) {
    this.logs = logs;
  }

  /** Returns the empty log. The task runs once the old one's files are gone for good. */
  ReplicaLog drop(Role role, Witness latest, Runnable onGone) {
    logs.drop(role.partition());
    ReplicaLog empty = logs.create(role.partition(), role.standing().topicOf(role.node()).name());
    empty.witness(latest.matchedIn(Witness.NONE.matchedEpoch()));
    waiting.add(onGone);
    return empty;
  }

  /** Reclaims the space of all that has been dropped, one round at a time. */
  void onTick() {
    if (!reclaiming && !waiting.isEmpty() && ++waitedTicks >= DELAY_TICKS) {
      waitedTicks = 0;
      List<Runnable> round = waiting;
      waiting = new ArrayList<>();
      reclaiming = true;
      logs.reclaim(
          () -> {
            reclaiming = false;
            round.forEach(Runnable::run);
          });
    }
  }
}
