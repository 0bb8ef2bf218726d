package dev.gyre.broker.store;

import dev.gyre.broker.log.SegmentWriter;
import java.time.Duration;

/**
 * The store's limits.
 *
 * @param blockBytes how much of a segment Chronicle maps at a time; a batch can be a quarter of it
 * @param idleTime how long a segment stays open without an append; a journal file is kept unused
 *     five times as long
 */
public record StoreConfig(
    long journalBytes,
    int journalFileBytes,
    int blockBytes,
    long minFreeBytes,
    int maxProducerStates,
    int maxOpenSegments,
    Duration checkpointInterval,
    Duration idleTime) {
  /** With the sizes that only tests change at their defaults. */
  public static StoreConfig of(
      long journalBytes,
      long minFreeBytes,
      int maxProducerStates,
      int maxOpenSegments,
      Duration checkpointInterval) {
    return new StoreConfig(
        journalBytes,
        32 << 20,
        SegmentWriter.BLOCK_BYTES,
        minFreeBytes,
        maxProducerStates,
        maxOpenSegments,
        checkpointInterval,
        Duration.ofMinutes(2));
  }
}
