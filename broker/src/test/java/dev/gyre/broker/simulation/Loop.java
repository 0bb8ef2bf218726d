package dev.gyre.broker.simulation;

import dev.gyre.broker.controller.ReconcileLoop;
import java.time.Duration;

/**
 * Stands in for a {@link ReconcileLoop}. An idle one runs only when it is woken, so that the real
 * one's timer cannot hide a lost wake-up.
 */
final class Loop {
  private final Life life;
  private final Latency scheduling;
  private final Runnable step;
  private boolean busy = true;
  private boolean woken;
  private long steps;

  /** The step ends, sooner or later, with a call of {@link #pause} or {@link #retry}. */
  Loop(Life life, Latency scheduling, Runnable step) {
    this.life = life;
    this.scheduling = scheduling;
    this.step = step;
  }

  void start() {
    busy = false;
    wake();
  }

  void wake() {
    woken = true;
    if (!busy) {
      busy = true;
      life.after(
          scheduling.next(),
          () -> {
            woken = false;
            steps++;
            step.run();
          });
    }
  }

  void retry() {
    pause(ReconcileLoop.RETRY);
  }

  void pause(Duration longest) {
    busy = false;
    long last = steps;
    if (woken) {
      wake();
    } else if (!longest.equals(ReconcileLoop.IDLE)) {
      life.after(
          Clock.micros(longest),
          () -> {
            if (steps == last) {
              wake();
            }
          });
    }
  }
}
