package dev.gyre.broker.replication;

import dev.gyre.broker.log.LogState;
import dev.gyre.broker.log.ReplicaLog;
import dev.gyre.protocol.GyreException;
import dev.gyre.protocol.batch.BatchThinner;
import dev.gyre.protocol.batch.RecordBatch;
import dev.gyre.protocol.message.FromFollower;
import dev.gyre.protocol.message.FromLeader;
import dev.gyre.protocol.message.PartitionRef;
import dev.gyre.zookeeper.Seat;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** This broker as a follower of one partition, in one epoch. */
final class Follower {
  final PartitionRef partition;
  final ReplicaLog log;
  final int leader;
  final int epoch;
  private final int lossEpoch;

  /**
   * Told if the leader lacks what this replica knows to be committed, which no election can cause.
   */
  private final Runnable onContradiction;

  private final int broker;
  private Role role;

  /** The connection and number of its request or stream, while it has one. */
  @Nullable Uplink link;

  long stream;

  /**
   * Whether the leader has found the log to be a prefix of its own. Nothing is acknowledged before.
   */
  private boolean accepted;

  private long producersFrom;
  private long epochStart;
  private long leaderBytes;

  /** Where the leader's log starts, and what the leader has been told of this one's start. */
  private long leaderStart;

  private long toldStart;

  /** The pieces of a refill's origin that have come so far. */
  private final List<ByteBuffer> origin = new ArrayList<>();

  Follower(int broker, Role role, Runnable onContradiction) {
    partition = role.partition();
    log = role.log();
    leader = role.node().leader();
    epoch = role.node().leaderEpoch();
    lossEpoch = role.node().lossEpoch();
    this.broker = broker;
    this.onContradiction = onContradiction;
    this.role = role;
  }

  void update(Role latest) {
    role = latest;
  }

  /** Other copies are dropped on a newcomer's word, so that always stands for its disk. */
  boolean syncs() {
    return role.settings().syncs() || role.node().assignment().hasNewcomer(broker);
  }

  /** Whether a move has added it, and it is not in sync yet. */
  boolean isFilling() {
    return role.node().isCopiedTo(broker);
  }

  /** What it has yet to copy of the log that it was accepted on. */
  long bytesToCome() {
    return Math.max(0, leaderBytes - log.sizeInBytes());
  }

  void request(Uplink to, long nextStream, Seat self) {
    link = to;
    stream = nextStream;
    accepted = false;
    leaderStart = 0;
    toldStart = 0;
    origin.clear();
    LogState state = log.state();
    to.send(
        new FromFollower.Follow(
            stream,
            partition,
            epoch,
            self.broker(),
            self.run(),
            state.epochs().lastEpoch(),
            state.endOffset(),
            state.cleaning().purgedEnd()));
  }

  void onAccepted(FromLeader.Accepted news) {
    accepted = true;
    producersFrom = news.producersFrom();
    epochStart = news.epochStart();
    leaderBytes = news.logBytes();
    noteMatch();
  }

  /** Returns whether it has truncated, and should ask again. */
  boolean onDiverged(FromLeader.Diverged news) {
    LogState state = log.state();
    // The leader's offset means something here only within an epoch that both logs have.
    boolean shared = state.epochs().floor(news.epoch()) == news.epoch();
    long offset = Math.min(shared ? news.endOffset() : Long.MAX_VALUE, state.endOf(news.epoch()));
    if (offset < state.knownCommit() && lossEpoch <= state.epochs().lastEpoch()) {
      onContradiction.run();
      return false;
    }
    // Compaction may have removed records for the sake of others that the loss has taken.
    log.truncate(state.isThinned() && lossEpoch > state.epochs().lastEpoch() ? 0 : offset);
    return true;
  }

  /** Returns whether it has begun anew, and should ask again. */
  boolean onRefill(FromLeader.Refill news) {
    origin.add(news.piece());
    if (news.isLast()) {
      ByteBuffer whole = ByteBuffer.allocate(origin.stream().mapToInt(ByteBuffer::remaining).sum());
      origin.forEach(piece -> whole.put(piece.duplicate()));
      log.refill(whole.array());
    }
    return news.isLast();
  }

  void onTrim(long start) {
    leaderStart = start;
    trimIfReached();
  }

  /** The log's start, if the leader has yet to hear of it; else 0. */
  long takeNewStart() {
    long start = log.state().startOffset();
    long news = start > toldStart ? start : 0;
    toldStart = start;
    return news;
  }

  /** Returns false if the batches cannot all be stored, so that the stream is of no more use. */
  boolean onBatches(List<RecordBatch> batches) {
    try {
      for (RecordBatch sent : batches) {
        RecordBatch batch = BatchThinner.clip(sent, log.state().endOffset(), Long.MAX_VALUE);
        if (!accepted || !log.state().isNext(batch) || batch.leaderEpoch() > epoch) {
          return false;
        }
        log.append(batch, role.settings().segmentBytes(), batch.baseOffset() >= producersFrom);
        noteMatch();
      }
      trimIfReached();
      if (isFilling()) {
        log.writeBehind();
      }
      return true;
    } catch (GyreException noRoom) {
      return false;
    }
  }

  private void trimIfReached() {
    if (accepted
        && leaderStart > log.state().startOffset()
        && leaderStart <= log.state().endOffset()) {
      log.trim(leaderStart);
    }
  }

  private void noteMatch() {
    LogState state = log.state();
    if (state.witness().matchedEpoch() != epoch && state.endOffset() >= epochStart) {
      log.witness(state.witness().matchedIn(epoch));
    }
  }
}
