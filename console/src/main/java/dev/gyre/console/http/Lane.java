package dev.gyre.console.http;

import static java.util.concurrent.TimeUnit.SECONDS;

import dev.gyre.protocol.ErrorCode;
import dev.gyre.protocol.GyreException;
import io.netty.util.concurrent.DefaultThreadFactory;
import java.util.concurrent.ArrayBlockingQueue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.function.Supplier;

/** Threads for one kind of work, which exist only while there is some, and a bounded queue. */
final class Lane implements AutoCloseable {
  private final ThreadPoolExecutor threads;

  Lane(String name, int width, int maxWaiting) {
    threads =
        new ThreadPoolExecutor(
            width,
            width,
            90,
            SECONDS,
            new ArrayBlockingQueue<>(maxWaiting),
            new DefaultThreadFactory(name, /* daemon= */ true));
    threads.allowCoreThreadTimeOut(true);
  }

  /** Fails with {@code UNAVAILABLE} if the queue is full. */
  <T> CompletableFuture<T> run(Supplier<T> work) {
    try {
      return CompletableFuture.supplyAsync(work, threads);
    } catch (RejectedExecutionException e) {
      return CompletableFuture.failedFuture(
          new GyreException(
              ErrorCode.UNAVAILABLE, "Too many requests are waiting. Try again shortly.", e));
    }
  }

  /** It interrupts nobody, since that would close a file that the broker is reading. */
  @Override
  public void close() {
    threads.shutdown();
    threads.getQueue().clear();
  }
}
