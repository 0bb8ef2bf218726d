package dev.gyre.broker.replication;

import dev.gyre.broker.log.LogState;
import dev.gyre.broker.log.ReplicaLog;
import dev.gyre.broker.settings.TopicSettings;
import dev.gyre.protocol.ErrorCode;
import dev.gyre.protocol.GyreException;
import dev.gyre.protocol.batch.RecordBatch;
import dev.gyre.protocol.message.FromFollower;
import dev.gyre.protocol.message.FromLeader;
import dev.gyre.protocol.message.PartitionRef;
import dev.gyre.zookeeper.PartitionNode;
import dev.gyre.zookeeper.Write;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;
import java.util.OptionalLong;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** This broker as the leader of one partition, in one epoch. */
final class Leader {
  /** How long a question waits for the in-sync set, and an append beyond the lag timeout. */
  private static final int PATIENCE_TICKS = 10;

  final PartitionRef partition;
  final int epoch;
  private final String topic;
  private final ReplicaLog log;

  /** Within an epoch it only grows. */
  private final List<Progress> followers = new ArrayList<>();

  private final InSyncSet inSync;
  private final Gate gate;
  final Trims trims;
  private final int stallTicks;
  private final Horizon committed;
  private final Horizon written;
  private final ArrayDeque<Receipt> receipts = new ArrayDeque<>();
  private final Questions questions = new Questions(followers, PATIENCE_TICKS);
  private TopicSettings settings;

  /** How far its own log is durable. A log that it wrote as a follower may not be yet. */
  private long durable = -1;

  /** Ticks in a row in which something was uncommitted and nothing was committed. */
  private int stuckTicks;

  private long appendedBytes;

  private record Receipt(long baseOffset, long endOffset, Answer answer) {}

  Leader(Role role, int lagTicks, int handBackTicks) {
    PartitionNode node = role.node();
    partition = role.partition();
    epoch = node.leaderEpoch();
    topic = role.standing().topicOf(node).name();
    log = role.log();
    settings = role.settings();
    stallTicks = lagTicks + PATIENCE_TICKS;
    committed = new Horizon(log.state().knownCommit());
    written = new Horizon(log.state().endOffset());
    if (log.state().cleaning().purgedEnd() > written.offset()) {
      // Elected half filled, after a loss. What it was to lack has not been written in this
      // history.
      log.truncate(written.offset());
    }
    gate = new Gate(role, written);
    addFollowers(node);
    trims = new Trims(log, followers, stallTicks);
    inSync =
        new InSyncSet(
            followers,
            trims::promisedStart,
            written.offset(),
            lagTicks,
            handBackTicks,
            role.stored(),
            role.standing());
  }

  Term term() {
    return new Term(topic, epoch, settings, committed, written);
  }

  boolean hasEnded() {
    return committed.hasEnded();
  }

  long endOffset() {
    return written.offset();
  }

  long startOffset() {
    return log.state().startOffset();
  }

  long appendedBytes() {
    return appendedBytes;
  }

  void update(Role role) {
    settings = role.settings();
    gate.update(role);
    addFollowers(role.node());
    inSync.update(role.stored(), role.standing());
    advance();
  }

  /**
   * Stores the batch, unless it is there already. Either way its answer waits for the commit.
   *
   * @return a refusal that it has not given, because it is true only if this still is the leader
   */
  @Nullable GyreException append(RecordBatch batch, boolean mayResume, Answer answer) {
    long baseOffset;
    try {
      OptionalLong original =
          gate.isOpen()
              ? log.state().findDuplicate(batch, mayResume)
              : OptionalLong.of(log.state().offsetOf(batch).orElseThrow(gate::refusal));
      baseOffset = original.orElse(written.offset());
      if (original.isEmpty() || baseOffset >= committed.offset()) {
        checkCanCommit();
      }
      if (original.isEmpty()) {
        batch.stampOffset(baseOffset, epoch);
        log.append(batch, settings.segmentBytes(), true);
        written.advance(batch.endOffset());
        appendedBytes += batch.sizeInBytes();
      }
    } catch (GyreException refusal) {
      // The batches that it misses may be with a later leader, and a producer takes this as final.
      boolean inDoubt = refusal.code().isOutOfSequence();
      GyreException shortage = inDoubt ? shortage() : null;
      if (inDoubt && shortage == null) {
        return refusal;
      }
      answer.refuse(shortage == null ? refusal : shortage);
      return null;
    }
    if (baseOffset < committed.offset()) {
      answer.give(baseOffset);
    } else {
      receipts.add(new Receipt(baseOffset, baseOffset + batch.recordCount(), answer));
    }
    return null;
  }

  /** Answers with the commit offset, once no other leader can have shown a higher one. */
  void confirm(long round, Answer answer) {
    questions.add(round, answer);
  }

  /** Sends the probes that questions wait for. Returns whether any is still open. */
  boolean pursueQuestions(long round) {
    return questions.pursue(round, inSync, committed.offset());
  }

  @Nullable Progress follower(int broker) {
    return followers.stream().filter(one -> one.broker == broker).findAny().orElse(null);
  }

  void onFollow(Progress follower, Audience link, FromFollower.Follow request) {
    if (request.run() < follower.run
        || (request.run() == follower.run && request.stream() <= follower.stream)) {
      // It was overtaken, on a connection that has since broken.
      return;
    }
    follower.detach();
    follower.reached = request.run() == follower.run ? follower.reached : -1;
    follower.run = request.run();
    follower.stream = request.stream();
    List<FromLeader> objections = Greeting.objections(log, request);
    if (!objections.isEmpty()) {
      follower.reached = -1;
      objections.forEach(link.downlink::send);
      return;
    }
    LogState state = log.state();
    follower.link = link;
    follower.toldCommit = -1;
    follower.toldStart = 0;
    follower.start = 0;
    link.downlink.send(
        new FromLeader.Accepted(
            request.stream(), state.endOf(epoch - 1), state.producersFrom(), log.sizeInBytes()));
    link.push(follower, written, request.endOffset(), inSync.isFilling(follower));
  }

  /** Whether every follower that it is filling has got this far. */
  boolean hasFilled(long offset) {
    return followers.stream()
        .allMatch(
            follower ->
                follower.reached >= offset
                    || (follower.link == null && !inSync.isAboutToBeFilled(follower)));
  }

  void onReached(Progress follower, long offset) {
    if (offset > follower.reached || offset == written.offset()) {
      follower.idleTicks = 0;
    }
    follower.reached = Math.max(follower.reached, Math.min(offset, written.offset()));
    advance();
  }

  void onDurable(long offset) {
    durable = Math.max(durable, offset);
    advance();
  }

  /** Commits whatever all who are awaited now have. */
  void advance() {
    if (hasEnded()) {
      return;
    }
    inSync.review(committed.offset());
    trims.settle();
    long commit = inSync.reachedByAll(settings.syncs() ? durable : written.offset());
    if (commit > committed.offset()) {
      stuckTicks = 0;
      log.state().noteCommit(commit);
      // Before the answers, so that whoever has a receipt can read the record.
      committed.advance(commit);
      while (!receipts.isEmpty() && receipts.getFirst().endOffset <= commit) {
        Receipt receipt = receipts.remove();
        receipt.answer.give(receipt.baseOffset);
      }
    }
    if (gate.isSealed() && committed.offset() == written.offset()) {
      committed.complete();
    }
  }

  /** Returns whether it needs the next tick too. */
  boolean onTick() {
    advance();
    long commit = committed.offset();
    boolean restless = inSync.onTick(commit, written.offset());
    restless |= trims.onTick();
    advance();
    stuckTicks = commit < written.offset() ? Math.min(stallTicks, stuckTicks + 1) : 0;
    if (stuckTicks == stallTicks) {
      // Each receipt holds its request's memory, which other partitions need.
      giveUpReceipts(stall());
    }
    restless |= questions.onTick(this::laggards);
    for (Progress follower : followers) {
      long theirs = Math.min(committed.offset(), follower.reached);
      if (follower.link != null && follower.toldCommit < theirs) {
        follower.toldCommit = theirs;
        follower.link.tellCommit(follower.stream, theirs);
      }
    }
    return restless || (commit < written.offset() && stuckTicks < stallTicks);
  }

  boolean wantsChange() {
    return !hasEnded() && (inSync.wantsChange(committed.offset()) || canSeal());
  }

  List<Write> propose() {
    advance();
    if (hasEnded()) {
      return List.of();
    }
    List<Write> writes = inSync.propose(committed.offset());
    return writes.isEmpty() && canSeal() ? List.of(gate.seal()) : writes;
  }

  /** From here on it commits, confirms and sends nothing. */
  void end() {
    committed.end();
    written.end();
    followers.forEach(Progress::detach);
    trims.end();
    giveUpReceipts("Its leader changed before the batch was committed.");
    questions.end();
  }

  /**
   * The commit offset is not enough: a follower that has not spoken in this epoch may have a longer
   * log.
   */
  private boolean canSeal() {
    return gate.isClosing() && inSync.reachedByAll(durable) == written.offset();
  }

  private void addFollowers(PartitionNode node) {
    for (int broker : node.replicas()) {
      if (broker != node.leader() && follower(broker) == null) {
        followers.add(new Progress(this, broker));
      }
    }
  }

  private void checkCanCommit() {
    GyreException shortage = shortage();
    if (shortage != null) {
      throw shortage;
    }
  }

  private @Nullable GyreException shortage() {
    return stuckTicks == stallTicks
        ? new GyreException(ErrorCode.NOT_ENOUGH_REPLICAS, stall())
        : inSync.shortage();
  }

  private void giveUpReceipts(String reason) {
    if (!receipts.isEmpty()) {
      var cause = new GyreException(ErrorCode.UNCOMMITTED, reason);
      receipts.forEach(receipt -> receipt.answer.refuse(cause));
      receipts.clear();
    }
  }

  private String stall() {
    return "Its leader commits nothing, and waits for %s.".formatted(laggards());
  }

  private String laggards() {
    String brokers =
        followers.stream()
            .filter(
                follower -> follower.awaited && (follower.link == null || follower.idleTicks > 0))
            .map(follower -> "broker " + follower.broker)
            .collect(Collectors.joining(" and "));
    return brokers.isEmpty() ? "a disk" : brokers;
  }
}
