package dev.gyre.broker.server;

import io.netty.channel.Channel;
import java.util.LinkedHashSet;
import java.util.Optional;
import java.util.Set;

/**
 * The connections that have not logged in yet. They make way for newer ones, so to keep users out
 * it is not enough to hold connections open. Thread-safe.
 */
final class Strangers {
  private final Set<Channel> oldestFirst = new LinkedHashSet<>();

  synchronized void add(Channel channel) {
    oldestFirst.add(channel);
    channel.closeFuture().addListener(closed -> remove(channel));
  }

  synchronized void remove(Channel channel) {
    oldestFirst.remove(channel);
  }

  synchronized Optional<Channel> takeOldest() {
    Optional<Channel> oldest = oldestFirst.stream().findFirst();
    oldest.ifPresent(oldestFirst::remove);
    return oldest;
  }
}
