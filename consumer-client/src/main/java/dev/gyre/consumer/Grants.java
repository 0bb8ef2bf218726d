package dev.gyre.consumer;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import dev.gyre.client.net.Backoff;
import dev.gyre.client.net.ClusterLink;
import dev.gyre.client.net.RouteKeeper;
import dev.gyre.protocol.Groups;
import dev.gyre.protocol.GyreException;
import dev.gyre.protocol.message.Bookmark;
import dev.gyre.protocol.message.Claim;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/**
 * Turns a member's new claims into grants, by finding their topics and bookmarks. Owned by the I/O
 * thread.
 */
final class Grants {
  private final ClusterLink link;
  private final CoordinatorLine line;
  private final Runnable onReady;
  private final java.util.function.Consumer<GyreException> onFailure;
  private final Map<Claim, Bookmark> bookmarks = new HashMap<>();
  private final Set<Claim> fetching = new HashSet<>();
  private final Map<UUID, RouteKeeper> keepers = new HashMap<>();
  private final Set<UUID> lookingUp = new HashSet<>();

  /** The names of the topics that it has claims in. */
  private final Map<UUID, String> topics = new HashMap<>();

  /** The highest partition that it has a claim on, in each of those topics. */
  private final Map<UUID, Integer> highest = new HashMap<>();

  Grants(
      ClusterLink link,
      CoordinatorLine line,
      Runnable onReady,
      java.util.function.Consumer<GyreException> onFailure) {
    this.link = link;
    this.line = line;
    this.onReady = onReady;
    this.onFailure = onFailure;
  }

  /** Forgets the claims that are not among these, and starts on those that are new. */
  void follow(Map<Claim, String> kept) {
    topics.clear();
    kept.forEach((claim, name) -> topics.put(claim.partition().topicId(), name));
    highest.clear();
    kept.keySet().stream()
        .map(Claim::partition)
        .forEach(ref -> highest.merge(ref.topicId(), ref.partition(), Math::max));
    keepers.keySet().retainAll(topics.keySet());
    bookmarks.keySet().retainAll(kept.keySet());
    fetching.retainAll(kept.keySet());
    for (UUID topic : List.copyOf(topics.keySet())) {
      if (lacksRoute(topic) && lookingUp.add(topic)) {
        lookUp(topic, new Backoff());
      }
    }
    List<Claim> fresh =
        kept.keySet().stream()
            .filter(claim -> !bookmarks.containsKey(claim) && !fetching.contains(claim))
            .toList();
    fetching.addAll(fresh);
    line.fetchBookmarks(fresh).whenComplete(this::onBookmarks);
  }

  /** A claim in a deleted topic may never be among them. It is revoked soon. */
  List<Grant> ready() {
    var ready = new ArrayList<Grant>();
    bookmarks.forEach(
        (claim, bookmark) -> {
          RouteKeeper keeper = keepers.get(claim.partition().topicId());
          if (keeper != null
              && claim.partition().partition() < keeper.route().partitionCount()
              && bookmark.offset() != Groups.NO_OFFSET) {
            ready.add(new Grant(claim, keeper, bookmark));
          }
        });
    return ready;
  }

  private void onBookmarks(Map<Claim, Bookmark> fetched, @Nullable Throwable failure) {
    if (failure != null) {
      onFailure.accept(GyreException.from(failure));
      return;
    }
    fetched.forEach(
        (claim, bookmark) -> {
          if (fetching.remove(claim)) {
            bookmarks.put(claim, bookmark);
          }
        });
    onReady.run();
  }

  private boolean lacksRoute(UUID topic) {
    RouteKeeper keeper = keepers.get(topic);
    return highest.getOrDefault(topic, -1)
        >= (keeper == null ? 0 : keeper.route().partitionCount());
  }

  /**
   * The broker that answers may not have heard of the topic or its new partitions yet, or know a
   * namesake.
   */
  private void lookUp(UUID topic, Backoff backoff) {
    String name = topics.getOrDefault(topic, "");
    if (name.isEmpty()) {
      lookingUp.remove(topic);
      return;
    }
    RouteKeeper known = keepers.get(topic);
    (known == null ? link.lookUp(name, false) : known.lookUp())
        .whenComplete(
            (route, failure) -> {
              if (failure == null && route.topic().id().equals(topic)) {
                keepers.putIfAbsent(topic, new RouteKeeper(link, route));
              }
              // Even after a failure: a feed's lookup may have found the partitions meanwhile.
              onReady.run();
              if (lacksRoute(topic)) {
                link.loop()
                    .schedule(() -> lookUp(topic, backoff), backoff.nextMillis(), MILLISECONDS);
              } else {
                lookingUp.remove(topic);
              }
            });
  }
}
