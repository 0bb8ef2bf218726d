package dev.gyre.broker.replica;

import dev.gyre.broker.replication.Answer;
import dev.gyre.protocol.GyreException;
import dev.gyre.protocol.message.Produce.Outcome;
import java.util.List;
import java.util.concurrent.CompletableFuture;

/** Gathers the answers to a request's parts. One thread at a time gives them. */
final class Outcomes {
  private final Outcome[] outcomes;
  private final CompletableFuture<List<Outcome>> all = new CompletableFuture<>();
  private int open;

  Outcomes(int parts) {
    outcomes = new Outcome[parts];
    open = parts;
    completeIfDone();
  }

  Answer answerTo(int part) {
    return new Answer() {
      @Override
      public void give(long offset) {
        set(part, Outcome.stored(offset));
      }

      @Override
      public void refuse(GyreException cause) {
        set(part, Outcome.refused(cause));
      }
    };
  }

  CompletableFuture<List<Outcome>> all() {
    return all;
  }

  private void set(int part, Outcome outcome) {
    outcomes[part] = outcome;
    open--;
    completeIfDone();
  }

  private void completeIfDone() {
    if (open == 0) {
      all.complete(List.of(outcomes));
    }
  }
}
