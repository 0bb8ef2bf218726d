package dev.gyre.broker.replica;

import dev.gyre.broker.log.PartitionLog;
import dev.gyre.protocol.ErrorCode;
import dev.gyre.protocol.GyreException;
import dev.gyre.protocol.message.ListOffsets;
import dev.gyre.protocol.message.ListOffsets.Offsets;
import dev.gyre.protocol.message.PartitionRef;
import java.io.IOException;
import java.util.concurrent.Semaphore;

/** Lets consumers at committed records, and at nothing else. */
public final class ReadService {
  /** Bounds the heap that consumers' places take, at some 250 bytes each. */
  private static final int MAX_READERS = 250_000;

  private final Semaphore readers = new Semaphore(MAX_READERS);
  private final Replicas replicas;

  public ReadService(Replicas replicas) {
    this.replicas = replicas;
  }

  /**
   * Opens a reader at an offset. It does not block.
   *
   * @param onNews runs, on any thread, when the reader may have become ready; it must not block
   * @throws GyreException if this broker does not lead the partition, or the offset is out of range
   */
  public PartitionReader open(PartitionRef partition, long offset, Runnable onNews) {
    Replica replica = replicas.leader(partition);
    long start = replica.log().startOffset();
    long end = replica.commitOffset();
    if (offset < start || offset > end) {
      throw new GyreException(
          ErrorCode.OFFSET_OUT_OF_RANGE,
          "The partition starts at %d and ends at %d.".formatted(start, end));
    }
    if (!readers.tryAcquire()) {
      throw new GyreException(
          ErrorCode.UNAVAILABLE,
          "The broker serves "
              + MAX_READERS
              + " pairs of consumer and partition, which is its limit.");
    }
    return new PartitionReader(replica, offset, onNews, readers::release);
  }

  /**
   * A partition's committed offsets. It blocks unless the timestamp is {@link ListOffsets#NO_TIME}.
   */
  public Offsets offsets(PartitionRef partition, long timestamp) {
    try {
      Replica replica = replicas.leader(partition);
      PartitionLog log = replica.log();
      long end = replica.commitOffset();
      long atTime =
          timestamp == ListOffsets.NO_TIME
              ? end
              : Math.min(end, log.offsetAtTime(timestamp).orElse(end));
      return new Offsets(log.startOffset(), end, atTime, log.sizeInBytes(), null);
    } catch (GyreException refusal) {
      return Offsets.refused(refusal);
    } catch (IOException e) {
      return Offsets.refused(PartitionReader.unreadable(e));
    }
  }
}
