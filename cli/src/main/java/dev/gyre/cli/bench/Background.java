package dev.gyre.cli.bench;

import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.function.Supplier;

/** Runs a job on a daemon thread, and gives its failure to the caller as it was thrown. */
final class Background {
  private Background() {}

  static <T> CompletableFuture<T> start(String name, Supplier<T> job) {
    return CompletableFuture.supplyAsync(
        job,
        task -> {
          var thread = new Thread(task, name);
          thread.setDaemon(true);
          thread.start();
        });
  }

  static <T> T join(CompletableFuture<T> job) {
    try {
      return job.join();
    } catch (CompletionException e) {
      throw e.getCause() instanceof RuntimeException cause ? cause : e;
    }
  }
}
