package dev.gyre.cli.bench;

import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;

/**
 * Some groups of one member each, on a thread each. A member commits one partition's next offset,
 * and waits for the answer before it commits again. The result's records are the commits.
 */
public final class CommitRound implements Round {
  private final Load load;
  private final List<Committer> members;
  private final long[] offsets;

  public CommitRound(GroupDriver driver, String topic, int groups, Load load) {
    this.load = load;
    List<Long> ends = driver.endOffsets(topic);
    members =
        IntStream.range(0, groups)
            .mapToObj(n -> new Committer(driver.member(topic, topic + "-" + n, ends)))
            .toList();
    offsets = new long[groups];
    for (Committer each : members) {
      each.awaitShare(ends.size(), (key, value) -> {});
      each.member.commit(0);
    }
  }

  @Override
  public Result run() {
    long start = System.nanoTime();
    List<CompletableFuture<Long>> running =
        members.stream()
            .map(each -> Background.start("bench-committer", () -> commitFrom(start, each.member)))
            .toList();
    long commits = 0;
    for (int n = 0; n < offsets.length; n++) {
      offsets[n] = Background.join(running.get(n));
      commits += offsets[n];
    }
    return new Result(commits, 0, System.nanoTime() - start, null);
  }

  @Override
  public void verify() {
    for (int n = 0; n < offsets.length; n++) {
      members.get(n).checkCommitted(offsets[n]);
    }
  }

  @Override
  public void close() {
    members.forEach(Committer::close);
  }

  private long commitFrom(long startNanos, GroupDriver.Member member) {
    long offset = 0;
    do {
      member.commit(++offset);
    } while (System.nanoTime() - startNanos < load.timeNanos());
    return offset;
  }
}
