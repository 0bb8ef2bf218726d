package dev.gyre.broker.journal;

import java.util.function.LongConsumer;

/** What can be measured of a journal. Thread-safe. */
public interface JournalGauge {
  /** What this run has written and synced. */
  long durableBytes();

  /** The size of the files that are full, and wait for a checkpoint. */
  long heldBytes();

  /** How much may be held before appends wait for a checkpoint. */
  long maxHeldBytes();

  /** Names who is told how many nanoseconds each write took with its sync. */
  void timeSyncs(LongConsumer taker);
}
