package dev.gyre.consumer;

import dev.gyre.client.TopicPartition;
import dev.gyre.client.net.RouteKeeper;
import dev.gyre.protocol.message.Bookmark;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Collectors;

/**
 * The partitions that a consumer reads, and how far it has read each. Owned by the polling thread.
 */
final class Assignment {
  private final Locator locator;
  private final Fetcher fetcher;
  private final Inbox inbox;
  private final java.util.function.Consumer<MissedRecords> onMissed;
  private final Map<TopicPartition, Place> places = new HashMap<>();

  /** Whether children wait here for their ancestors. In a group they wait at the coordinator. */
  private final boolean holdsChildren;

  private final Set<TopicPartition> news = new TreeSet<>();

  Assignment(Locator locator, Fetcher fetcher, Inbox inbox, Options options) {
    this.locator = locator;
    this.fetcher = fetcher;
    this.inbox = inbox;
    onMissed = options.onMissed;
    holdsChildren = options.group == null;
  }

  /** Nothing is fetched until it is moved somewhere. */
  void add(RouteKeeper keeper, TopicPartition partition) {
    places.put(partition, new Place(keeper, partition.partition()));
  }

  void add(Grant grant, boolean floating) {
    add(grant.keeper(), grant.partition());
    Place place = place(grant.partition());
    place.resumeAt(grant.bookmark(), floating);
    // Even at the seal that its route shows: an accepted loss may have moved that.
    place.feed = fetcher.open(place.keeper, grant.partition(), place.position);
  }

  /**
   * The partitions that, since the last call, have ended or may have ceased to be at their ends.
   */
  List<TopicPartition> takeNews() {
    if (news.isEmpty()) {
      return List.of();
    }
    List<TopicPartition> taken = List.copyOf(news);
    news.clear();
    return taken;
  }

  boolean has(TopicPartition partition) {
    return places.containsKey(partition);
  }

  void remove(List<TopicPartition> partitions) {
    setPaused(partitions, true);
    partitions.forEach(places::remove);
  }

  List<TopicPartition> partitions() {
    return places.keySet().stream().sorted().toList();
  }

  Place place(TopicPartition partition) {
    Place place = places.get(partition);
    if (place == null) {
      throw new IllegalArgumentException(partition + " is not assigned to this consumer.");
    }
    return place;
  }

  /** What to commit once all that has been read is finished. */
  Map<TopicPartition, Bookmark> bookmarks() {
    var bookmarks = new HashMap<TopicPartition, Bookmark>();
    places.forEach(
        (partition, place) -> bookmarks.put(partition, place.finished.bookmarkAt(place.position)));
    return bookmarks;
  }

  /** It may move descendants too: see {@link Cut}. */
  void seek(Collection<TopicPartition> partitions, Position position) {
    locator
        .cut(byTopic(partitions), this::has, position)
        .forEach(
            (partition, offset) ->
                moveTo(partition, offset, position instanceof Position.Earliest));
  }

  /** A child then waits until it is told not to. */
  void moveTo(TopicPartition partition, long offset, boolean floating) {
    Place place = place(partition);
    place.moveTo(offset, floating);
    place.waiting = holdsChildren && place.isChild();
    tell(partition);
    refetch(partition);
  }

  void setWaiting(TopicPartition partition, boolean waiting) {
    Place place = place(partition);
    // What is removed while its ancestors are read would be a hole in their keys.
    place.floating &= !waiting;
    if (place.waiting != waiting) {
      place.waiting = waiting;
      refetch(partition);
    }
  }

  /**
   * For the parent of a child that is new here. The application could not pause that child, so the
   * parent's pause holds it back, even at the parent's end.
   */
  void reopenIfPaused(TopicPartition parent) {
    Place place = place(parent);
    if (place.paused) {
      place.ended = false;
      tell(parent);
    }
  }

  /** The feed stays, since the reader passes over what lies before the position. */
  void stepOver(TopicPartition partition, long offset) {
    Place place = place(partition);
    if (place.position != offset) {
      throw new IllegalStateException(
          "Cannot skip offset %d of %s, because the position is %d."
              .formatted(offset, partition, place.position));
    }
    place.advance(offset + 1);
  }

  /**
   * Ends a feed that its partition's start has overtaken, unless the application's report throws.
   */
  void onOvertaken(Feed feed, long start) {
    Place place = place(feed.partition);
    long from = place.position;
    if (place.floating) {
      place.position = Math.max(from, start);
    } else if (from < start) {
      long count = start - from - place.finished.countBetween(from, start);
      onMissed.accept(new MissedRecords(feed.partition, from, start, count));
      if (feed.cancelled) {
        // The report has moved or paused the partition.
        return;
      }
      place.advance(start);
    }
    refetch(feed.partition);
  }

  void setPaused(Collection<TopicPartition> partitions, boolean paused) {
    partitions.forEach(this::place);
    for (TopicPartition partition : partitions) {
      if (place(partition).paused != paused) {
        // One that has been read to its seal has ended, though the broker has yet to say so.
        noteEnd(partition);
        place(partition).paused = paused;
        refetch(partition);
      }
    }
  }

  /** Drops what was pushed ahead, and asks for it again from the position if it is wanted. */
  void refetch(TopicPartition partition) {
    Place place = place(partition);
    if (place.feed != null) {
      fetcher.cancel(place.feed);
    }
    noteEnd(partition);
    place.feed = place.isWanted() ? fetcher.open(place.keeper, partition, place.position) : null;
  }

  Map<TopicPartition, Long> endOffsets() {
    return locator.ends(byTopic(places.keySet()));
  }

  private void noteEnd(TopicPartition partition) {
    if (place(partition).noteEnd()) {
      tell(partition);
    }
  }

  /** News that comes up in a read must not wait for the poll's timeout. */
  private void tell(TopicPartition partition) {
    if (news.isEmpty()) {
      inbox.nudge();
    }
    news.add(partition);
  }

  private Map<RouteKeeper, Set<Integer>> byTopic(Collection<TopicPartition> partitions) {
    return partitions.stream()
        .collect(
            Collectors.groupingBy(
                partition -> place(partition).keeper,
                Collectors.mapping(TopicPartition::partition, Collectors.toSet())));
  }
}
