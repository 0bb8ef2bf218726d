package dev.gyre.consumer;

import static java.util.concurrent.TimeUnit.NANOSECONDS;
import static java.util.concurrent.TimeUnit.SECONDS;

import dev.gyre.protocol.GyreException;
import io.netty.util.concurrent.DefaultThreadFactory;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeoutException;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Waits for commits, and makes the futures that the application sees, whose callbacks stay off the
 * I/O thread. Owned by the polling thread.
 */
final class CommitFutures {
  private static final int MAX_UNDELIVERED = 100_000;

  private final CoordinatorLine line;
  private final Duration timeout;

  /** Its one thread ends by itself. */
  private final ThreadPoolExecutor callbacks =
      new ThreadPoolExecutor(
          0,
          1,
          1,
          SECONDS,
          new LinkedBlockingQueue<>(),
          new DefaultThreadFactory("gyre-commits", /* daemon= */ true));

  private @Nullable CompletableFuture<Void> lastRound;
  private CompletableFuture<Void> lastShown = CompletableFuture.completedFuture(null);

  CommitFutures(CoordinatorLine line, Duration timeout) {
    this.line = line;
    this.timeout = timeout;
  }

  void await(CompletableFuture<Void> round) {
    try {
      round.get(timeoutNanos(), NANOSECONDS);
    } catch (ExecutionException | TimeoutException e) {
      throw explain(e);
    } catch (InterruptedException e) {
      throw GyreException.interrupted("a commit, which may yet be stored", e);
    }
  }

  /** Makes the commit, unless callbacks have long stopped taking the outcomes. */
  @SuppressWarnings("ReferenceEquality")
  CompletableFuture<Void> show(Supplier<CompletableFuture<Void>> commit) {
    if (callbacks.getQueue().size() >= MAX_UNDELIVERED) {
      throw new IllegalStateException(
          "The futures of %d commits wait for a callback that blocks.".formatted(MAX_UNDELIVERED));
    }
    CompletableFuture<Void> round = commit.get();
    if (round != lastRound || lastShown.isDone()) {
      var shown = new CompletableFuture<Void>();
      round
          .copy()
          .orTimeout(timeoutNanos(), NANOSECONDS)
          .whenCompleteAsync(
              (done, failure) -> {
                if (failure == null) {
                  shown.complete(null);
                } else {
                  shown.completeExceptionally(explain(failure));
                }
              },
              callbacks);
      lastRound = round;
      lastShown = shown;
    }
    return lastShown;
  }

  private long timeoutNanos() {
    return NANOSECONDS.convert(timeout);
  }

  private GyreException explain(Throwable failure) {
    if (failure instanceof TimeoutException) {
      return line.silence(timeout, "The commit may yet be stored.");
    }
    GyreException cause = GyreException.from(failure);
    return new GyreException(cause.code(), "Cannot commit. " + cause.getMessage(), cause);
  }
}
