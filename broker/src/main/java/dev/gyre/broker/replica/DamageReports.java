package dev.gyre.broker.replica;

import dev.gyre.broker.log.PartitionLog;
import dev.gyre.broker.log.Segment;
import dev.gyre.protocol.GyreException;

/** Whom readers tell of a segment that they cannot read. */
public interface DamageReports {
  /**
   * Returns what to tell the client: a passing fault, if a repair is under way. It does not block.
   */
  GyreException report(PartitionLog log, Segment segment, Exception fault);
}
