package dev.gyre.broker.controller;

import dev.gyre.zookeeper.PartitionNode;
import dev.gyre.zookeeper.Seat;
import dev.gyre.zookeeper.Vacancy;
import java.util.Comparator;
import java.util.List;
import java.util.Objects;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Looks for a leader where the in-sync set has none to give. The longest log wins: by itself if
 * only unsynced records can be missing and every replica has reported, and otherwise once an
 * operator has accepted the loss.
 */
public record Inquest(Standing standing, PartitionNode partition, Vacancy vacancy) {
  private static final Comparator<Vacancy.Report> BY_LENGTH =
      Comparator.comparingInt(Vacancy.Report::matchedEpoch)
          .thenComparingLong(Vacancy.Report::endOffset);

  /** For a partition that does not serve, whether or not it has been found vacant yet. */
  public static Inquest of(Standing standing, PartitionNode partition) {
    return new Inquest(
        standing, partition, Objects.requireNonNullElse(partition.vacancy(), Vacancy.PLAIN));
  }

  /** Whether the replicas should say what they hold. */
  public boolean wantsReports() {
    return vacancy.outdated()
        || vacancy.lossAccepted()
        || standing.wholeMembers(partition).isEmpty();
  }

  /** Why the partition is offline, and what would end that. */
  public String explain() {
    List<Integer> whole = standing.wholeMembers(partition);
    List<Integer> silent = witnesses().filter(broker -> !hasReported(broker)).toList();
    if (standing.candidate(partition).isPresent() || (needsNoOrder() && silent.isEmpty())) {
      return "It is about to get a leader.";
    }
    String cause;
    if (vacancy.outdated()) {
      cause =
          "It is offline, because its replicas have seen a later state than ZooKeeper has, as after a restore from a backup.";
    } else if (whole.isEmpty() && !needsNoOrder()) {
      cause =
          "It is offline, because in-sync broker %s came back with another disk."
              .formatted(list(partition.inSync().stream().map(Seat::broker).toList(), " and "));
    } else {
      cause =
          "It has no leader, and waits for broker %s."
              .formatted(whole.isEmpty() ? list(silent, " and ") : list(whole, " or "));
    }
    List<Integer> absent =
        partition.replicas().stream().filter(broker -> !standing.isUsable(broker)).toList();
    return "%s `gyre recover %s --partition %d` makes the longest log that is running the truth%s."
        .formatted(
            cause,
            standing.topicOf(partition).name(),
            partition.index(),
            absent.isEmpty()
                ? ""
                : ", and accepts the loss of what only broker %s has"
                    .formatted(list(absent, " or ")));
  }

  /** The partition under its new leader, or null if it has to go on waiting. */
  @Nullable PartitionNode verdict() {
    if (!vacancy.lossAccepted() && !needsNoOrder()) {
      return null;
    }
    List<Integer> heard =
        witnesses().filter(broker -> !vacancy.lossAccepted() || standing.isUsable(broker)).toList();
    if (heard.isEmpty()
        || !heard.stream().allMatch(broker -> hasReported(broker) && standing.isUsable(broker))) {
      return null;
    }
    Vacancy.Report best =
        vacancy.reports().stream()
            .filter(report -> heard.contains(report.from().broker()))
            .max(BY_LENGTH)
            .orElseThrow();
    return partition.ledAfterLoss(standing.binding(best.from().broker()), vacancy.reports());
  }

  /** Whether the broker's current run has reported. An earlier one may have lost its tail since. */
  public boolean hasReported(int broker) {
    return vacancy.reports().stream()
        .anyMatch(report -> report.from().equals(standing.seatFor(broker)));
  }

  /**
   * Whether nothing is missing but what a topic that does not wait for the disk is allowed to lose.
   */
  private boolean needsNoOrder() {
    return !vacancy.outdated()
        && standing.wholeMembers(partition).isEmpty()
        && partition.inSync().stream()
            .anyMatch(seat -> seat.run() >= standing.binding(seat.broker()).diskSince());
  }

  /** Nothing waits for the target of a move that had not got in sync, and is down. */
  private Stream<Integer> witnesses() {
    return partition.replicas().stream()
        .filter(broker -> !partition.isCopiedTo(broker) || standing.isUsable(broker));
  }

  private static String list(List<Integer> brokers, String separator) {
    return brokers.stream().map(String::valueOf).collect(Collectors.joining(separator));
  }
}
