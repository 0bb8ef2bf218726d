package dev.gyre.broker.log;

import dev.gyre.broker.disk.Content;
import dev.gyre.protocol.batch.RecordBatch;
import java.io.ByteArrayInputStream;
import java.io.DataInput;
import java.io.DataInputStream;
import java.io.DataOutput;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.OptionalLong;

/**
 * All that is known of a log without reading it. It does no I/O. The appender thread changes it,
 * and any thread may ask for its offsets and epochs.
 */
public final class LogState {
  private final ProducerTable producers;
  private volatile EpochHistory epochs = EpochHistory.EMPTY;
  private volatile long startOffset;
  private volatile long endOffset;
  private volatile long knownCommit;
  private volatile Cleaning cleaning = Cleaning.NONE;
  private boolean thinned;
  private Witness witness = Witness.NONE;

  public LogState(ProducerQuota quota) {
    producers = new ProducerTable(quota);
  }

  /**
   * No consumer sees the records before this offset. It is committed, and may lie inside a batch.
   */
  public long startOffset() {
    return startOffset;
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

  public Cleaning cleaning() {
    return cleaning;
  }

  /** It is stored with the next checkpoint, as the segments that it describes are. */
  public void setCleaning(Cleaning next) {
    cleaning = next;
  }

  /**
   * Whether nothing has touched the cleaning since this was taken from it, not even to leave it
   * equal.
   */
  @SuppressWarnings("ReferenceEquality")
  public boolean isCleaning(Cleaning taken) {
    return cleaning == taken;
  }

  /**
   * Whether compaction has taken any record out of it, here or in a copy that it was filled from.
   */
  public boolean isThinned() {
    return thinned;
  }

  public void noteThinned() {
    thinned = true;
  }

  /** In order, where the batches start that it remembers of producers. */
  public long[] rememberedBatches() {
    return producers.baseOffsets();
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
   * @param mayResume whether a producer that is not remembered may start at this batch
   * @throws GyreException if it is neither
   */
  public OptionalLong findDuplicate(RecordBatch batch, boolean mayResume) {
    return producers.check(batch, mayResume);
  }

  /** Where a producer's batch is stored, if it is. */
  public OptionalLong offsetOf(RecordBatch batch) {
    return producers.find(batch);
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
    if (batch.isThinned()) {
      // Only what is committed is compacted.
      thinned = true;
      noteCommit(endOffset);
    }
  }

  /**
   * Moves the start up to an offset that is committed. Epochs and producers are remembered as
   * before.
   */
  public void trim(long offset) {
    noteCommit(offset);
    startOffset = offset;
  }

  /** What a copy that begins at a batch's offset needs to know of all before it. */
  public byte[] originAt(long offset) {
    return Content.toBytes(
        out -> {
          out.writeLong(offset);
          out.writeLong(cleaning.purgedEnd());
          epochs.before(offset).write(out);
          producers.write(out, offset);
        });
  }

  /** Becomes an empty log that begins as {@link #originAt} says. */
  public void beginAt(byte[] origin, long nowNanos) {
    truncate(0);
    witness = witness.matchedIn(Witness.NONE.matchedEpoch());
    try (var in = new DataInputStream(new ByteArrayInputStream(origin))) {
      endOffset = in.readLong();
      cleaning = new Cleaning(0, in.readLong(), 0, 0, 0);
      epochs = EpochHistory.read(in);
      producers.read(in, nowNanos);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    trim(endOffset);
  }

  /** Forgets the batch that starts at the offset, and all after it. */
  public void truncate(long offset) {
    startOffset = Math.min(startOffset, offset);
    knownCommit = Math.min(knownCommit, offset);
    cleaning = cleaning.before(offset);
    thinned &= offset > 0;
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
    out.writeLong(startOffset);
    out.writeLong(endOffset);
    out.writeLong(knownCommit);
    cleaning.write(out);
    out.writeBoolean(thinned);
    witness.write(out);
    epochs.write(out);
    producers.write(out, Long.MAX_VALUE);
  }

  /** Makes a new state what another was when it was written. */
  public void read(DataInput in, long nowNanos) throws IOException {
    startOffset = in.readLong();
    endOffset = in.readLong();
    knownCommit = in.readLong();
    cleaning = Cleaning.read(in);
    thinned = in.readBoolean();
    witness = Witness.read(in);
    epochs = EpochHistory.read(in);
    producers.read(in, nowNanos);
  }
}
