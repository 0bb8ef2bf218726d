package dev.gyre.broker.log;

import dev.gyre.protocol.batch.RecordBatch;

/**
 * One copy of a partition, as replication sees it. A change shows at once, and is durable after the
 * next {@link Logs#sync}. A crash keeps the changes to all logs up to some point, and none after
 * it.
 */
public interface ReplicaLog {
  LogState state();

  long sizeInBytes();

  /** Where its first batch starts, or its end if it has none. That is at its start or before it. */
  long firstOffset();

  /**
   * Appends a stamped batch that {@linkplain LogState#isNext is next}.
   *
   * @throws GyreException if the disk has no room or no segment can be opened; nothing has changed
   *     then
   */
  void append(RecordBatch batch, int segmentBytes, boolean rememberProducer);

  /**
   * A hint that much is being appended, and had better go to the disk now than in one burst later.
   */
  default void writeBehind() {}

  /** Removes the batch that starts at the offset, and all after it. */
  void truncate(long offset);

  /** Deletes the records before a committed offset that is after its start. */
  void trim(long offset);

  /** Removes every batch, and begins as {@link LogState#originAt} of another copy says. */
  void refill(byte[] origin);

  void witness(Witness latest);
}
