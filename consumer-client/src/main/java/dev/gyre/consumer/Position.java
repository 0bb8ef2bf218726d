package dev.gyre.consumer;

import static java.util.Objects.requireNonNull;

import java.time.Instant;

/** Where in a partition to read from. */
public sealed interface Position {
  /** The first record that the partition holds. */
  static Position earliest() {
    return new Earliest();
  }

  /** The next record to be committed. */
  static Position latest() {
    return new Latest();
  }

  /** An offset from the partition's start to its end, both included. */
  static Position offset(long offset) {
    return new Offset(offset);
  }

  /** The first record whose timestamp is this or later; the end, if there is none. */
  static Position time(Instant time) {
    return new Time(time);
  }

  /** See {@link #earliest}. */
  record Earliest() implements Position {}

  /** See {@link #latest}. */
  record Latest() implements Position {}

  /** See {@link #offset}. */
  record Offset(long offset) implements Position {
    public Offset {
      if (offset < 0) {
        throw new IllegalArgumentException("An offset cannot be negative: " + offset + ".");
      }
    }
  }

  /** See {@link #time}. */
  record Time(Instant time) implements Position {
    public Time {
      requireNonNull(time, "time");
    }
  }
}
