package dev.gyre.broker.replication;

import dev.gyre.protocol.ErrorCode;
import dev.gyre.protocol.GyreException;
import java.util.ArrayDeque;
import java.util.List;
import java.util.function.Supplier;

/**
 * Those who wait to hear a leader's commit offset, until no other leader can have shown a higher
 * one.
 */
final class Questions {
  private final ArrayDeque<Question> open = new ArrayDeque<>();
  private final List<Progress> followers;
  private final int patienceTicks;
  private long ticks;

  private record Question(long round, long lastTick, Answer answer) {}

  Questions(List<Progress> followers, int patienceTicks) {
    this.followers = followers;
    this.patienceTicks = patienceTicks;
  }

  /** It needs this round of probes, or a later one. */
  void add(long round, Answer answer) {
    open.add(new Question(round, ticks + patienceTicks, answer));
  }

  /**
   * Answers those that it can, and sends the probes that the others wait for. Returns whether any
   * is still open.
   */
  boolean pursue(long round, InSyncSet inSync, long commit) {
    while (!open.isEmpty() && inSync.hasConfirmed(open.getFirst().round, commit)) {
      open.remove().answer.give(commit);
    }
    for (Progress follower : followers) {
      if (follower.link != null && !open.isEmpty()) {
        follower.link.probe(round);
      }
    }
    return !open.isEmpty();
  }

  /** Returns whether any is still open. */
  boolean onTick(Supplier<String> laggards) {
    ticks++;
    while (!open.isEmpty() && open.getFirst().lastTick < ticks) {
      open.remove()
          .answer
          .refuse(
              new GyreException(
                  ErrorCode.UNAVAILABLE, "Its leader waits for %s.".formatted(laggards.get())));
    }
    return !open.isEmpty();
  }

  void end() {
    while (!open.isEmpty()) {
      open.remove().answer.refuse(Term.notLeader());
    }
  }
}
