package dev.gyre.broker.replication;

import dev.gyre.broker.log.ReplicaLog;
import dev.gyre.protocol.ErrorCode;
import dev.gyre.protocol.GyreException;
import java.util.ArrayList;
import java.util.List;

/**
 * Moves the start of one leader's log, and of its followers'. An order is answered once no replica
 * that could be elected would show the records again.
 */
final class Trims {
  private final ReplicaLog log;
  private final List<Progress> followers;
  private final int patienceTicks;
  private final List<Order> orders = new ArrayList<>();

  /** Where its own log starts after a crash. */
  private long durableStart;

  /**
   * What may have been answered, by this leader or an earlier one. A replica needs it to join the
   * in-sync set.
   */
  private long promisedStart;

  private long ticks;

  private record Order(long offset, long lastTick, Answer answer) {}

  Trims(ReplicaLog log, List<Progress> followers, int patienceTicks) {
    this.log = log;
    this.followers = followers;
    this.patienceTicks = patienceTicks;
    promisedStart = log.state().startOffset();
  }

  long promisedStart() {
    return promisedStart;
  }

  /** The offset has to be committed. */
  void trim(long offset) {
    if (offset > log.state().startOffset()) {
      log.trim(offset);
    }
  }

  void order(long offset, Answer answer) {
    trim(offset);
    orders.add(new Order(log.state().startOffset(), ticks + patienceTicks, answer));
  }

  void onDurable(long start) {
    durableStart = Math.max(durableStart, start);
  }

  /** Answers the orders that all who are awaited have carried out. */
  void settle() {
    if (orders.isEmpty()) {
      return;
    }
    long start =
        followers.stream()
            .filter(follower -> follower.awaited)
            .mapToLong(follower -> follower.start)
            .reduce(durableStart, Math::min);
    while (!orders.isEmpty() && orders.get(0).offset <= start) {
      Order order = orders.remove(0);
      promisedStart = Math.max(promisedStart, order.offset);
      order.answer.give(order.offset);
    }
  }

  /** Returns whether it needs the next tick too. */
  boolean onTick() {
    ticks++;
    long start = log.state().startOffset();
    for (Progress follower : followers) {
      if (follower.link != null && follower.toldStart < start) {
        follower.toldStart = start;
        follower.link.tellStart(follower.stream, start);
      }
    }
    while (!orders.isEmpty() && orders.get(0).lastTick < ticks) {
      orders
          .remove(0)
          .answer
          .refuse(
              new GyreException(
                  ErrorCode.UNAVAILABLE,
                  "Not every in-sync replica has confirmed the deletion yet."));
    }
    return !orders.isEmpty();
  }

  void end() {
    orders.forEach(order -> order.answer.refuse(Term.notLeader()));
    orders.clear();
  }
}
