package dev.gyre.broker.replica;

import java.io.IOException;
import java.io.InterruptedIOException;
import java.util.List;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.TimeUnit;

/** Threads that write to the data directory, and so have to end before it is closed. */
public final class Workers {
  private static final int PATIENCE_SECONDS = 60;

  private Workers() {}

  /** Waits for threads that have been shut down. {@code work} names what they do. */
  public static void awaitEnd(List<? extends ExecutorService> threads, String work)
      throws IOException {
    try {
      for (ExecutorService thread : threads) {
        if (!thread.awaitTermination(PATIENCE_SECONDS, TimeUnit.SECONDS)) {
          throw new IOException("Gave up waiting for " + work);
        }
      }
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new InterruptedIOException("Interrupted while waiting for " + work);
    }
  }
}
