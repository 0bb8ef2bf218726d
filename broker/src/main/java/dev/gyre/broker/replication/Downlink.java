package dev.gyre.broker.replication;

import dev.gyre.protocol.message.FromLeader;
import dev.gyre.protocol.message.PartitionRef;

/** The leader's end of an {@link Uplink}. */
public interface Downlink {
  void send(FromLeader message);

  /**
   * Delivers the log's batches in order from the offset, up to the horizon, wherever that moves.
   *
   * @param paced whether it shares the rate that {@link #setPace} gives
   */
  void push(long stream, PartitionRef partition, Horizon horizon, long offset, boolean paced);

  /** Limits the paced streams, all together. */
  void setPace(long bytesPerSecond);

  /** Lets a paced stream go at full speed from now on. */
  void unpace(long stream);

  /** Ends a push. Deliveries may still be on their way. */
  void stop(long stream);
}
