package dev.gyre.broker.replication;

import dev.gyre.protocol.GyreException;
import java.util.concurrent.CompletableFuture;

/** Takes the outcome of an append or a question, once. It must not block. */
public interface Answer {
  void give(long offset);

  void refuse(GyreException cause);

  static Answer into(CompletableFuture<Long> outcome) {
    return new Answer() {
      @Override
      public void give(long offset) {
        outcome.complete(offset);
      }

      @Override
      public void refuse(GyreException cause) {
        outcome.completeExceptionally(cause);
      }
    };
  }
}
