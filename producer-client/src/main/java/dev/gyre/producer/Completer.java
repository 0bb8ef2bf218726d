package dev.gyre.producer;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import java.util.ArrayDeque;
import java.util.concurrent.atomic.AtomicInteger;
import org.jspecify.annotations.Nullable;

/**
 * Completes the futures of settled batches, which runs the application's callbacks. One worker does
 * that at a time. When it is stuck in a callback, a new one takes over from the next record.
 */
final class Completer {
  private static final long STUCK_NANOS = MILLISECONDS.toNanos(400);
  private static final int MAX_STUCK_WORKERS = 32;

  private final BufferBudget budget;
  private final Ledger ledger;

  /** The head is the batch being completed. {@link BufferBudget} bounds the length. */
  private final ArrayDeque<Batch> settled = new ArrayDeque<>();

  private Worker worker;
  private int stuckWorkers;
  private boolean closed;

  private long watchedProgress = -1;
  private long watchedSinceNanos;

  Completer(BufferBudget budget, Ledger ledger) {
    this.budget = budget;
    this.ledger = ledger;
    worker = new Worker(0);
    worker.start();
  }

  static boolean isCurrentThread() {
    return Thread.currentThread() instanceof Worker;
  }

  /** Frees the batch's buffer at once, so that sending never waits for a callback. */
  void settle(Batch batch) {
    ledger.settle(batch);
    budget.addBacklog(batch.recordCount());
    budget.free(batch.buffer());
    synchronized (this) {
      settled.add(batch);
      notifyAll();
    }
  }

  /** Replaces a stuck worker. Returns whether there is still something to watch. */
  synchronized boolean watch(long nowNanos) {
    long progress = settled.isEmpty() ? -1 : worker.progress();
    if (progress != watchedProgress) {
      watchedProgress = progress;
      watchedSinceNanos = nowNanos;
    } else if (progress >= 0
        && nowNanos - watchedSinceNanos > STUCK_NANOS
        && stuckWorkers < MAX_STUCK_WORKERS) {
      stuckWorkers++;
      watchedProgress = -1;
      worker.replaced = true;
      worker = new Worker(worker.index.get());
      worker.start();
    }
    return !settled.isEmpty();
  }

  /** Lets the worker end once it has completed all that is settled. */
  synchronized void close() {
    closed = true;
    notifyAll();
  }

  /** Retires the batch that the worker has done, if any, and waits for its next. */
  private synchronized @Nullable Batch next(Worker asking, @Nullable Batch done)
      throws InterruptedException {
    if (asking.replaced) {
      stuckWorkers--;
      return null;
    }
    if (done != null) {
      settled.remove();
      asking.index.set(0);
      asking.batchesDone++;
      budget.addBacklog(-done.recordCount());
      ledger.finish(done);
    }
    while (settled.isEmpty() && !closed) {
      wait();
    }
    return settled.peek();
  }

  private final class Worker extends Thread {
    /** The record being completed. A successor starts there, in case this one never took it. */
    private final AtomicInteger index;

    private int batchesDone;
    private volatile boolean replaced;

    Worker(int firstIndex) {
      super("gyre-producer-callbacks");
      setDaemon(true);
      index = new AtomicInteger(firstIndex);
    }

    long progress() {
      return (batchesDone & (long) Integer.MAX_VALUE) << Integer.SIZE | index.get();
    }

    @Override
    public void run() {
      Batch batch = null;
      while (true) {
        try {
          batch = next(this, batch);
        } catch (InterruptedException e) {
          // A callback left the flag set. It means nothing to this thread.
          batch = null;
          continue;
        }
        if (batch == null) {
          return;
        }
        for (int i = index.get(); i < batch.recordCount() && !replaced; i++) {

          index.setRelease(i);
          batch.complete(i);
        }
      }
    }
  }
}
