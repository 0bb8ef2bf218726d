package dev.gyre.cli.records;

import java.io.IOException;
import java.io.InputStream;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;

/**
 * Reads a stream until told to stop. No interrupt ends a read of a pipe, so a daemon waits in it.
 */
final class StoppableInput implements LineReader.Source, AutoCloseable {
  /** The read was given up, and its buffer may still be written to. */
  static final class Stopped extends IOException {}

  private final InputStream in;
  private final CompletableFuture<?> stop;
  private final ExecutorService waiter =
      Executors.newSingleThreadExecutor(
          task -> {
            var thread = new Thread(task, "gyre-input");
            thread.setDaemon(true);
            return thread;
          });

  StoppableInput(InputStream in, CompletableFuture<?> stop) {
    this.in = in;
    this.stop = stop;
  }

  @Override
  public int read(byte[] into, int offset, int length) throws IOException {
    checkNotStopped();
    if (in.available() > 0) {
      return in.read(into, offset, length);
    }
    var count = new CompletableFuture<Integer>();
    waiter.execute(
        () -> {
          try {
            count.complete(in.read(into, offset, length));
          } catch (IOException | RuntimeException e) {
            count.completeExceptionally(e);
          }
        });
    Throwable failure = CompletableFuture.anyOf(count, stop).handle((unused, e) -> e).join();
    checkNotStopped();
    if (failure != null) {
      throw new IOException(String.valueOf(failure.getMessage()), failure);
    }
    return count.join();
  }

  private void checkNotStopped() throws Stopped {
    if (stop.isDone()) {
      throw new Stopped();
    }
  }

  @Override
  public void close() {
    waiter.shutdownNow();
  }
}
