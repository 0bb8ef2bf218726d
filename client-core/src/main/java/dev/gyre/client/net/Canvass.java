package dev.gyre.client.net;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import dev.gyre.protocol.Address;
import dev.gyre.protocol.ErrorCode;
import dev.gyre.protocol.GyreException;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Future;
import java.util.concurrent.ScheduledExecutorService;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Puts one harmless question to broker after broker, going on whenever one fails or is slow. The
 * first answer counts, even a late one. It fails once every broker has.
 */
final class Canvass<R> {
  record Answer<R>(Address from, R reply) {}

  private final ScheduledExecutorService loop;
  private final Function<Address, CompletableFuture<R>> ask;
  private final Duration patience;
  private final int brokerCount;
  private final CompletableFuture<Answer<R>> answer = new CompletableFuture<>();

  /** Those that owe no answer. One that has failed queues again: it may beat a silent one. */
  private final ArrayDeque<Address> free;

  private final Set<Address> failed = new HashSet<>();
  private @Nullable GyreException reason;
  private @Nullable Future<?> timer;

  private Canvass(
      ScheduledExecutorService loop,
      List<Address> brokers,
      Duration patience,
      Function<Address, CompletableFuture<R>> ask) {
    this.loop = loop;
    this.patience = patience;
    this.ask = ask;
    brokerCount = brokers.size();
    free = new ArrayDeque<>(brokers);
  }

  static <R> CompletableFuture<Answer<R>> start(
      ScheduledExecutorService loop,
      List<Address> brokers,
      Duration patience,
      Function<Address, CompletableFuture<R>> ask) {
    var canvass = new Canvass<>(loop, brokers, patience, ask);
    canvass.askNext();
    return canvass.answer.whenComplete((answer, failure) -> canvass.stopTimer());
  }

  private void askNext() {
    stopTimer();
    timer = loop.schedule(this::askNext, patience.toMillis(), MILLISECONDS);
    Address broker = free.poll();
    if (broker != null) {
      ask.apply(broker)
          .whenComplete(
              (reply, failure) -> {
                if (failure == null) {
                  answer.complete(new Answer<>(broker, reply));
                } else if (!answer.isDone()) {
                  onFailure(broker, GyreException.from(failure));
                }
              });
    }
  }

  private void onFailure(Address broker, GyreException cause) {
    // One broker's certificate says nothing about another's.
    if (!cause.code().callsForLookup() && cause.code() != ErrorCode.TLS_FAILED) {
      answer.completeExceptionally(cause);
      return;
    }
    // A stranger on one broker's old port is no reason to stop waiting for the others.
    if (reason == null
        || cause.code().barsEntry()
        || (cause.code().isPassing() && !reason.code().barsEntry())) {
      reason = cause;
    }
    failed.add(broker);
    free.add(broker);
    if (failed.size() == brokerCount) {
      answer.completeExceptionally(reason);
    } else if (!failed.contains(free.getFirst())) {
      askNext();
    }
  }

  private void stopTimer() {
    if (timer != null) {
      timer.cancel(false);
    }
  }
}
