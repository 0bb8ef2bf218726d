package dev.gyre.zookeeper;

import java.util.List;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/**
 * Who holds a partition and who leads it. Every whole member of the in-sync set has every committed
 * record.
 *
 * @param revision rises with every change. Unlike a node's version, it survives a copy to another
 *     ensemble.
 * @param leaderIncarnation the one run of the leader that may lead in this epoch; null without one
 * @param leaderEpoch rises with every change of leader or of its incarnation, and whenever a
 *     replica is retired
 * @param lossEpoch the last epoch whose leader was not known to have every committed record, or -1
 * @param vacancy null while there is a leader
 * @param seal null while it takes records
 */
public record PartitionNode(
    UUID topic,
    int index,
    long revision,
    Assignment assignment,
    int leader,
    @Nullable UUID leaderIncarnation,
    int leaderEpoch,
    List<Seat> inSync,
    int minInSync,
    int lossEpoch,
    @Nullable Vacancy vacancy,
    @Nullable Seal seal)
    implements Node {
  public static final int NO_LEADER = -1;

  /**
   * Far more than a backup is likely to lack. Clients and absent replicas may know any of those
   * epochs.
   */
  public static final int FORGOTTEN_CHANGES = 100_000;

  /** A new partition. Its logs are empty, so any of its replicas can be given a seat. */
  public static PartitionNode first(
      UUID topic,
      int index,
      List<Integer> replicas,
      BindingNode leader,
      List<Seat> inSync,
      int minInSync) {
    return new PartitionNode(
        topic,
        index,
        0,
        Assignment.of(replicas),
        leader.broker(),
        leader.incarnation(),
        0,
        inSync,
        minInSync,
        -1,
        null,
        null);
  }

  public List<Integer> replicas() {
    return assignment.replicas();
  }

  /** Whether a move has made the broker a replica, and it is not in sync yet. */
  public boolean isCopiedTo(int broker) {
    return assignment.hasNewcomer(broker) && seatOf(broker) == null;
  }

  public @Nullable Seat seatOf(int broker) {
    for (Seat seat : inSync) {
      if (seat.broker() == broker) {
        return seat;
      }
    }
    return null;
  }

  /** The next epoch, under this leader. */
  public PartitionNode ledBy(BindingNode next, List<Seat> seats) {
    return new PartitionNode(
        topic,
        index,
        revision + 1,
        assignment,
        next.broker(),
        next.incarnation(),
        leaderEpoch + 1,
        seats,
        minInSync,
        lossEpoch,
        null,
        seal);
  }

  /** An epoch beyond all that the reports know, whose leader's log is the truth from now on. */
  public PartitionNode ledAfterLoss(BindingNode next, List<Vacancy.Report> reports) {
    int leap = vacancy != null && vacancy.outdated() ? FORGOTTEN_CHANGES : 0;
    long lastRevision = revision + leap;
    int lastEpoch = leaderEpoch + leap;
    for (Vacancy.Report report : reports) {
      lastRevision = Math.max(lastRevision, report.seenRevision());
      lastEpoch = Math.max(lastEpoch, report.seenEpoch());
    }
    return new PartitionNode(
        topic,
        index,
        lastRevision + 1,
        assignment,
        next.broker(),
        next.incarnation(),
        lastEpoch + 1,
        List.of(new Seat(next.broker(), next.run())),
        minInSync,
        lastEpoch + 1,
        null,
        seal);
  }

  /** Without a leader. If it had one, this is the next epoch. */
  public PartitionNode with(Vacancy next) {
    return new PartitionNode(
        topic,
        index,
        revision + 1,
        assignment,
        NO_LEADER,
        null,
        vacancy == null ? leaderEpoch + 1 : leaderEpoch,
        inSync,
        minInSync,
        lossEpoch,
        next,
        seal);
  }

  /** With an assignment that keeps every replica. */
  public PartitionNode with(Assignment next) {
    return new PartitionNode(
        topic,
        index,
        revision + 1,
        next,
        leader,
        leaderIncarnation,
        leaderEpoch,
        inSync,
        minInSync,
        lossEpoch,
        vacancy,
        seal);
  }

  /**
   * With any assignment, whose replicas keep their seats. It is the next epoch unless they and the
   * leader all stay.
   */
  public PartitionNode reassigned(Assignment next, BindingNode nextLeader, int min) {
    boolean sameTerm =
        nextLeader.incarnation().equals(leaderIncarnation)
            && next.replicas().containsAll(replicas());
    return new PartitionNode(
        topic,
        index,
        revision + 1,
        next,
        nextLeader.broker(),
        nextLeader.incarnation(),
        sameTerm ? leaderEpoch : leaderEpoch + 1,
        inSync.stream().filter(seat -> next.replicas().contains(seat.broker())).toList(),
        min,
        lossEpoch,
        null,
        seal);
  }

  public PartitionNode withInSync(List<Seat> seats, int min) {
    return new PartitionNode(
        topic,
        index,
        revision + 1,
        assignment,
        leader,
        leaderIncarnation,
        leaderEpoch,
        seats,
        min,
        lossEpoch,
        vacancy,
        seal);
  }

  public PartitionNode with(Seal next) {
    return new PartitionNode(
        topic,
        index,
        revision + 1,
        assignment,
        leader,
        leaderIncarnation,
        leaderEpoch,
        inSync,
        minInSync,
        lossEpoch,
        vacancy,
        next);
  }

  @Override
  public String path() {
    return CatalogNode.PATH + "/" + topic + "/" + index;
  }
}
