package dev.gyre.client.net;

import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.NANOSECONDS;
import static java.util.concurrent.TimeUnit.SECONDS;

import dev.gyre.protocol.Address;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.atomic.AtomicBoolean;
import org.jspecify.annotations.Nullable;

/**
 * Keeps one topic's route, and repairs it for all the partitions that found it stale with one
 * lookup at a time.
 */
public final class RouteKeeper {
  private static final long SHORTEST_PAUSE_NANOS = MILLISECONDS.toNanos(10);
  private static final long LONGEST_PAUSE_NANOS = MILLISECONDS.toNanos(250);
  private static final long NOW_AND_THEN_NANOS = SECONDS.toNanos(1);

  /** A wait for an owner's greeting. It ends in that connection, or in one to a later owner. */
  private record Dial(
      int partition, Line line, CompletableFuture<CompletableFuture<Connection>> outcome) {}

  private final ClusterLink link;
  private final List<Runnable> followers = new ArrayList<>();
  private final Set<Dial> dials = new LinkedHashSet<>();
  private final AtomicBoolean lookUpRequested = new AtomicBoolean();
  private volatile Route route;
  private volatile long lastLookupNanos = System.nanoTime();
  private @Nullable CompletableFuture<Route> lookup;
  private @Nullable CompletableFuture<Void> pause;
  private long pauseEndNanos;
  private boolean watchingDials;

  public RouteKeeper(ClusterLink link, Route route) {
    this.link = link;
    this.route = route;
  }

  /** The latest route. Any thread may ask. */
  public Route route() {
    return route;
  }

  /**
   * Runs the follower whenever a lookup has changed some partition's owner, or found new or sealed
   * partitions.
   */
  public void onNewOwners(Runnable follower) {
    followers.add(follower);
  }

  /** A connection to the partition's owner. If that is slow to greet, it may be to a new one. */
  public CompletableFuture<Connection> connectToOwner(int partition, int line) {
    Address owner = route.owner(partition);
    if (owner == null) {
      return CompletableFuture.failedFuture(route.offline(partition));
    }
    var dial = new Dial(partition, new Line(owner, line), new CompletableFuture<>());
    CompletableFuture<Connection> ready = link.connection(dial.line);
    dials.add(dial);
    ready.whenComplete(
        (connection, failure) -> {
          dials.remove(dial);
          dial.outcome.complete(ready);
        });
    watchDials();
    return dial.outcome.thenCompose(connection -> connection);
  }

  /** Looks the topic up again, unless that was done a moment ago. Any thread may ask. */
  public void refreshNowAndThen() {
    if (System.nanoTime() - lastLookupNanos > NOW_AND_THEN_NANOS
        && !lookUpRequested.getAndSet(true)) {
      link.loop()
          .execute(() -> lookUp().whenComplete((fresh, failure) -> lookUpRequested.set(false)));
    }
  }

  /**
   * Waits a little, then looks the topic up again. The caller with the newest trouble sets the
   * pace, so a partition that has long been offline does not slow another's failover.
   */
  public CompletableFuture<Route> refresh(long troubleSinceNanos) {
    long nowNanos = System.nanoTime();
    long longest = longestPauseNanos(nowNanos - troubleSinceNanos);
    long nanos = ThreadLocalRandom.current().nextLong(longest / 2, longest + 1);
    if (pause == null || pause.isDone()) {
      pause = new CompletableFuture<>();
      pauseEndNanos = nowNanos + nanos + 1;
    }
    CompletableFuture<Void> shared = pause;
    if (nowNanos + nanos - pauseEndNanos < 0) {
      pauseEndNanos = nowNanos + nanos;
      link.loop().schedule(() -> shared.complete(null), nanos, NANOSECONDS);
    }
    return shared.thenCompose(over -> lookUp());
  }

  /** A pause adds no more than an eighth to the time that a failover has taken. */
  private static long longestPauseNanos(long troubleNanos) {
    return Math.max(SHORTEST_PAUSE_NANOS, Math.min(LONGEST_PAUSE_NANOS, troubleNanos / 8));
  }

  /** Looks the topic up at once, or joins the lookup that is under way. */
  public CompletableFuture<Route> lookUp() {
    return lookup == null || lookup.isDone() ? startLookup(false) : lookup;
  }

  /**
   * Looks the topic up with all changes so far, which any one broker may not have heard of yet.
   * That costs a call to ZooKeeper, so it is for when something would otherwise be refused.
   */
  public CompletableFuture<Route> confirm() {
    return lookup == null || lookup.isDone()
        ? startLookup(true)
        : lookup.thenCompose(earlier -> confirm());
  }

  private CompletableFuture<Route> startLookup(boolean confirmed) {
    lookup =
        link.refresh(route, confirmed)
            .whenComplete(
                (fresh, failure) -> {
                  lastLookupNanos = System.nanoTime();
                  if (failure == null) {
                    adopt(fresh);
                  }
                });
    return lookup;
  }

  private void adopt(Route fresh) {
    boolean sameOwners =
        fresh.owners().equals(route.owners()) && fresh.lineage().equals(route.lineage());
    route = fresh;
    if (sameOwners) {
      return;
    }
    for (Dial dial : List.copyOf(dials)) {
      if (fresh.hasLeft(dial.partition, dial.line.address()) && dials.remove(dial)) {
        dial.outcome.complete(connectToOwner(dial.partition, dial.line.number()));
      }
    }
    List.copyOf(followers).forEach(Runnable::run);
  }

  /** A broker that is starting or frozen takes connections, and does not greet. */
  private void watchDials() {
    if (!watchingDials && !dials.isEmpty()) {
      watchingDials = true;
      link.loop().schedule(this::checkDials, BrokerRota.SLOW_MILLIS, MILLISECONDS);
    }
  }

  private void checkDials() {
    watchingDials = false;
    if (!dials.isEmpty()) {
      lookUp();
      watchDials();
    }
  }
}
