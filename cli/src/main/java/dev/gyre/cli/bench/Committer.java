package dev.gyre.cli.bench;

import dev.gyre.cli.shell.CommandException;
import java.time.Duration;

/** A member that commits ten times a second as it polls, without waiting. */
final class Committer implements Driver.Receiver {
  /** Short, since a client may need its caller back to go on with a rebalance. */
  static final Duration POLL = Duration.ofMillis(5);

  private static final long INTERVAL_NANOS = 100_000_000;

  final GroupDriver.Member member;
  private long lastNanos = System.nanoTime();

  Committer(GroupDriver.Member member) {
    this.member = member;
  }

  /** Polls until the member has that many partitions. */
  void awaitShare(int partitions, Driver.Sink sink) {
    long start = System.nanoTime();
    while (member.share() != partitions) {
      if (System.nanoTime() - start > Load.PATIENCE.toNanos()) {
        throw new CommandException(
            "A member has %d of its %d partitions after %d s."
                .formatted(member.share(), partitions, Load.PATIENCE.toSeconds()));
      }
      member.poll(POLL, sink);
    }
  }

  void checkCommitted(long expected) {
    long committed = member.committed();
    if (committed != expected) {
      throw new CommandException(
          "The group's offsets add up to %d, and should to %d.".formatted(committed, expected));
    }
  }

  @Override
  public void poll(Duration timeout, Driver.Sink sink) {
    member.poll(timeout, sink);
    long now = System.nanoTime();
    if (now - lastNanos >= INTERVAL_NANOS) {
      lastNanos = now;
      member.commitAsync();
    }
  }

  @Override
  public void rewind() {
    member.rewind();
  }

  @Override
  public void close() {
    member.close();
  }
}
