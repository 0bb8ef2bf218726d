package dev.gyre.broker.replication;

import static java.util.Objects.requireNonNull;

import dev.gyre.broker.controller.Standing;
import dev.gyre.protocol.ErrorCode;
import dev.gyre.protocol.GyreException;
import dev.gyre.zookeeper.PartitionNode;
import dev.gyre.zookeeper.Seat;
import dev.gyre.zookeeper.Stored;
import dev.gyre.zookeeper.Write;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;

/**
 * Decides, for one leader in one epoch, whom commits wait for and what ZooKeeper should say of
 * that.
 *
 * <p>Those awaited always include every seat that ZooKeeper has or may yet come to have. Replies to
 * writes are never needed: a write is settled once the node is seen at a later version.
 */
final class InSyncSet {
  private static final int TRIAL_TICKS = 5;

  private final List<Progress> followers;
  private final LongSupplier promisedStart;
  private final int lagTicks;
  private final int handBackTicks;

  /** The log's end when the epoch began. All that earlier leaders committed lies before it. */
  private final long epochStart;

  private Stored<PartitionNode> stored;
  private Standing standing;

  InSyncSet(
      List<Progress> followers,
      LongSupplier promisedStart,
      long epochStart,
      int lagTicks,
      int handBackTicks,
      Stored<PartitionNode> stored,
      Standing standing) {
    this.followers = followers;
    this.promisedStart = promisedStart;
    this.epochStart = epochStart;
    this.lagTicks = lagTicks;
    this.handBackTicks = handBackTicks;
    this.stored = stored;
    this.standing = standing;
  }

  void update(Stored<PartitionNode> latest, Standing known) {
    stored = latest;
    standing = known;
    for (Progress follower : followers) {
      if (follower.askedAtVersion != latest.version()) {
        follower.askedAtVersion = Progress.NOT_ASKED;
      }
      if (follower.run < standing.binding(follower.broker).run()) {
        follower.detach();
      }
    }
  }

  /** Whether the follower is being filled by a move, and no commit waits for it yet. */
  boolean isFilling(Progress follower) {
    return !follower.awaited && stored.node().isCopiedTo(follower.broker);
  }

  /** The same for one that runs, so that a break in its stream is likely to be short. */
  boolean isAboutToBeFilled(Progress follower) {
    return isFilling(follower) && standing.isUsable(follower.broker);
  }

  /** Settles who is awaited. It comes before every use of {@link #reachedByAll}. */
  void review(long commit) {
    for (Progress follower : followers) {
      boolean joining =
          mayJoin(follower)
              && (follower.awaited
                  || (isNear(follower, commit) && (hasProvedItself(follower) || isShortHanded())));
      follower.setAwaited(
          hasSeat(follower) || follower.askedAtVersion != Progress.NOT_ASKED || joining);
    }
  }

  long reachedByAll(long reachedByLeader) {
    long offset = reachedByLeader;
    for (Progress follower : followers) {
      if (follower.awaited) {
        offset = Math.min(offset, follower.reached);
      }
    }
    return offset;
  }

  /**
   * Whether all who could have been elected were still following after this round of probes began.
   */
  boolean hasConfirmed(long round, long commit) {
    return commit >= epochStart
        && followers.stream()
            .allMatch(
                follower ->
                    !follower.awaited || (follower.link != null && follower.link.hasEchoed(round)));
  }

  /** Returns whether any follower is worth another tick. */
  boolean onTick(long commit, long endOffset) {
    boolean restless = false;
    for (Progress follower : followers) {
      Audience link = follower.link;
      if (link != null && follower.reached < endOffset) {
        link.expect();
      }
      int quietTicks = link == null ? 0 : link.quietTicks();
      boolean owes =
          link == null
              || quietTicks > 0
              || follower.reached < endOffset
              || !standing.isRegistered(follower.broker);
      follower.idleTicks =
          owes ? Math.min(lagTicks, Math.max(quietTicks, follower.idleTicks + 1)) : 0;
      boolean applying = !follower.awaited && mayJoin(follower);
      follower.nearTicks = applying ? follower.nearTicks + (isNear(follower, commit) ? 1 : 0) : 0;
      follower.lastTicksCommit = commit;
      boolean steady = link != null && follower.idleTicks <= lagTicks / 4 && canLead(follower);
      follower.steadyTicks = steady ? follower.steadyTicks + 1 : 0;
      restless |=
          (owes && !isOverdue(follower) && (link != null || follower.awaited))
              || applying
              || (steady && isPreferred(follower));
    }
    return restless;
  }

  /** Why a record could not be committed now, or null if it could. */
  @Nullable GyreException shortage() {
    PartitionNode node = stored.node();
    int able = 1;
    for (Progress follower : followers) {
      able += hasSeat(follower) && !isOutOfReach(follower) ? 1 : 0;
    }
    return able >= node.minInSync()
        ? null
        : new GyreException(
            ErrorCode.NOT_ENOUGH_REPLICAS,
            "%d %s in sync and %d are required. `gyre health` shows which brokers are missing."
                .formatted(able, able == 1 ? "replica is" : "replicas are", node.minInSync()));
  }

  /** Whether {@link #propose} has anything to say. */
  boolean wantsChange(long commit) {
    for (Progress follower : followers) {
      boolean plain =
          hasSeat(follower)
              ? isWhole(follower.broker) && !isGone(follower) && !isDueToLead(follower)
              : !follower.awaited;
      if (!plain || follower.askedAtVersion != Progress.NOT_ASKED) {
        return next(commit) != null;
      }
    }
    return !isWhole(stored.node().leader());
  }

  /**
   * The writes, all or none, that would bring the node up to date. From now on they count as sent.
   */
  List<Write> propose(long commit) {
    PartitionNode next = next(commit);
    if (next == null) {
      return List.of();
    }
    var writes = new ArrayList<>(List.of(stored.replace(next)));
    for (Progress follower : followers) {
      Seat seat = next.seatOf(follower.broker);
      if (seat != null && !seat.equals(stored.node().seatOf(follower.broker))) {
        follower.askedAtVersion = stored.version();
        // Only the run that caught up may be seated.
        writes.add(requireNonNull(standing.state().bindings().get(follower.broker)).check());
      }
    }
    return writes;
  }

  private @Nullable PartitionNode next(long commit) {
    PartitionNode node = stored.node();
    var seats = new ArrayList<>(node.inSync());
    if (!isWhole(node.leader())) {
      // A change of durability can lapse the seat that it was elected on.
      seat(seats, standing.seatFor(node.leader()));
    }
    var gone = new HashSet<Integer>();
    boolean asked = false;
    for (Progress follower : followers) {
      if (follower.awaited
          && mayJoin(follower)
          && follower.reached >= commit
          && !isWhole(follower.broker)) {
        seat(seats, new Seat(follower.broker, follower.run));
      } else if (isGone(follower)) {
        gone.add(follower.broker);
      }
      asked |= follower.askedAtVersion != Progress.NOT_ASKED;
    }
    List<Seat> kept = standing.without(node, seats, seat -> gone.contains(seat.broker()));
    Optional<Progress> successor = successor(kept);
    if (successor.isPresent()) {
      return node.ledBy(standing.binding(successor.get().broker), node.inSync());
    }
    // Even a write that changes nothing settles an earlier one.
    return asked || !kept.equals(node.inSync()) ? node.withInSync(kept, node.minInSync()) : null;
  }

  private static void seat(List<Seat> seats, Seat fresh) {
    seats.removeIf(seat -> seat.broker() == fresh.broker());
    seats.add(fresh);
  }

  private Optional<Progress> successor(List<Seat> kept) {
    // A leader that hears from nobody, and cannot go on alone, is more likely the one cut off.
    boolean isolated =
        kept.size() > 1
            && followers.stream()
                .allMatch(
                    follower ->
                        isOverdue(follower) || (follower.link == null && !follower.awaited));
    return followers.stream()
        .filter(follower -> isolated ? canLead(follower) : isDueToLead(follower))
        .findFirst();
  }

  private boolean mayJoin(Progress follower) {
    return follower.link != null
        && follower.reached >= epochStart
        && follower.start >= promisedStart.getAsLong()
        && !isOverdue(follower)
        && follower.run == standing.binding(follower.broker).run()
        && standing.isUsable(follower.broker);
  }

  private static boolean isNear(Progress follower, long commit) {
    return follower.reached >= Math.min(commit, follower.lastTicksCommit);
  }

  /**
   * A broker that has just started is slow, and busy with its other partitions. Commits would wait
   * for that.
   */
  private boolean hasProvedItself(Progress follower) {
    return follower.nearTicks >= Math.min(TRIAL_TICKS, lagTicks / 10);
  }

  /** Whether commits are held up, or soon will be, until another replica joins. */
  private boolean isShortHanded() {
    return shortage() != null
        || followers.stream().anyMatch(follower -> hasSeat(follower) && isGone(follower));
  }

  private boolean isGone(Progress follower) {
    return isOutOfReach(follower) || !standing.binding(follower.broker).fit();
  }

  private boolean isOutOfReach(Progress follower) {
    return isOverdue(follower)
        || (follower.link == null
            && (standing.isRefusing(follower.broker) || !standing.isRegistered(follower.broker)));
  }

  private boolean isOverdue(Progress follower) {
    return follower.idleTicks >= lagTicks;
  }

  private boolean isDueToLead(Progress follower) {
    return follower.steadyTicks >= handBackTicks && isPreferred(follower) && canLead(follower);
  }

  private boolean isPreferred(Progress follower) {
    return stored.node().replicas().get(0) == follower.broker;
  }

  private boolean canLead(Progress follower) {
    return isWhole(follower.broker) && standing.isUsable(follower.broker);
  }

  private boolean hasSeat(Progress follower) {
    return stored.node().seatOf(follower.broker) != null;
  }

  private boolean isWhole(int broker) {
    return standing.isWhole(stored.node(), stored.node().seatOf(broker));
  }
}
