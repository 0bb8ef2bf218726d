package dev.gyre.cli.bench;

import dev.gyre.cli.shell.CommandException;
import java.time.Duration;
import java.util.List;
import java.util.NavigableSet;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentSkipListSet;
import java.util.concurrent.locks.LockSupport;
import org.HdrHistogram.Histogram;
import org.HdrHistogram.Recorder;

/**
 * Sends on a fixed schedule through a fault or a move, and times each record from when it was due
 * until its acknowledgement. The caller causes that between {@link #begin} and {@link #run}.
 */
public final class StallRound implements Round {
  /** Longer than either system's producer retries, so that its own error is the one reported. */
  private static final Duration PATIENCE = Duration.ofMinutes(3);

  private static final long RECHECK_NANOS = 10_000_000;

  /** The records sent in this time reach every partition, many times over. */
  private static final Duration PROBE = Duration.ofMillis(500);

  /** A lap ends this much later, so that it has the stall of an event that has only just come. */
  private static final Duration LAP_TAIL = Duration.ofMillis(100);

  private final Driver driver;
  private final String topic;
  private final Load load;
  private final Schedule schedule;
  private final List<Long> from;
  private final Driver.Sender sender;
  private final Acks acks = new Acks();
  private final Recorder nanos = new Recorder(Duration.ofHours(1).toNanos(), 3);

  /** When each record in flight was due. */
  private final NavigableSet<Long> inFlight = new ConcurrentSkipListSet<>();

  private volatile long lastDueNanos;
  private CompletableFuture<?> sending = CompletableFuture.completedFuture(true);
  private long startNanos;

  /** Sends a lead-in for the load's time, which opens the connections and the partitions' files. */
  public StallRound(Driver driver, String topic, Load load) {
    this.driver = driver;
    this.topic = topic;
    this.load = load;
    schedule = new Schedule(load);
    from = driver.endOffsets(topic);
    sender = driver.sender(topic, acks);
    try {
      sendAll(schedule.recordsIn(load.timeNanos()));
    } catch (RuntimeException e) {
      try (sender) {
        throw e;
      }
    }
  }

  /** Starts to send, and returns once every partition has records passing through it. */
  @Override
  public void begin() {
    nanos.reset();
    startNanos = System.nanoTime();
    sending = Background.start("bench-sender", () -> sendAll(Long.MAX_VALUE));
    probe(PROBE);
  }

  @Override
  public Result lap() {
    probe(LAP_TAIL);
    return takeResult();
  }

  /** Sends until sends flow again. */
  @Override
  public Result run() {
    // The first probe outlasts the stall. The second finds a relapse, and lets the backlog drain.
    probe(PROBE);
    probe(PROBE);
    schedule.stop();
    Background.join(sending);
    return takeResult();
  }

  @Override
  public void verify() {
    new Written(topic, from, schedule.sent).verify(driver);
  }

  @Override
  public void close() {
    schedule.stop();
    sender.close();
  }

  private Result takeResult() {
    Histogram taken = nanos.getIntervalHistogram();
    long count = taken.getTotalCount();
    long lastStartNanos = startNanos;
    startNanos = System.nanoTime();
    return new Result(
        count, count * load.recordBytes(), startNanos - lastStartNanos, Result.Latency.of(taken));
  }

  /** Waits until all that falls due within this time from now has been acknowledged. */
  private void probe(Duration time) {
    long start = System.nanoTime();
    long end = start + time.toNanos();
    while (lastDueNanos < end || inFlight.lower(end) != null) {
      acks.checkNoneFailed();
      if (sending.isDone()) {
        Background.join(sending);
      }
      if (System.nanoTime() - start > PATIENCE.toNanos()) {
        throw new CommandException(
            "Sends did not flow again within %d s.".formatted(PATIENCE.toSeconds()));
      }
      LockSupport.parkNanos(RECHECK_NANOS);
    }
  }

  /** Returns how many records have been acknowledged in all. */
  private long sendAll(long count) {
    schedule.run(count, this::send);
    sender.flush();
    acks.await(schedule.sent.count(), Load.PATIENCE);
    return schedule.sent.count();
  }

  private void send(byte[] key, byte[] value, long dueNanos) {
    inFlight.add(dueNanos);
    lastDueNanos = dueNanos;
    sender.send(
        key,
        value,
        () -> {
          nanos.recordValue(System.nanoTime() - dueNanos);
          inFlight.remove(dueNanos);
        });
  }
}
