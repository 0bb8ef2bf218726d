package dev.gyre.broker.store;

import dev.gyre.protocol.ErrorCode;
import dev.gyre.protocol.GyreException;
import java.io.UncheckedIOException;
import java.util.Optional;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Executors;

/**
 * Runs work on the appender thread. Whatever a task throws, and whatever its future fails with,
 * stops the store: no later task runs, and their futures fail. Thread-safe.
 */
public final class Tasks {
  private final Appender appender = new Appender();
  private final CompletableFuture<Throwable> failure = new CompletableFuture<>();

  Tasks() {}

  public void execute(Runnable task) {
    appender.offer(() -> guarded(task), false);
  }

  public <T> CompletableFuture<T> call(Callable<T> task) {
    return submit(() -> CompletableFuture.completedFuture(task.call()));
  }

  /** Runs a task that starts something, and completes when that does. */
  public <T> CompletableFuture<T> submit(Callable<CompletableFuture<T>> task) {
    return submit(task, false);
  }

  /**
   * The same for a task that appends records. These keep their order, and wait while the journal is
   * full.
   */
  public <T> CompletableFuture<T> submitBulky(Callable<CompletableFuture<T>> task) {
    return submit(task, true);
  }

  /** Runs the hook whenever the small tasks have run out, and after each bulky one. */
  public void afterEachTurn(Runnable hook) {
    execute(() -> appender.afterEachTurn(() -> guarded(hook)));
  }

  /** For the appender thread. */
  void holdBulkyUnless(Callable<Boolean> hasRoom) {
    appender.holdBulkyUnless(() -> attempt(hasRoom, true));
  }

  CompletableFuture<Throwable> failure() {
    return failure;
  }

  /** Ends the thread with a task that runs even after a failure. */
  CompletableFuture<Void> stopAfter(Runnable last) {
    CompletableFuture<Void> done =
        CompletableFuture.runAsync(last, task -> appender.offer(task, true));
    appender.stop();
    return done;
  }

  void fail(Throwable cause) {
    Throwable inner = cause.getCause();
    boolean wrapper =
        cause instanceof CompletionException
            || cause instanceof ExecutionException
            || cause instanceof UncheckedIOException;
    if (wrapper && inner != null) {
      fail(inner);
    } else if (failure.complete(cause)) {
      // Tasks that wait for room in the journal can now be failed.
      execute(() -> {});
    }
  }

  private void guarded(Runnable task) {
    attempt(Executors.callable(task, true), true);
  }

  /** Gives the other result if the store has stopped, or does so now. */
  private <T> T attempt(Callable<T> task, T whenStopped) {
    try {
      return failure.isDone() ? whenStopped : task.call();
    } catch (Throwable e) {
      // Errors too: a fault in mapped memory comes as an InternalError.
      fail(e);
      return whenStopped;
    }
  }

  private <T> CompletableFuture<T> submit(Callable<CompletableFuture<T>> task, boolean bulky) {
    var result = new CompletableFuture<T>();
    Runnable run =
        () ->
            attempt(() -> Optional.of(task.call()), Optional.<CompletableFuture<T>>empty())
                .orElseGet(() -> CompletableFuture.failedFuture(failure.join()))
                .whenComplete(
                    (value, cause) -> {
                      if (cause == null) {
                        result.complete(value);
                      } else {
                        fail(cause);
                        result.completeExceptionally(stopped("its disk has failed"));
                      }
                    });
    if (!appender.offer(run, bulky)) {
      result.completeExceptionally(stopped("it was told to"));
    }
    return result;
  }

  private static GyreException stopped(String reason) {
    return new GyreException(
        ErrorCode.UNAVAILABLE, "The broker is stopping, because " + reason + ".");
  }
}
