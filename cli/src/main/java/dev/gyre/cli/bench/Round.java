package dev.gyre.cli.bench;

/** One round of a workload. Opening it connects and warms the clients; only {@link #run} counts. */
public interface Round extends AutoCloseable {
  /** Starts whatever has to be under way before {@link #run}. */
  default void begin() {}

  /** What has been done since {@link #begin} or the last lap, in a round that goes on meanwhile. */
  default Result lap() {
    throw new UnsupportedOperationException("This round has no laps.");
  }

  /** Does the timed part, once. */
  Result run();

  /** Checks whatever {@link #run} could not check by itself without slowing down. */
  default void verify() {}

  @Override
  void close();
}
