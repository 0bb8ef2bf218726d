package dev.gyre.broker.access;

import java.time.Duration;
import org.jspecify.annotations.Nullable;

/** Holds a connection back while its user has produced more than its quota allows. */
public final class Intake {
  private final @Nullable Quota quota;
  private final Quota.@Nullable Place place;
  private volatile Runnable onTurn = () -> {};
  private volatile boolean hasProduced;

  Intake(@Nullable Quota quota) {
    this.quota = quota;
    place = quota == null ? null : quota.new Place(() -> onTurn.run());
  }

  /** Sets what runs, on any thread, when {@link #admits} is worth asking again. */
  public void onTurn(Runnable listener) {
    onTurn = listener;
  }

  /**
   * Whether the next request may be read. What it asks for is not known yet, so one that is small
   * enough to have no records passes on a connection that has never produced, and the user's
   * consumers carry on.
   */
  public boolean admits(boolean mayLackRecords) {
    return place == null || (mayLackRecords && !hasProduced) || place.mayPass();
  }

  /** The least that the next write will wait, for a protocol that tells its clients. */
  public Duration delay() {
    return quota == null ? Duration.ZERO : Duration.ofNanos(quota.debtNanos());
  }

  void pay(long bytes) {
    if (place != null) {
      hasProduced = true;
      place.pay(bytes);
    }
  }

  /** Ends a turn that went to a request with no records. */
  public void onRequest() {
    if (place != null) {
      place.pay(0);
    }
  }

  void close() {
    if (place != null) {
      place.leave();
    }
  }
}
