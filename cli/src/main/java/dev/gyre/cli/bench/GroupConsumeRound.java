package dev.gyre.cli.bench;

/**
 * A {@link ConsumeRound} by the one member of a group. It commits as it reads, and each pass ends
 * with a commit that it waits for.
 */
public final class GroupConsumeRound implements Round {
  private final Written written;
  private final Committer reader;
  private final ConsumeRound passes;

  public GroupConsumeRound(GroupDriver driver, String group, Written written, Load load) {
    this.written = written;
    reader = new Committer(driver.member(written.topic, group, written.from));
    reader.awaitShare(written.from.size(), (key, value) -> {});
    reader.rewind();
    passes = new ConsumeRound(reader, reader.member::commit, written, load);
  }

  @Override
  public Result run() {
    return passes.run();
  }

  @Override
  public void verify() {
    reader.checkCommitted(Written.sum(written.from) + written.sent.count());
  }

  @Override
  public void close() {
    passes.close();
  }
}
