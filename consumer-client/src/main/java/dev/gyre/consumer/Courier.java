package dev.gyre.consumer;

import dev.gyre.protocol.GyreException;
import dev.gyre.protocol.message.Command;
import dev.gyre.protocol.message.Done;
import dev.gyre.protocol.message.ReleasePartitions;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Takes the outbox's rounds to the coordinator, one request at a time, so that a repeat never moves
 * an offset back. Owned by the I/O thread.
 */
final class Courier {
  private final Outbox outbox;
  private final Function<Command, CompletableFuture<Done>> send;
  private final Runnable onIdle;
  private final java.util.function.Consumer<GyreException> onReleaseRefused;
  private Outbox.@Nullable Round round;
  private boolean failed;

  Courier(
      Outbox outbox,
      Function<Command, CompletableFuture<Done>> send,
      Runnable onIdle,
      java.util.function.Consumer<GyreException> onReleaseRefused) {
    this.outbox = outbox;
    this.send = send;
    this.onIdle = onIdle;
    this.onReleaseRefused = onReleaseRefused;
  }

  /** Starts on the next round, unless one is under way. */
  void pump() {
    if (round != null || failed) {
      return;
    }
    round = outbox.take();
    if (round == null) {
      onIdle.run();
    } else {
      sendNext(round);
    }
  }

  /** Fails the round under way and all later ones, and sends nothing more. */
  void fail(GyreException cause) {
    failed = true;
    outbox.fail(cause);
    if (round != null) {
      round.stored().completeExceptionally(cause);
    }
  }

  private void sendNext(Outbox.Round sending) {
    Command request = sending.requests().poll();
    if (request == null) {
      round = null;
      sending.stored().complete(null);
      pump();
      return;
    }
    send.apply(request)
        .whenComplete(
            (done, failure) -> {
              if (failure != null) {
                sending.stored().completeExceptionally(failure);
              }
              if (failure != null && request instanceof ReleasePartitions) {
                onReleaseRefused.accept(GyreException.from(failure));
              } else if (!failed) {
                sendNext(sending);
              }
            });
  }
}
