package dev.gyre.client.net;

import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.SECONDS;

import dev.gyre.protocol.Address;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import org.jspecify.annotations.Nullable;

/**
 * Keeps one topic's route, and repairs it for all the partitions that found it stale with one
 * lookup at a time, further and further apart while they keep coming back.
 */
public final class RouteKeeper {
  /** A lookup this long after the last belongs to a new fault, and starts with a short wait. */
  private static final long CALM_NANOS = SECONDS.toNanos(1);

  private final ClusterLink link;
  private final Backoff backoff = new Backoff();
  private volatile Route route;
  private @Nullable CompletableFuture<Route> refreshing;
  private volatile long lastRefreshNanos = System.nanoTime();
  private final AtomicBoolean refreshRequested = new AtomicBoolean();

  public RouteKeeper(ClusterLink link, Route route) {
    this.link = link;
    this.route = route;
  }

  /** The latest route. Any thread may ask. */
  public Route route() {
    return route;
  }

  /** A connection to the partition's owner, as far as the route knows. */
  public CompletableFuture<Connection> connectToOwner(int partition, int line) {
    Address owner = route.owner(partition);
    return owner == null
        ? CompletableFuture.failedFuture(route.offline(partition))
        : link.connection(new Line(owner, line));
  }

  /** Looks the topic up again, unless that was done a moment ago. Any thread may ask. */
  public void refreshNowAndThen() {
    if (System.nanoTime() - lastRefreshNanos > CALM_NANOS && !refreshRequested.getAndSet(true)) {
      link.loop()
          .execute(() -> refresh().whenComplete((fresh, failure) -> refreshRequested.set(false)));
    }
  }

  /** Waits a little, then looks the topic up again. */
  public CompletableFuture<Route> refresh() {
    if (refreshing == null || refreshing.isDone()) {
      if (System.nanoTime() - lastRefreshNanos > CALM_NANOS) {
        backoff.reset();
      }
      var due = new CompletableFuture<Route>();
      link.loop().schedule(() -> due.complete(route), backoff.nextMillis(), MILLISECONDS);
      refreshing =
          due.thenCompose(link::refresh)
              .whenComplete(
                  (fresh, failure) -> {
                    lastRefreshNanos = System.nanoTime();
                    if (failure == null) {
                      route = fresh;
                    }
                  });
    }
    return refreshing;
  }
}
