package dev.gyre.broker.store;

import dev.gyre.broker.log.LogState;
import dev.gyre.broker.log.PartitionLog;
import dev.gyre.broker.log.ReplicaLog;
import dev.gyre.broker.log.Witness;
import dev.gyre.protocol.Groups;
import dev.gyre.protocol.batch.RecordBatch;
import java.io.IOException;
import java.io.UncheckedIOException;

/** A log whose every change also goes to the journal. A failed write is an unchecked exception. */
record JournaledLog(
    PartitionLog log, Entries entries, FreeSpace freeSpace, Checkpointer checkpointer)
    implements ReplicaLog {
  @Override
  public LogState state() {
    return log.state();
  }

  @Override
  public long sizeInBytes() {
    return log.sizeInBytes();
  }

  @Override
  public void append(RecordBatch batch, int segmentBytes, boolean rememberProducer) {
    long nowNanos = System.nanoTime();
    try {
      freeSpace.claim(batch.sizeInBytes(), log.name().topic().equals(Groups.TOPIC), nowNanos);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    log.append(batch, segmentBytes, rememberProducer, nowNanos);
    entries.append(log, batch, segmentBytes, rememberProducer);
  }

  @Override
  public void writeBehind() {
    checkpointer.writeBehind(log);
  }

  @Override
  public void truncate(long offset) {
    log.truncate(offset);
    entries.truncate(log.name(), offset);
  }

  @Override
  public long firstOffset() {
    return log.firstOffset();
  }

  @Override
  public void trim(long offset) {
    log.trim(offset);
    entries.trim(log.name(), offset);
  }

  @Override
  public void refill(byte[] origin) {
    log.refill(origin, System.nanoTime());
    entries.refill(log.name(), origin);
  }

  @Override
  public void witness(Witness latest) {
    log.state().setWitness(latest);
    entries.witness(log.name(), latest);
  }
}
