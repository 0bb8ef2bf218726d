package dev.gyre.cli.bench;

import java.time.Duration;

/**
 * The size of one round of a workload.
 *
 * @param records the most that are written
 * @param timeNanos how long it sends, unless the records run out first, or reads them over and over
 * @param perSecond the pace of the latency and stall workloads; the others go as fast as they can
 */
public record Load(int valueBytes, long records, long timeNanos, int perSecond) {
  public static final long NO_TIME_LIMIT = Long.MAX_VALUE;

  /** How long a workload waits for the next acknowledgement or record. */
  static final Duration PATIENCE = Duration.ofSeconds(60);

  /** The bytes of a record's key and value. */
  public static int recordBytes(int valueBytes) {
    return Records.KEY_BYTES + valueBytes;
  }

  public int recordBytes() {
    return recordBytes(valueBytes);
  }
}
