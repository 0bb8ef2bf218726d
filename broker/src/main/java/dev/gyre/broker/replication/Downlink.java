package dev.gyre.broker.replication;

import dev.gyre.protocol.message.FromLeader;
import dev.gyre.protocol.message.PartitionRef;

/** The leader's end of an {@link Uplink}. */
public interface Downlink {
  void send(FromLeader message);

  /**
   * Delivers the log's batches in order from the offset, up to the horizon, wherever that moves.
   */
  void push(long stream, PartitionRef partition, Horizon horizon, long offset);

  /** Ends a push. Deliveries may still be on their way. */
  void stop(long stream);
}
