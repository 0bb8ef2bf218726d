package dev.gyre.broker.replication;

import java.time.Duration;

/**
 * Tells a disk that hangs from one that is slow or idle. It cannot run on the thread that would
 * hang.
 */
public final class DiskWatch {
  private final long limitTicks;
  private long lastDurable;
  private long stillTicks;

  public DiskWatch(Duration lagTimeout) {
    // Leaves time to tell ZooKeeper, and for the others to act.
    limitTicks = lagTimeout.dividedBy(Replicator.TICK) * 4 / 5;
  }

  /**
   * Takes a tick's observation.
   *
   * @param waiting whether a sync that was asked for before the last tick is still open
   * @param durable any count that rises when something is synced
   */
  public void onTick(boolean waiting, long durable) {
    stillTicks = waiting && durable == lastDurable ? stillTicks + 1 : 0;
    lastDurable = durable;
  }

  public boolean isHung() {
    return stillTicks >= limitTicks;
  }
}
