package dev.gyre.broker.replica;

import dev.gyre.broker.log.PartitionLog;
import dev.gyre.broker.log.Segment;
import dev.gyre.protocol.ErrorCode;
import dev.gyre.protocol.GyreException;

/** Whom readers tell of a segment that they cannot read. */
public interface DamageReports {
  /** Returns whether there is hope of a repair. It does not block. */
  boolean report(PartitionLog log, Segment segment, GyreException cause);

  /**
   * Reports the fault, and returns what to tell the reader's client: a passing one while there is
   * hope.
   */
  default GyreException explain(PartitionLog log, Segment segment, Exception fault) {
    GyreException cause =
        fault instanceof GyreException known
            ? known
            : new GyreException(
                ErrorCode.STORAGE_FAILED,
                "The broker cannot read its segment: " + fault + ".",
                fault);
    return report(log, segment, cause)
        ? new GyreException(
            ErrorCode.STORAGE_FAILED,
            cause.getMessage() + " It is being repaired from another replica.",
            cause)
        : cause;
  }
}
