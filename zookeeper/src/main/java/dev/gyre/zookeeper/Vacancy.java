package dev.gyre.zookeeper;

import java.util.List;
import java.util.stream.Stream;

/**
 * The state of a partition that has no leader.
 *
 * @param outdated a replica has seen a later state of the partition than ZooKeeper has
 * @param lossAccepted an operator has ordered an election among the replicas that are there
 * @param reports what replicas hold. They say so when the in-sync set cannot give a leader.
 */
public record Vacancy(boolean outdated, boolean lossAccepted, List<Report> reports) {
  public static final Vacancy PLAIN = new Vacancy(false, false, List.of());
  public static final Vacancy OUTDATED = new Vacancy(true, false, List.of());

  /**
   * Where a replica's log ends, and the latest state of the partition that it has ever seen.
   *
   * @param matchedEpoch the last epoch whose start its log has reached. Unlike the last batch's
   *     epoch, it shows that old batches were committed later.
   */
  public record Report(
      Seat from, int matchedEpoch, long endOffset, long seenRevision, int seenEpoch) {}

  /** With this report in place of any earlier one of its broker. */
  public Vacancy with(Report report) {
    Stream<Report> others =
        reports.stream().filter(other -> other.from.broker() != report.from.broker());
    return new Vacancy(outdated, lossAccepted, Stream.concat(others, Stream.of(report)).toList());
  }

  public Vacancy withLossAccepted() {
    return new Vacancy(outdated, true, reports);
  }
}
