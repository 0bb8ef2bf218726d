package dev.gyre.protocol;

import java.time.Duration;

/** The bounds that both ends of a connection rely on. */
public final class Limits {
  /** The most that {@code max-record-size} can be. It counts key, value and headers. */
  public static final int MAX_RECORD_BYTES = 15 << 20;

  /** The largest batch, both as it is sent and once it is decompressed. */
  public static final int MAX_BATCH_BYTES = MAX_RECORD_BYTES + (512 << 10);

  /** The largest frame, without its length prefix: the largest batch, and room for company. */
  public static final int MAX_FRAME_BYTES = 18 << 20;

  /**
   * The largest request, without its batches. A message takes several times its size once it is
   * decoded.
   */
  public static final int MAX_REQUEST_BYTES = 256 << 10;

  /** The most headers of one record. */
  public static final int MAX_HEADERS = 1024;

  /** The most batches, or offset queries, in one request. */
  public static final int MAX_PARTS_PER_REQUEST = 4096;

  /** How many batches a producer may have unanswered, and a broker remembers, per partition. */
  public static final int PRODUCER_WINDOW = 5;

  /** The longest that a producer may go on retrying a batch. */
  public static final Duration MAX_DELIVERY_TIMEOUT = Duration.ofMinutes(15);

  /** After this long without a write to a partition, a producer starts its sequence afresh. */
  public static final Duration MAX_PRODUCER_IDLE = Duration.ofMinutes(5);

  /** How long a broker remembers a silent producer: longer than the two above together. */
  public static final Duration PRODUCER_EXPIRY = Duration.ofMinutes(30);

  private Limits() {}
}
