package dev.gyre.cli.bench;

import java.util.List;

/** Sends as fast as it can, and stops the clock at the last record's completion. */
public final class ProduceRound implements Round {
  /** The untimed lead-in is this fraction of the round, and at least one record for each key. */
  private static final int LEAD_IN_DIVISOR = 16;

  private final Driver driver;
  private final String topic;
  private final Load load;
  private final Records records;
  private final Acks acks = new Acks();
  private final Driver.Sender sender;
  private final List<Long> from;
  private long leadIn;
  private long sent;

  /** Sends the lead-in, which opens the partitions' files and fills the client's buffer pool. */
  public ProduceRound(Driver driver, String topic, Load load) {
    this.driver = driver;
    this.topic = topic;
    this.load = load;
    records = new Records(load.valueBytes());
    driver.endOffsets(topic);
    sender = driver.sender(topic, acks);
    try {
      long count =
          Math.max(Math.min(load.records(), Records.KEYS), load.records() / LEAD_IN_DIVISOR);
      leadIn = send(count, load.timeNanos() / LEAD_IN_DIVISOR);
      from = driver.endOffsets(topic);
    } catch (RuntimeException e) {
      try (sender) {
        throw e;
      }
    }
  }

  @Override
  public Result run() {
    long start = System.nanoTime();
    sent = send(load.records(), load.timeNanos());
    return new Result(sent, sent * load.recordBytes(), System.nanoTime() - start, null);
  }

  @Override
  public void verify() {
    written().readBack(driver);
  }

  @Override
  public void close() {
    sender.close();
  }

  Written written() {
    var written = new Written(topic, from, records.tally(sent));
    written.checkOffsets(driver);
    return written;
  }

  private long send(long limit, long timeNanos) {
    long start = System.nanoTime();
    long count = 0;
    do {
      int turn = (int) Math.min(Records.KEYS, limit - count);
      sendTurn(turn, (int) (count % records.values.length));
      count += turn;
      acks.checkNoneFailed();
    } while (count < limit && System.nanoTime() - start < timeNanos);
    sender.flush();
    acks.await(leadIn + count, Load.PATIENCE);
    return count;
  }

  private void sendTurn(int count, int firstValue) {
    byte[][] keys = records.keys;
    byte[][] values = records.values;
    int value = firstValue;
    for (int key = 0; key < count; key++) {
      sender.send(keys[key], values[value]);
      value = value + 1 == values.length ? 0 : value + 1;
    }
  }
}
