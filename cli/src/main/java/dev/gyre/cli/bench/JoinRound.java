package dev.gyre.cli.bench;

import dev.gyre.cli.shell.CommandException;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BooleanSupplier;
import java.util.function.Supplier;

/**
 * A second member joins a group while records flow on a schedule. It is timed from the call that
 * creates its client, until it has half of the partitions and all of them deliver. The round fails
 * unless the two together get each record once.
 */
public final class JoinRound implements Round {
  private static final long LEAD_IN_NANOS = 750_000_000;
  private static final long RECHECK_NANOS = 2_000_000;

  private final GroupDriver driver;
  private final String topic;
  private final Load load;
  private final long delayNanos;
  private final List<Long> from;
  private final Schedule schedule;
  private final Acks acks = new Acks();
  private final Driver.Sender sender;
  private final Deliveries deliveries;
  private final List<CompletableFuture<?>> threads = new ArrayList<>();
  private volatile boolean closed;

  /**
   * The load's time is the members' heartbeat interval.
   *
   * @param phase from 0 to 1: how far into that interval the newcomer comes
   */
  public JoinRound(GroupDriver driver, String topic, Load load, double phase) {
    this.driver = driver;
    this.topic = topic;
    this.load = load;
    delayNanos = LEAD_IN_NANOS + (long) (phase * load.timeNanos());
    from = driver.endOffsets(topic);
    schedule = new Schedule(load);
    deliveries = new Deliveries(from.size(), System.nanoTime());
    sender = driver.sender(topic, acks);
  }

  @Override
  public Result run() {
    long start = System.nanoTime();
    CompletableFuture<Long> sending = start("bench-sender", this::send);
    startMember(from.size());
    long ready = System.nanoTime();
    await("the lead-in", () -> System.nanoTime() - ready > delayNanos);

    long joining = System.nanoTime();
    deliveries.takeLongestGapNanos(joining);
    Reader newcomer = startMember(from.size() / 2);
    long gapNanos = deliveries.takeLongestGapNanos(System.nanoTime());

    schedule.stop();
    long sent = Background.join(sending);
    acks.await(sent, Load.PATIENCE);
    await("the last records", () -> deliveries.count() >= sent);
    deliveries.checkMatches(schedule.sent);
    return new Result(
        sent,
        sent * load.recordBytes(),
        System.nanoTime() - start,
        null,
        new Result.Join(gapNanos / 1e6, (newcomer.firstRecordNanos - joining) / 1e6));
  }

  @Override
  public void close() {
    closed = true;
    schedule.stop();
    try (sender) {
      threads.forEach(Background::join);
    }
  }

  /** Returns once it has its share, and every partition has delivered since. */
  private Reader startMember(int share) {
    var reader = new Reader();
    start("bench-member", reader::read);
    await("a member's share", () -> reader.share == share && reader.hasRecord);
    long shared = System.nanoTime();
    await("records of every partition", () -> deliveries.allFlowSince(shared));
    return reader;
  }

  private long send() {
    schedule.run(Long.MAX_VALUE, (key, value, dueNanos) -> sender.send(key, value));
    sender.flush();
    return schedule.sent.count();
  }

  private <T> CompletableFuture<T> start(String name, Supplier<T> job) {
    CompletableFuture<T> thread = Background.start(name, job);
    threads.add(thread);
    return thread;
  }

  private void await(String what, BooleanSupplier condition) {
    long start = System.nanoTime();
    while (!condition.getAsBoolean()) {
      acks.checkNoneFailed();
      threads.stream().filter(CompletableFuture::isDone).forEach(Background::join);
      if (System.nanoTime() - start > Load.PATIENCE.toNanos()) {
        throw new CommandException(
            "Waited %d s for %s.".formatted(Load.PATIENCE.toSeconds(), what));
      }
      LockSupport.parkNanos(RECHECK_NANOS);
    }
  }

  /** One member's thread. */
  private final class Reader {
    volatile int share;
    volatile boolean hasRecord;
    volatile long firstRecordNanos;

    Reader read() {
      try (var committer = new Committer(driver.member(topic, topic, from))) {
        while (!closed) {
          committer.poll(Committer.POLL, this::accept);
          share = committer.member.share();
        }
      }
      return this;
    }

    private void accept(byte[] key, byte[] value) {
      long now = System.nanoTime();
      if (!hasRecord) {
        firstRecordNanos = now;
        hasRecord = true;
      }
      deliveries.add(key, value, now);
    }
  }
}
