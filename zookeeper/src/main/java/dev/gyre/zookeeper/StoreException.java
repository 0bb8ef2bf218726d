package dev.gyre.zookeeper;

import org.jspecify.annotations.Nullable;

/** The cluster's state could not be read or written. */
public final class StoreException extends RuntimeException {
  private final boolean passing;

  private StoreException(String message, boolean passing, @Nullable Throwable cause) {
    super(message, cause);
    this.passing = passing;
  }

  static StoreException unreachable(String message, @Nullable Throwable cause) {
    return new StoreException(message, true, cause);
  }

  static StoreException unusable(String message, @Nullable Throwable cause) {
    return new StoreException(message, false, cause);
  }

  /** Whether trying again may help. A write that failed this way may have taken effect. */
  public boolean isPassing() {
    return passing;
  }
}
