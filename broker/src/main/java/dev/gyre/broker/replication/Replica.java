package dev.gyre.broker.replication;

import dev.gyre.broker.controller.Inquest;
import dev.gyre.broker.log.LogState;
import dev.gyre.broker.log.Witness;
import dev.gyre.zookeeper.PartitionNode;
import dev.gyre.zookeeper.Vacancy;
import dev.gyre.zookeeper.Write;
import java.util.List;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * This broker's part in one partition. It leads, follows or does neither, and every change of epoch
 * ends one of those before it begins another.
 */
final class Replica {
  private static final Logger LOG = LoggerFactory.getLogger(Replica.class);

  /**
   * The wait before leadership goes back doubles this often at most, while the same run keeps
   * losing it.
   */
  private static final int MAX_DOUBLINGS = 6;

  private final int broker;
  private final Leading leading;
  private final Following following;
  private final Drops drops;
  private final Consumer<Replica> onTestimony;
  private Role role;
  private @Nullable Leader leader;
  private @Nullable Follower follower;

  /** It has seen something later than ZooKeeper has, and ZooKeeper does not say so yet. */
  private boolean contradicted;

  /** While it is retired: the dropping of its copy, once that has begun. */
  private @Nullable CompletableFuture<?> dropping;

  private long preferredRun = -1;
  private int doublings;

  Replica(
      int broker,
      Role role,
      Leading leading,
      Following following,
      Drops drops,
      Consumer<Replica> onTestimony) {
    this.broker = broker;
    this.role = role;
    this.leading = leading;
    this.following = following;
    this.drops = drops;
    this.onTestimony = onTestimony;
  }

  /** Only looks at the state, for a run that the cluster does not name, or not yet. */
  void observe(Role next) {
    role = next;
    Vacancy vacancy = next.node().vacancy();
    if (!next.node().assignment().retired().contains(broker)) {
      dropping = null;
    }
    if (vacancy != null && vacancy.outdated()) {
      contradicted = false;
    } else if (!next.log().state().witness().admits(witnessOf(next.node()))) {
      contradict();
    }
  }

  void update(Role next, UUID incarnation, int lagTicks) {
    observe(next);
    PartitionNode node = next.node();
    Vacancy vacancy = node.vacancy();
    if (contradicted || (vacancy != null && vacancy.outdated())) {
      stop();
      return;
    }
    if (!node.replicas().contains(broker)) {
      stop();
      dropIfOrdered();
      return;
    }
    if (!witnessOf(node).equals(next.log().state().witness())) {
      next.log().witness(witnessOf(node));
    }
    if ((leader != null && leader.epoch != node.leaderEpoch())
        || (follower != null && follower.epoch != node.leaderEpoch())) {
      stop();
    }
    if (incarnation.equals(node.leaderIncarnation())) {
      if (leader == null) {
        leader = new Leader(next, lagTicks, handBackTicks(lagTicks));
        next.log().witness(witnessOf(node).matchedIn(leader.epoch));
        leading.begin(leader);
      }
      leading.update(leader, next);
    } else if (follower != null) {
      follower.update(next);
    } else if (vacancy == null && node.leader() != broker) {
      follower = new Follower(broker, next, this::contradict);
      following.request(follower);
    }
  }

  void stop() {
    if (leader != null) {
      leading.end(leader);
      leader = null;
    }
    if (follower != null) {
      following.end(follower, role.node().leaderEpoch());
      follower = null;
    }
  }

  Role role() {
    return role;
  }

  /**
   * What it has to tell the cluster: that its copy is gone, or what it knows of a partition that
   * cannot be led.
   */
  @Nullable Write testimony() {
    PartitionNode node = role.node();
    Vacancy vacancy = node.vacancy();
    if (contradicted) {
      return role.stored().replace(node.with(Vacancy.OUTDATED));
    }
    if (dropping != null && dropping.isDone()) {
      return role.stored().replace(node.with(node.assignment().droppedBy(broker)));
    }
    if (vacancy != null && isUnlistedCopy()) {
      // Retired, or made after ZooKeeper's backup, it may be the best that is left. If not, it is
      // retired again.
      return role.stored().replace(node.with(node.assignment().joinedBy(List.of(broker))));
    }
    if (vacancy == null || !node.replicas().contains(broker)) {
      return null;
    }
    var inquest = new Inquest(role.standing(), node, vacancy);
    if (!inquest.wantsReports() || inquest.hasReported(broker)) {
      return null;
    }
    LogState state = role.log().state();
    var report =
        new Vacancy.Report(
            role.standing().seatFor(broker),
            state.witness().matchedEpoch(),
            state.endOffset(),
            state.witness().revision(),
            state.witness().epoch());
    return role.stored().replace(node.with(vacancy.with(report)));
  }

  /** A copy stays for as long as the partition may have need of it. */
  private void dropIfOrdered() {
    PartitionNode node = role.node();
    boolean replaced = role.standing().canCommit(node);
    if (dropping == null
        && node.assignment().retired().contains(broker)
        && (replaced || !isUnlistedCopy())) {
      var gone = new CompletableFuture<Replica>();
      gone.thenAccept(onTestimony);
      dropping = gone;
      role = role.with(drops.drop(role, witnessOf(node), () -> gone.complete(this)));
    }
  }

  private boolean isUnlistedCopy() {
    return !role.node().replicas().contains(broker) && role.log().state().endOffset() > 0;
  }

  private void contradict() {
    if (!contradicted) {
      LOG.error(
          "{} stays offline: this broker has seen a later state of it than ZooKeeper has. Was ZooKeeper restored from a backup? `gyre health` says what to do.",
          role.node().path());
      contradicted = true;
      onTestimony.accept(this);
    }
  }

  private int handBackTicks(int lagTicks) {
    int preferred = role.node().replicas().get(0);
    if (preferred != broker) {
      long run = role.standing().binding(preferred).run();
      doublings = run == preferredRun ? Math.min(MAX_DOUBLINGS, doublings + 1) : 0;
      preferredRun = run;
    }
    return lagTicks << doublings;
  }

  private Witness witnessOf(PartitionNode node) {
    UUID incarnation = node.leaderIncarnation();
    return new Witness(
        node.revision(),
        node.leaderEpoch(),
        incarnation == null ? 0 : incarnation.getLeastSignificantBits(),
        role.log().state().witness().matchedEpoch());
  }
}
