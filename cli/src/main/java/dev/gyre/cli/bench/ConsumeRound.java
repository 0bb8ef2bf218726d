package dev.gyre.cli.bench;

/**
 * Reads what was written, in whole passes until the load's time is up, and checks each pass. The
 * clock stops between passes.
 */
public final class ConsumeRound implements Round {
  private final Written written;
  private final Load load;
  private final Driver.Receiver receiver;
  private final Runnable afterPass;

  public ConsumeRound(Driver driver, Written written, Load load) {
    this(driver.receiver(written.topic, written.from), () -> {}, written, load);
  }

  /** The clock runs during {@code afterPass}. */
  ConsumeRound(Driver.Receiver receiver, Runnable afterPass, Written written, Load load) {
    this.receiver = receiver;
    this.afterPass = afterPass;
    this.written = written;
    this.load = load;
  }

  @Override
  public Result run() {
    long records = 0;
    long nanos = 0;
    do {
      if (records > 0) {
        receiver.rewind();
      }
      long start = System.nanoTime();
      written.readBack(receiver, Load.PATIENCE);
      afterPass.run();
      nanos += System.nanoTime() - start;
      records += written.sent.count();
    } while (nanos < load.timeNanos());
    return new Result(records, records * load.recordBytes(), nanos, null);
  }

  @Override
  public void close() {
    receiver.close();
  }
}
