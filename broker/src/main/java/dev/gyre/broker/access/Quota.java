package dev.gyre.broker.access;

import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.SECONDS;

import dev.gyre.protocol.message.UserInfo;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.function.LongSupplier;
import java.util.function.ObjLongConsumer;

/**
 * One user's byte rate in one direction, shared by all its connections to this broker. Bytes are
 * paid for after they have passed, so a batch of any size gets through. While there is a debt
 * nothing more passes, and those who wait take turns.
 */
final class Quota {
  static final long NO_LIMIT = UserInfo.UNLIMITED;

  private static final long SECOND_NANOS = SECONDS.toNanos(1);

  /** How much an idle user saves up. */
  private static final double BURST_SECONDS = 1;

  /** With this much in hand there is enough for all, and taking turns would only waste it. */
  private static final double PLENTY_SECONDS = 0.05;

  /** How long one who has been given its turn has to use it, before the next is given one too. */
  private static final long TURN_NANOS = MILLISECONDS.toNanos(2);

  private static final int READS_PER_SECOND = 10;

  private final LongSupplier clock;
  private final ObjLongConsumer<Runnable> timer;
  private volatile long rate = NO_LIMIT;

  // Guarded by this. The line has one place for each connection or stream at most.
  private final Set<Place> line = new LinkedHashSet<>();
  private double balance;
  private long balanceNanos;
  private boolean timerSet;

  /** The timer runs a task after so many nanoseconds, on another thread. */
  Quota(LongSupplier clock, ObjLongConsumer<Runnable> timer) {
    this.clock = clock;
    this.timer = timer;
  }

  /** One connection or stream, which may have to wait. */
  final class Place {
    private final Runnable onTurn;
    private boolean hasTurn;

    /** {@code onTurn} runs on any thread, and must not block. */
    Place(Runnable onTurn) {
      this.onTurn = onTurn;
    }

    /** If not, it is in line, and is told when to ask again. A turn lasts until it pays. */
    boolean mayPass() {
      if (rate == NO_LIMIT) {
        return true;
      }
      synchronized (Quota.this) {
        if (hasTurn || (line.isEmpty() && settle() >= 0)) {
          return true;
        }
        line.add(this);
        setTimer(debtNanos());
        return false;
      }
    }

    void pay(long bytes) {
      if (rate != NO_LIMIT) {
        synchronized (Quota.this) {
          hasTurn = false;
          balance = settle() - (double) bytes;
        }
      }
    }

    void leave() {
      synchronized (Quota.this) {
        line.remove(this);
      }
    }
  }

  /** A debt stays, and is paid off at the new rate. */
  synchronized void setRate(long bytesPerSecond) {
    balance = rate == NO_LIMIT ? (double) bytesPerSecond * BURST_SECONDS : settle();
    balanceNanos = clock.getAsLong();
    rate = bytesPerSecond;
  }

  /** The most to take in one turn, so that a slow stream is steady and does not come in bursts. */
  int portion(int wantedBytes) {
    return (int) Math.min(wantedBytes, Math.max(1, rate / READS_PER_SECOND));
  }

  /** How long it takes until there is no debt. */
  synchronized long debtNanos() {
    return rate == NO_LIMIT
        ? 0
        : (long) Math.ceil(Math.max(0, -settle()) * SECOND_NANOS / (double) rate);
  }

  private double settle() {
    long now = clock.getAsLong();
    double earned = (double) rate * (double) (now - balanceNanos) / SECOND_NANOS;
    balance = Math.min((double) rate * BURST_SECONDS, balance + earned);
    balanceNanos = now;
    return balance;
  }

  /** It looks at least once a second, so a rate that has been raised soon counts. */
  private void setTimer(long delayNanos) {
    if (!timerSet) {
      timerSet = true;
      timer.accept(() -> giveTurns().forEach(Runnable::run), Math.min(delayNanos, SECOND_NANOS));
    }
  }

  private synchronized List<Runnable> giveTurns() {
    timerSet = false;
    boolean plenty = rate == NO_LIMIT || settle() >= (double) rate * PLENTY_SECONDS;
    List<Place> next = line.stream().limit(plenty ? line.size() : balance >= 0 ? 1 : 0).toList();
    for (Place place : next) {
      line.remove(place);
      place.hasTurn = true;
    }
    if (!line.isEmpty()) {
      setTimer(Math.max(TURN_NANOS, debtNanos()));
    }
    return next.stream().map(place -> place.onTurn).toList();
  }
}
