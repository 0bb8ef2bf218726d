package dev.gyre.broker.simulation;

import java.util.TreeMap;

/**
 * The allowance that a connection's paced pushes share. The oldest stream goes first, and a round
 * that overdraws it is paid off before the next.
 */
final class FakePace {
  private static final double MAX_SAVED_SECONDS = 0.02;

  private final Clock clock;
  private final Runnable onHeldBack;

  /** By stream, the rounds that wait. */
  private final TreeMap<Long, Runnable> waiting = new TreeMap<>();

  private double bytesPerSecond;
  private double allowanceBytes;
  private long lastEarned;

  /** Only the latest timer counts. */
  private long timer;

  FakePace(Clock clock, Runnable onHeldBack) {
    this.clock = clock;
    this.onHeldBack = onHeldBack;
  }

  void setRate(long rate) {
    earn();
    bytesPerSecond = (double) rate;
    serveAfter(0);
  }

  /** A round ends with the batch that takes it to this size, at the latest. */
  double roundBytes() {
    return bytesPerSecond * MAX_SAVED_SECONDS;
  }

  /** Runs the round when it is the stream's turn. */
  void await(long stream, Runnable round) {
    waiting.put(stream, round);
    serve();
  }

  /** Returns whether a round of the stream was waiting. */
  boolean leave(long stream) {
    return waiting.remove(stream) != null;
  }

  void spend(long bytes) {
    allowanceBytes -= (double) bytes;
  }

  private void serve() {
    earn();
    while (allowanceBytes >= 0 && !waiting.isEmpty()) {
      waiting.pollFirstEntry().getValue().run();
    }
    if (!waiting.isEmpty()) {
      onHeldBack.run();
      serveAfter((long) Math.ceil(-allowanceBytes / bytesPerSecond * Clock.SECOND));
    }
  }

  private void serveAfter(long delay) {
    long own = ++timer;
    clock.after(
        delay,
        () -> {
          if (timer == own) {
            serve();
          }
        });
  }

  private void earn() {
    double earned = bytesPerSecond * (double) (clock.now() - lastEarned) / Clock.SECOND;
    allowanceBytes = Math.min(bytesPerSecond * MAX_SAVED_SECONDS, allowanceBytes + earned);
    lastEarned = clock.now();
  }
}
