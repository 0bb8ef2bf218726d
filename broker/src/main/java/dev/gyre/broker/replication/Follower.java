package dev.gyre.broker.replication;

import dev.gyre.broker.log.LogState;
import dev.gyre.broker.log.ReplicaLog;
import dev.gyre.protocol.GyreException;
import dev.gyre.protocol.batch.RecordBatch;
import dev.gyre.protocol.message.FromFollower;
import dev.gyre.protocol.message.FromLeader;
import dev.gyre.protocol.message.PartitionRef;
import dev.gyre.zookeeper.Seat;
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
    LogState state = log.state();
    to.send(
        new FromFollower.Follow(
            stream,
            partition,
            epoch,
            self.broker(),
            self.run(),
            state.epochs().lastEpoch(),
            state.endOffset()));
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
    log.truncate(offset);
    return true;
  }

  /** Returns false if the batches cannot all be stored, so that the stream is of no more use. */
  boolean onBatches(List<RecordBatch> batches) {
    try {
      for (RecordBatch batch : batches) {
        if (!accepted || !log.state().isNext(batch) || batch.leaderEpoch() > epoch) {
          return false;
        }
        log.append(batch, role.settings().segmentBytes(), batch.baseOffset() >= producersFrom);
        noteMatch();
      }
      if (isFilling()) {
        log.writeBehind();
      }
      return true;
    } catch (GyreException noRoom) {
      return false;
    }
  }

  private void noteMatch() {
    LogState state = log.state();
    if (state.witness().matchedEpoch() != epoch && state.endOffset() >= epochStart) {
      log.witness(state.witness().matchedIn(epoch));
    }
  }
}
