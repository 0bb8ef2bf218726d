package dev.gyre.broker.peer;

import dev.gyre.protocol.batch.RecordBatch;
import java.io.IOException;
import java.util.function.Predicate;

/** A copy of a partition that a repair reads from. */
interface CopySource {
  /**
   * Hands over batches in direct memory, in order from the one that holds the offset, until the
   * taker returns false.
   *
   * @throws GyreException if it cannot get that far
   */
  void read(long offset, Predicate<RecordBatch> taker) throws IOException;
}
