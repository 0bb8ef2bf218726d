package dev.gyre.broker.replica;

import dev.gyre.broker.log.EpochHistory;

/**
 * A leader's log at one moment.
 *
 * @param committed it may be behind what an earlier leader showed
 */
public record Bounds(
    int leaderEpoch, long start, long committed, long written, EpochHistory epochs) {
  /** The epoch that the record at an offset was written in, or will be. */
  public int epochAt(long offset) {
    return offset >= written ? leaderEpoch : epochs.epochAt(offset);
  }

  /**
   * The latest epoch up to this one that has records or is the leader's; the epoch itself if there
   * is none.
   */
  public int floor(int epoch) {
    return epoch >= leaderEpoch
        ? leaderEpoch
        : epochs.floor(epoch) < 0 ? epoch : epochs.floor(epoch);
  }

  /** Where the records of this epoch and earlier ones end. */
  public long endOf(int epoch) {
    return epochs.endOf(epoch, written);
  }
}
