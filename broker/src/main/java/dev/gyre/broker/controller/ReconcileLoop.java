package dev.gyre.broker.controller;

import dev.gyre.zookeeper.StoreException;
import java.time.Duration;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * A thread that runs one step whenever it is woken. A step works from the state alone, so wake-ups
 * are merged and nothing queues. A step that fails is tried again.
 */
public final class ReconcileLoop {
  /** The pause of a step that has nothing to wait for but a change. */
  public static final Duration IDLE = Duration.ofMinutes(1);

  /** The pause of a step that lost a race or its connection. */
  public static final Duration RETRY = Duration.ofMillis(200);

  private static final Logger LOG = LoggerFactory.getLogger(ReconcileLoop.class);
  private static final Duration RETRY_AFTER_FAULT = Duration.ofSeconds(5);
  private static final Duration MAX_STOP_WAIT = Duration.ofSeconds(30);

  private final Supplier<Duration> step;
  private final Thread thread;
  private final Semaphore wakeUps = new Semaphore(0);
  private volatile boolean stopping;
  private @Nullable String lastFailure;

  /** The step returns the longest that it wants to wait before it runs again. */
  public ReconcileLoop(String name, Supplier<Duration> step) {
    this.step = step;
    this.thread = new Thread(this::run, name);
    thread.setDaemon(true);
  }

  public void start() {
    thread.start();
  }

  public void wake() {
    wakeUps.release();
  }

  /** Lets no further step start. It does not interrupt, which would close a step's open files. */
  public void stop() {
    stopping = true;
    wake();
  }

  /** Waits for the last step to end, unless that step is the caller. */
  public void awaitStop() throws InterruptedException {
    if (!Thread.currentThread().equals(thread)) {
      thread.join(MAX_STOP_WAIT.toMillis());
    }
  }

  private void run() {
    try {
      while (!stopping) {
        if (wakeUps.tryAcquire(attempt().toNanos(), TimeUnit.NANOSECONDS)) {
          wakeUps.drainPermits();
        }
      }
    } catch (InterruptedException e) {
      LOG.error("{} was interrupted and has stopped.", thread.getName(), e);
    }
  }

  private Duration attempt() {
    try {
      Duration pause = step.get();
      if (lastFailure != null) {
        LOG.info("{} has recovered.", thread.getName());
        lastFailure = null;
      }
      return pause;
    } catch (RuntimeException e) {
      boolean passing = e instanceof StoreException store && store.isPassing();
      if (!stopping && !e.toString().equals(lastFailure)) {
        if (passing) {
          // The session tells of an outage once, for all loops.
          LOG.debug("{} will try again. {}", thread.getName(), e.getMessage());
        } else {
          LOG.error("{} failed, and will try again.", thread.getName(), e);
        }
      }
      lastFailure = passing ? null : e.toString();
      return passing ? RETRY : RETRY_AFTER_FAULT;
    }
  }
}
