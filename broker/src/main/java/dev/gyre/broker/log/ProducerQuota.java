package dev.gyre.broker.log;

import dev.gyre.protocol.ErrorCode;
import dev.gyre.protocol.GyreException;

/**
 * Bounds the producers that all of a broker's partitions remember. Owned by the appender thread.
 */
public final class ProducerQuota {
  private final int limit;
  private int count;

  public ProducerQuota(int limit) {
    this.limit = limit;
  }

  /** Forgetting a producer early could store its retry twice, so it is newcomers that must wait. */
  void checkRoom() {
    if (count >= limit) {
      throw new GyreException(
          ErrorCode.TOO_MANY_PRODUCERS,
          "The broker remembers %d pairs of producer and partition, which is its max-producer-states. Share producers instead of making one for each send."
              .formatted(count));
    }
  }

  void add(int producers) {
    count += producers;
  }
}
