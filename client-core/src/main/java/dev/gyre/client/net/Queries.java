package dev.gyre.client.net;

import dev.gyre.client.net.OffsetLookup.Query;
import dev.gyre.protocol.message.ListOffsets;
import java.time.Instant;

/** What to ask an owner, to find a place in its partition. */
public final class Queries {
  /** A start needs no word from the in-sync set. */
  public static final Query START = new Query(ListOffsets.NO_TIME, 0);

  private Queries() {}

  /** For the first record whose timestamp is this or later. */
  public static Query at(Instant time) {
    return new Query(millisAtOrAfter(time), ListOffsets.TRUE_END);
  }

  private static long millisAtOrAfter(Instant time) {
    if (time.isAfter(Instant.ofEpochMilli(Long.MAX_VALUE - 1))) {
      return ListOffsets.NO_TIME;
    }
    return time.isBefore(Instant.EPOCH) ? Long.MIN_VALUE : time.plusNanos(999_999).toEpochMilli();
  }
}
