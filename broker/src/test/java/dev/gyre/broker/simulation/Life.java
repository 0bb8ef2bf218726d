package dev.gyre.broker.simulation;

import java.util.ArrayDeque;

/** Whether a process runs. A pause puts its steps off, in order, and death drops them. */
final class Life {
  private final Clock clock;
  private final ArrayDeque<Runnable> putOff = new ArrayDeque<>();
  private int pauses;
  private boolean over;

  Life(Clock clock) {
    this.clock = clock;
  }

  void run(Runnable step) {
    if (isRunning()) {
      step.run();
    } else if (!over) {
      putOff.add(step);
    }
  }

  void after(long delay, Runnable step) {
    clock.after(delay, () -> run(step));
  }

  /** Returns what ends the pause. */
  Runnable pause() {
    pauses++;
    return () -> {
      pauses--;
      while (isRunning() && !putOff.isEmpty()) {
        putOff.remove().run();
      }
    };
  }

  void end() {
    over = true;
  }

  boolean isOver() {
    return over;
  }

  boolean isRunning() {
    return !over && pauses == 0;
  }
}
