package dev.gyre.broker.simulation;

import dev.gyre.broker.replication.Term;
import java.time.Duration;
import java.util.List;

/** Stands in for every broker's {@code Janitor}, and for users who delete records. */
final class Upkeep {
  private final World world;
  private final Dice dice;
  private final long interval;
  private final Duration tombstoneRetention;
  private final List<Trimmer> trimmers;
  private final double expiryChance;
  private final double deletionChance;
  private boolean ended;

  Upkeep(World world, List<Trimmer> trimmers) {
    this.world = world;
    this.trimmers = trimmers;
    dice = world.dice;
    interval = dice.spread(world.lag() / 10, world.lag());
    tombstoneRetention = Duration.ofMillis(dice.pick(List.of(0, 0, 300)));
    expiryChance = dice.pick(List.of(0.0, 0.0, 0.0, 0.3));
    deletionChance = dice.pick(List.of(0.0, 0.0, 0.0, 0.3));
    world.clock.after(interval, this::sweep);
  }

  /** Has a broker's retention find that a partition should start at an offset, if it leads. */
  static void expire(FakeBroker broker, History history, long offset) {
    Term term = broker.replicator.term(history.partition);
    if (term != null) {
      long start = Math.min(offset, term.committed().offset());
      history.remains.allowDeletion(start);
      broker.appender.run(() -> broker.replicator.expire(history.partition, term, start));
    }
  }

  void end() {
    ended = true;
  }

  private void sweep() {
    if (ended) {
      return;
    }
    for (Machine machine : world.machines) {
      if (machine.broker != null && machine.broker.life.isRunning()) {
        sweep(machine.broker);
      }
    }
    for (Trimmer trimmer : trimmers) {
      if (dice.chance(deletionChance)) {
        trimmer.deleteBefore(nearTheEndOf(trimmer.history));
      }
    }
    world.clock.after(dice.upTo(2 * interval), this::sweep);
  }

  private void sweep(FakeBroker broker) {
    for (History history : world.histories) {
      history.remains.check(broker.machine);
      if (history.isCompacted() && dice.chance(0.7)) {
        broker.compactor.compact(history, tombstoneRetention, true);
      }
      if (history != world.groups && dice.chance(expiryChance)) {
        expire(broker, history, nearTheEndOf(history));
      }
    }
  }

  private long nearTheEndOf(History history) {
    return history.end() - (dice.chance(0.4) ? 0 : dice.upTo(history.end()));
  }
}
