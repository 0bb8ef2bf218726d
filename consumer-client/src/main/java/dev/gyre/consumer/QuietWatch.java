package dev.gyre.consumer;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import dev.gyre.client.net.ClusterLink;
import dev.gyre.client.net.EpochProbe;
import dev.gyre.client.net.RouteKeeper;
import java.util.Collection;
import java.util.HashSet;

/**
 * Asks whether the topics of quiet feeds have new leaders, since a partition that nobody writes to
 * looks just like one whose leader has been replaced. Owned by the I/O thread.
 */
final class QuietWatch {
  private static final long PERIOD_MILLIS = 500;

  private final ClusterLink link;
  private final Collection<Feed> subscribed;
  private boolean running;

  /** The collection is a live view. */
  QuietWatch(ClusterLink link, Collection<Feed> subscribed) {
    this.link = link;
    this.subscribed = subscribed;
  }

  /** It stops by itself when no feed is subscribed. */
  void keepRunning() {
    if (!running && !subscribed.isEmpty()) {
      running = true;
      link.loop().schedule(this::look, PERIOD_MILLIS, MILLISECONDS);
    }
  }

  private void look() {
    var suspect = new HashSet<RouteKeeper>();
    for (Feed feed : subscribed) {
      if (!feed.heard) {
        suspect.add(feed.keeper);
      }
      feed.heard = false;
    }
    EpochProbe.send(link, suspect);
    running = false;
    keepRunning();
  }
}
