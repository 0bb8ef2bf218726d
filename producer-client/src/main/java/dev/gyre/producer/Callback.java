package dev.gyre.producer;

import org.jspecify.annotations.Nullable;

/**
 * Takes a send's outcome. It runs where a future's callbacks do, and may be used for many sends.
 */
@FunctionalInterface
public interface Callback {
  /** Called once for each send, with either a receipt or a failure. What it throws is logged. */
  void onOutcome(@Nullable Receipt receipt, @Nullable SendException failure);
}
