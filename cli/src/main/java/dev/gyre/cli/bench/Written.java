package dev.gyre.cli.bench;

import dev.gyre.cli.shell.CommandException;
import java.time.Duration;
import java.util.List;

/** Records that were acknowledged, and so must be in their topic: these and no others. */
public final class Written {
  final String topic;
  final List<Long> from;
  final Tally sent;

  Written(String topic, List<Long> from, Tally sent) {
    this.topic = topic;
    this.from = from;
    this.sent = sent;
  }

  /** Writes all of the load's records, however long that takes. */
  public static Written fill(Driver driver, String topic, Load load) {
    var whole = new Load(load.valueBytes(), load.records(), Load.NO_TIME_LIMIT, 0);
    try (var round = new ProduceRound(driver, topic, whole)) {
      round.run();
      return round.written();
    }
  }

  /** Fails unless the topic holds them, every byte, and nothing after them. */
  public void verify(Driver driver) {
    checkOffsets(driver);
    readBack(driver);
  }

  /** A reader stops at the count that it expects, so only the offsets show a surplus at the end. */
  void checkOffsets(Driver driver) {
    long stored = sum(driver.endOffsets(topic)) - sum(from);
    if (stored != sent.count()) {
      throw new CommandException(
          "%d records were sent, and %s grew by %d. Nothing else may write to it during a run."
              .formatted(sent.count(), topic, stored));
    }
  }

  void readBack(Driver driver) {
    try (Driver.Receiver receiver = driver.receiver(topic, from)) {
      readBack(receiver, Load.PATIENCE);
    }
  }

  /** Reads every byte of them from a receiver that stands at their start. */
  void readBack(Driver.Receiver receiver, Duration patience) {
    var received = new Tally();
    while (received.count() < sent.count()) {
      received.awaitMore(receiver, received, sent.count(), patience);
    }
    received.checkMatches(sent);
  }

  static long sum(List<Long> offsets) {
    return offsets.stream().mapToLong(Long::longValue).sum();
  }
}
