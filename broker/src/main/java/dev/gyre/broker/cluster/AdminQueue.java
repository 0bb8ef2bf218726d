package dev.gyre.broker.cluster;

import dev.gyre.broker.settings.Units;
import dev.gyre.protocol.ErrorCode;
import dev.gyre.protocol.GyreException;
import dev.gyre.zookeeper.ClusterState;
import dev.gyre.zookeeper.Session;
import dev.gyre.zookeeper.StateMirror;
import dev.gyre.zookeeper.StoreException;
import dev.gyre.zookeeper.Write;
import java.time.Duration;
import java.util.List;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;

/** Stores intents one at a time on the admin thread. Its length and every wait are bounded. */
final class AdminQueue {
  static final int MAX_PENDING = 1024;
  private static final Duration TIMEOUT = Duration.ofSeconds(20);

  private final Session session;
  private final StateMirror mirror;
  private final LatestView latest;
  private final Set<Task> pending = ConcurrentHashMap.newKeySet();
  private final Semaphore room = new Semaphore(MAX_PENDING);
  private final ExecutorService thread =
      Executors.newSingleThreadExecutor(
          work -> {
            Thread admin = new Thread(work, "gyre-admin");
            admin.setDaemon(true);
            return admin;
          });

  AdminQueue(Session session, StateMirror mirror, LatestView latest) {
    this.session = session;
    this.mirror = mirror;
    this.latest = latest;
  }

  /** Completes with the first applied view that shows the intent, or fails with a GyreException. */
  CompletableFuture<ClusterView> submit(Intent intent) {
    if (!room.tryAcquire()) {
      return CompletableFuture.failedFuture(
          new GyreException(
              ErrorCode.UNAVAILABLE,
              "The broker has %d requests waiting for ZooKeeper. Nothing was changed. Try again."
                  .formatted(MAX_PENDING)));
    }
    Task task = new Task(intent);
    CompletableFuture<ClusterView> result = new CompletableFuture<>();
    pending.add(task);
    task.shown
        .orTimeout(TIMEOUT.toMillis(), TimeUnit.MILLISECONDS)
        .whenComplete(
            (view, failure) -> {
              pending.remove(task);
              room.release();
              if (failure == null) {
                result.complete(view);
              } else {
                result.completeExceptionally(task.explain(failure));
              }
            });
    try {
      thread.execute(task);
    } catch (RejectedExecutionException e) {
      task.shown.completeExceptionally(Failures.stopping());
    }
    return result;
  }

  boolean isConnected() {
    return session.isConnected();
  }

  void close() {
    thread.shutdown();
    pending.forEach(task -> task.shown.completeExceptionally(Failures.stopping()));
  }

  private final class Task implements Runnable {
    private final Intent intent;
    private final CompletableFuture<ClusterView> shown = new CompletableFuture<>();
    private volatile boolean mayHaveWritten;
    private boolean committed;

    Task(Intent intent) {
      this.intent = intent;
    }

    @Override
    public void run() {
      try {
        while (!shown.isDone()) {
          if (attempt()) {
            return;
          }
        }
      } catch (RuntimeException e) {
        shown.completeExceptionally(e);
      }
    }

    private boolean attempt() {
      try {
        ClusterState state = mirror.refresh();
        List<Write> writes = committed && intent.isOneStep() ? List.of() : intent.next(state);
        if (writes.isEmpty()) {
          List<UUID> awaited = intent.awaited(state);
          latest.await(
              view ->
                  view.state().generation() >= state.generation()
                      && awaited.stream().noneMatch(view::isPlacing)
                      && intent.isCarriedOut(view),
              shown);
          return true;
        }
        mayHaveWritten = true;
        if (!shown.isDone()) {
          committed = session.commit(writes);
        }
      } catch (StoreException e) {
        // Only we can tell whether our write arrived, so from then on the retrying is ours.
        if (!e.isPassing() || !mayHaveWritten) {
          throw e;
        }
        Failures.pauseBeforeRetry();
      }
      return false;
    }

    private GyreException explain(Throwable failure) {
      GyreException cause =
          failure instanceof TimeoutException
              ? new GyreException(
                  ErrorCode.UNAVAILABLE,
                  "ZooKeeper or the controller did not answer within "
                      + Units.formatDuration(TIMEOUT)
                      + ".")
              : Failures.of(failure);
      // Clients repeat a request that was unavailable, which must then be harmless.
      return cause.code() == ErrorCode.UNAVAILABLE && mayHaveWritten && !intent.isRepeatable()
          ? new GyreException(
              ErrorCode.TIMED_OUT,
              cause.getMessage() + " The change may still take effect: check before you repeat it.")
          : cause;
    }
  }
}
