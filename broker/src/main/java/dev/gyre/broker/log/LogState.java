package dev.gyre.broker.log;

import dev.gyre.protocol.batch.RecordBatch;
import java.io.DataInput;
import java.io.DataOutput;
import java.io.IOException;
import java.util.OptionalLong;

/**
 * All that is known of a log without reading it. It does no I/O. The appender thread changes it,
 * and any thread may ask for its offsets and epochs.
 */
public final class LogState {
  private final ProducerTable producers;
  private volatile EpochHistory epochs = EpochHistory.EMPTY;
  private volatile long endOffset;
  private volatile long knownCommit;
  private Witness witness = Witness.NONE;

  public LogState(ProducerQuota quota) {
    producers = new ProducerTable(quota);
  }

  public long endOffset() {
    return endOffset;
  }

  public EpochHistory epochs() {
    return epochs;
  }

  /** Where the batches of this epoch and earlier ones end. */
  public long endOf(int epoch) {
    return epochs.endOf(epoch, endOffset);
  }

  /**
   * All before this offset is committed, and more may be. It is stored with the next append or
   * checkpoint.
   */
  public long knownCommit() {
    return knownCommit;
  }

  /** Takes a leader's commit offset. This log has to be a prefix of that leader's. */
  public void noteCommit(long offset) {
    knownCommit = Math.max(knownCommit, Math.min(offset, endOffset));
  }

  public Witness witness() {
    return witness;
  }

  public void setWitness(Witness latest) {
    witness = latest;
  }

  /**
   * The offset at which a producer's batch is stored already; empty if it is the next one to store.
   *
   * @throws GyreException if it is neither
   */
  public OptionalLong findDuplicate(RecordBatch batch) {
    return producers.check(batch);
  }

  /** The first offset whose batch matters to a producer that is still remembered. */
  public long producersFrom() {
    return producers.firstOffset().orElse(endOffset);
  }

  /** Whether a stamped batch would continue the log. */
  public boolean isNext(RecordBatch batch) {
    return batch.baseOffset() == endOffset
        && batch.leaderEpoch() >= Math.max(0, epochs.lastEpoch());
  }

  /** Notes the batch that {@link #isNext}, once it is in the log. */
  public void add(RecordBatch batch, boolean rememberProducer, long nowNanos) {
    if (rememberProducer) {
      producers.record(batch, nowNanos);
    }
    if (batch.leaderEpoch() > epochs.lastEpoch()) {
      epochs = epochs.with(batch.leaderEpoch(), batch.baseOffset());
    }
    endOffset = batch.endOffset();
  }

  /** Forgets the batch that starts at the offset, and all after it. */
  public void truncate(long offset) {
    knownCommit = Math.min(knownCommit, offset);
    endOffset = offset;
    epochs = epochs.before(offset);
    producers.truncate(offset);
  }

  public void expireProducers(long nowNanos) {
    producers.expire(nowNanos);
  }

  void forgetProducers() {
    producers.clear();
  }

  public void write(DataOutput out) throws IOException {
    out.writeLong(endOffset);
    out.writeLong(knownCommit);
    witness.write(out);
    epochs.write(out);
    producers.write(out);
  }

  /** Makes a new state what another was when it was written. */
  public void read(DataInput in, long nowNanos) throws IOException {
    endOffset = in.readLong();
    knownCommit = in.readLong();
    witness = Witness.read(in);
    epochs = EpochHistory.read(in);
    producers.read(in, nowNanos);
  }
}
