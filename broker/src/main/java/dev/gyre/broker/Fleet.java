package dev.gyre.broker;

import dev.gyre.broker.settings.BrokerSettings;
import dev.gyre.client.net.Deadline;
import dev.gyre.protocol.ErrorCode;
import dev.gyre.protocol.GyreException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.Executor;
import java.util.function.Consumer;
import java.util.function.Function;

/** Starts and stops the brokers of one process together, each on a thread of its own. */
public final class Fleet {
  private static final Executor OWN_THREAD = task -> new Thread(task, "gyre-fleet").start();
  private static final Duration JOIN_TIMEOUT = Duration.ofMinutes(1);
  private static final long PAUSE_MILLIS = 20;

  private Fleet() {}

  /** Starts all of them, or leaves none running and throws the first one's failure. */
  public static <T> List<T> start(
      List<BrokerSettings> settings, Function<BrokerSettings, T> start, Consumer<T> stop) {
    List<CompletableFuture<T>> starting =
        settings.stream()
            .map(own -> CompletableFuture.supplyAsync(() -> start.apply(own), OWN_THREAD))
            .toList();
    var started = new ArrayList<T>();
    GyreException failure = null;
    for (CompletableFuture<T> one : starting) {
      try {
        started.add(one.join());
      } catch (CompletionException e) {
        failure = failure == null ? GyreException.from(e) : failure;
      }
    }
    if (failure != null) {
      stop(started, stop);
      throw failure;
    }
    return started;
  }

  /** At once, so that none hands its partitions to another that is about to stop. */
  public static <T> void stop(Collection<T> running, Consumer<T> stop) {
    CompletableFuture.allOf(
            running.stream()
                .map(one -> CompletableFuture.runAsync(() -> stop.accept(one), OWN_THREAD))
                .toArray(CompletableFuture<?>[]::new))
        .join();
  }

  /** Waits until each sees all on the ring, so that the first topic is spread over all. */
  public static void awaitRing(Collection<Broker> brokers) throws InterruptedException {
    Deadline deadline = Deadline.after(JOIN_TIMEOUT);
    List<Integer> ids = brokers.stream().map(Broker::id).toList();
    while (!brokers.stream().allMatch(broker -> broker.seesAlive(ids))) {
      if (deadline.remainingNanos() <= 0) {
        throw new GyreException(
            ErrorCode.UNAVAILABLE,
            "Not all brokers joined the ring within %s. Their log shows why."
                .formatted(Deadline.format(JOIN_TIMEOUT)));
      }
      Thread.sleep(PAUSE_MILLIS);
    }
  }
}
