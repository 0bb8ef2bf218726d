package dev.gyre.broker.simulation;

import java.util.ArrayDeque;

/**
 * Stands in for the appender's thread and the journal's. Small tasks overtake bulky ones, and one
 * sync covers what was written before it began.
 */
final class FakeAppender {
  private final World world;
  private final Machine machine;
  private final FakeLogs logs;
  private final Life life;
  private final Runnable afterTurn;
  private final ArrayDeque<Runnable> small = new ArrayDeque<>();
  private final ArrayDeque<Runnable> bulky = new ArrayDeque<>();
  private boolean turnDue;
  private boolean syncing;

  FakeAppender(World world, Machine machine, Life life, Runnable afterTurn) {
    this.world = world;
    this.machine = machine;
    this.life = life;
    this.afterTurn = afterTurn;
    logs = machine.logs;
  }

  void run(Runnable task) {
    small.add(task);
    wake();
  }

  void runBulky(Runnable task) {
    bulky.add(task);
    wake();
  }

  /** Looks for work, also after the disk has come back. */
  void wake() {
    if (!turnDue) {
      turnDue = true;
      life.after(world.scheduling.next(), this::takeTurn);
    }
  }

  private void takeTurn() {
    if (machine.writeHangs == 0) {
      for (int left = world.dice.chance(0.1) ? 1 : small.size(); left > 0 && !small.isEmpty(); ) {
        small.remove().run();
        left--;
      }
      afterTurn.run();
      if (!bulky.isEmpty()) {
        bulky.remove().run();
        afterTurn.run();
      }
    }
    turnDue = false;
    if (machine.writeHangs == 0 && !(small.isEmpty() && bulky.isEmpty())) {
      wake();
    }
    sync();
  }

  private void sync() {
    if (syncing || !logs.isSyncWanted() || isStuck(logs.written())) {
      return;
    }
    syncing = true;
    long position = logs.written();
    life.after(
        position == logs.durable() ? 0 : world.diskLatency.next(),
        () -> {
          syncing = false;
          if (!isStuck(position)) {
            logs.force(position, this::run);
            sync();
          }
        });
  }

  private boolean isStuck(long position) {
    return machine.syncHangs > 0 && position > logs.durable();
  }
}
