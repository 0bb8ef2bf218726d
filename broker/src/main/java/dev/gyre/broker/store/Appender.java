package dev.gyre.broker.store;

import java.util.ArrayDeque;
import java.util.concurrent.locks.Condition;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/**
 * The thread that changes the logs. Small tasks go before those that bring records, so that an
 * acknowledgement or an election never waits behind a backlog. Callers bound what they queue.
 */
final class Appender {
  /** How many small tasks may run before the hook and one with records get their turn. */
  private static final int TURN_TASKS = 256;

  private final Thread thread = new Thread(this::run, "gyre-appender");
  private final ReentrantLock lock = new ReentrantLock();
  private final Condition woken = lock.newCondition();
  private final ArrayDeque<Runnable> small = new ArrayDeque<>();
  private final ArrayDeque<Runnable> bulky = new ArrayDeque<>();
  private boolean stopping;

  // Set and used on the thread.
  private BooleanSupplier hasRoom = () -> true;
  private Runnable afterTurn = () -> {};

  Appender() {
    thread.start();
  }

  /** Bulky tasks wait while this is false. It is asked again after every small task. */
  void holdBulkyUnless(BooleanSupplier condition) {
    hasRoom = condition;
  }

  void afterEachTurn(Runnable hook) {
    afterTurn = hook;
  }

  /** Returns false if it has been told to stop. The task must not throw. */
  boolean offer(Runnable task, boolean isBulky) {
    lock.lock();
    try {
      if (!stopping) {
        (isBulky ? bulky : small).add(task);
        woken.signal();
      }
      return !stopping;
    } finally {
      lock.unlock();
    }
  }

  /** Runs what is queued, and ends. */
  void stop() {
    lock.lock();
    try {
      stopping = true;
      woken.signal();
    } finally {
      lock.unlock();
    }
  }

  private void run() {
    boolean room;
    do {
      Runnable task;
      for (int i = 0; i < TURN_TASKS && (task = poll(small)) != null; i++) {
        task.run();
      }
      afterTurn.run();
      room = hasRoom.getAsBoolean();
      if (room && (task = poll(bulky)) != null) {
        task.run();
        afterTurn.run();
      }
    } while (awaitWork(room));
  }

  private @Nullable Runnable poll(ArrayDeque<Runnable> queue) {
    lock.lock();
    try {
      return queue.poll();
    } finally {
      lock.unlock();
    }
  }

  private boolean awaitWork(boolean room) {
    lock.lock();
    try {
      while (small.isEmpty() && (!room || bulky.isEmpty())) {
        if (stopping) {
          return false;
        }
        woken.awaitUninterruptibly();
      }
      return true;
    } finally {
      lock.unlock();
    }
  }
}
