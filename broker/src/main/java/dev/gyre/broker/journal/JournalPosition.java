package dev.gyre.broker.journal;

import java.security.SecureRandom;

/** A place in the journal: the broker's run, and a count of bytes since that run began. */
public record JournalPosition(long run, long bytes) {
  public static final JournalPosition ORIGIN = new JournalPosition(0, 0);

  /** The start of a later run, whose number cannot be guessed. */
  public JournalPosition nextRun() {
    return new JournalPosition(run + 1 + new SecureRandom().nextLong(1L << 40), 0);
  }
}
