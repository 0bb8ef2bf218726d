package dev.gyre.cli.bench;

import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.HdrHistogram.Histogram;

/**
 * Sends on a fixed schedule, and times each record from when it was due until a consumer has it. So
 * a send that blocks counts against every record that it holds up.
 */
public final class LatencyRound implements Round {
  public static final int MIN_VALUE_BYTES = Long.BYTES;

  private static final long LEAD_IN_NANOS = 250_000_000;
  private static final Duration POLL = Duration.ofMillis(100);

  private final Driver driver;
  private final String topic;
  private final Load load;
  private final Schedule schedule;
  private final List<Long> from;
  private final Driver.Sender sender;
  private final Driver.Receiver receiver;
  private final Acks acks = new Acks();
  private final Tally received = new Tally();
  private final Histogram nanos = new Histogram(Duration.ofHours(1).toNanos(), 3);

  /** Exchanges a first few records, which open the connections and the partitions' files. */
  public LatencyRound(Driver driver, String topic, Load load) {
    this.driver = driver;
    this.topic = topic;
    this.load = load;
    schedule = new Schedule(load);
    from = driver.endOffsets(topic);
    receiver = driver.receiver(topic, from);
    sender = driver.sender(topic, acks);
    try {
      exchange(schedule.recordsIn(Math.min(LEAD_IN_NANOS, load.timeNanos())), received);
    } catch (RuntimeException e) {
      try (sender;
          receiver) {
        throw e;
      }
    }
  }

  @Override
  public Result run() {
    long count = schedule.recordsIn(load.timeNanos());
    long start = System.nanoTime();
    exchange(count, this::time);
    long elapsed = System.nanoTime() - start;
    return new Result(count, count * load.recordBytes(), elapsed, Result.Latency.of(nanos));
  }

  @Override
  public void verify() {
    new Written(topic, from, schedule.sent).checkOffsets(driver);
  }

  @Override
  public void close() {
    try (receiver) {
      sender.close();
    }
  }

  private void time(byte[] key, byte[] value) {
    long now = System.nanoTime();
    received.accept(key, value);
    // A damaged or foreign record fails the checksum in the end; until then it must do no harm.
    long due = value.length < MIN_VALUE_BYTES ? now : ByteBuffer.wrap(value).getLong();
    nanos.recordValue(Math.max(0, Math.min(now - due, nanos.getHighestTrackableValue())));
  }

  private void exchange(long count, Driver.Sink sink) {
    long expected = schedule.sent.count() + count;
    CompletableFuture<Long> sending = Background.start("bench-sender", () -> sendPaced(count));
    try {
      while (received.count() < expected && !sending.isDone()) {
        receiver.poll(POLL, sink);
      }
    } catch (RuntimeException e) {
      schedule.stop();
      sending.exceptionally(failure -> 0L).join();
      throw e;
    }
    acks.await(Background.join(sending), Load.PATIENCE);
    while (received.count() < expected) {
      received.awaitMore(receiver, sink, expected, Load.PATIENCE);
    }
    received.checkMatches(schedule.sent);
  }

  /** Returns how many records have been sent in all. */
  private long sendPaced(long count) {
    schedule.run(
        count,
        (key, value, dueNanos) -> {
          sender.send(key, value);
          acks.checkNoneFailed();
        });
    sender.flush();
    return schedule.sent.count();
  }
}
