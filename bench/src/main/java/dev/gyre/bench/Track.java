package dev.gyre.bench;

import java.io.IOException;
import java.util.Locale;
import java.util.Map;

/** Where the rounds of one row are run. */
interface Track {
  /** Why a round is run. */
  enum Purpose {
    WARM_UP,
    /** A round of half the size, to rank settings. */
    SCREENING,
    /** A whole round, to choose between the best settings. */
    PLAY_OFF,
    /** A round that counts, and whose records are read back. */
    MEASUREMENT,
    PROFILE;

    @Override
    public String toString() {
      return name().toLowerCase(Locale.ROOT).replace('_', '-');
    }
  }

  Sample run(Side side, Map<String, String> settings, Purpose purpose) throws IOException;
}
