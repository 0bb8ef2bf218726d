package dev.gyre.consumer;

import dev.gyre.protocol.ErrorCode;
import dev.gyre.protocol.GyreException;

/**
 * The records at a partition's position have been removed. The partition stays there, and polls go
 * on throwing this, until the application seeks or pauses it.
 */
public final class RecordsMissedException extends GyreException {
  private final transient MissedRecords missed;

  RecordsMissedException(MissedRecords missed) {
    super(
        ErrorCode.OFFSET_OUT_OF_RANGE,
        ("Missed %d records of %s: the position is %d, and all before offset %d has been removed."
                + " Seek to the earliest record to go on, or build the consumer with skipMissed.")
            .formatted(missed.count(), missed.partition(), missed.position(), missed.start()));
    this.missed = missed;
  }

  public MissedRecords missed() {
    return missed;
  }
}
