package dev.gyre.consumer;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import io.netty.util.concurrent.DefaultThreadFactory;
import java.util.List;
import java.util.concurrent.locks.Condition;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.BooleanSupplier;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A handler's worker threads, and the lock under which they share the schedule with its poller. */
final class Crew {
  /** How often workers look again, while the member may have been evicted. */
  private static final long DOUBT_NANOS = MILLISECONDS.toNanos(50);

  private final Schedule schedule;
  private final Predicate<Task> attempt;
  private final BooleanSupplier mayStart;
  private final Runnable wakePoller;
  private final ReentrantLock lock = new ReentrantLock();
  private final Condition work = lock.newCondition();
  private final List<Thread> threads;
  private boolean dismissed;

  /**
   * Does not start the threads.
   *
   * @param attempt returns whether the record is finished, and throws nothing
   */
  Crew(
      int size,
      Schedule schedule,
      Predicate<Task> attempt,
      BooleanSupplier mayStart,
      Runnable wakePoller) {
    this.schedule = schedule;
    this.attempt = attempt;
    this.mayStart = mayStart;
    this.wakePoller = wakePoller;
    var factory = new DefaultThreadFactory("gyre-handler", /* daemon= */ true);
    threads = Stream.generate(() -> factory.newThread(this::work)).limit(size).toList();
  }

  void start() {
    threads.forEach(Thread::start);
  }

  <T> T ask(Function<Schedule, T> question) {
    lock.lock();
    try {
      return question.apply(schedule);
    } finally {
      lock.unlock();
    }
  }

  void change(java.util.function.Consumer<Schedule> change) {
    lock.lock();
    try {
      change.accept(schedule);
      passOn();
    } finally {
      lock.unlock();
    }
  }

  boolean includes(Thread thread) {
    return threads.contains(thread);
  }

  /** Ends the threads, and interrupts the calls that are still running. */
  void dismiss() {
    change(
        ending -> {
          ending.closeAll();
          dismissed = true;
        });
    threads.forEach(Thread::interrupt);
  }

  private void work() {
    Task task = exchange(null, false);
    while (task != null) {
      task = exchange(task, attempt.test(task));
    }
  }

  /** Hands a task back, and waits for the next. Returns null when there will be none. */
  private @Nullable Task exchange(@Nullable Task ended, boolean finished) {
    lock.lock();
    try {
      if (ended != null) {
        schedule.onEnded(ended, finished, System.nanoTime());
        if (ended.lane.stopped && ended.lane.running == 0) {
          wakePoller.run();
        }
      }
      while (!dismissed) {
        // One call's interrupt is not to fail the next.
        Thread.interrupted();
        boolean wasHungry = schedule.isHungry();
        boolean sure = mayStart.getAsBoolean();
        Task task = sure ? schedule.next(System.nanoTime()) : null;
        if (task != null) {
          if (!wasHungry && schedule.isHungry()) {
            wakePoller.run();
          }
          passOn();
          return task;
        }
        try {
          work.awaitNanos(sure ? schedule.nanosUntilRetry(System.nanoTime()) : DOUBT_NANOS);
        } catch (InterruptedException e) {
          // Only a dismissal ends a worker.
        }
      }
      return null;
    } finally {
      lock.unlock();
    }
  }

  /** Each worker that finds work wakes one more. */
  private void passOn() {
    if (schedule.hasWaiting()) {
      work.signal();
    }
  }
}
