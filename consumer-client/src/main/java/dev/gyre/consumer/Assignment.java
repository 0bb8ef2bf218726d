package dev.gyre.consumer;

import dev.gyre.client.TopicPartition;
import dev.gyre.client.net.EpochProbe;
import dev.gyre.client.net.Route;
import dev.gyre.client.net.RouteKeeper;
import dev.gyre.protocol.message.Bookmark;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;

/**
 * The partitions that a consumer reads, and how far it has read each. Owned by the polling thread.
 */
final class Assignment {
  private final Locator locator;
  private final Fetcher fetcher;
  private final java.util.function.Consumer<MissedRecords> onMissed;
  private final Map<TopicPartition, Place> places = new HashMap<>();

  /** The topics that are read whole without a group, and how many partitions of each it has. */
  private final Map<RouteKeeper, Integer> whole = new HashMap<>();

  /** Set by the I/O thread. */
  private volatile boolean mayHaveGrown;

  Assignment(
      Locator locator, Fetcher fetcher, java.util.function.Consumer<MissedRecords> onMissed) {
    this.locator = locator;
    this.fetcher = fetcher;
    this.onMissed = onMissed;
  }

  /**
   * Takes the partitions of a consumer that has no group.
   *
   * @param onNews runs on the I/O thread when {@link #takeUpAdded} may have work
   */
  void start(Set<String> topics, Set<TopicPartition> partitions, Position from, Runnable onNews) {
    var keepers = new HashMap<String, RouteKeeper>();
    for (String topic : topics) {
      RouteKeeper keeper = keepers.computeIfAbsent(topic, locator::find);
      keeper.onNewOwners(
          () -> {
            mayHaveGrown = true;
            onNews.run();
          });
      whole.put(keeper, keeper.route().partitionCount());
      for (int id : keeper.route().partitionIds()) {
        places.put(new TopicPartition(topic, id), new Place(keeper));
      }
    }
    for (TopicPartition partition : partitions) {
      RouteKeeper keeper = keepers.computeIfAbsent(partition.topic(), locator::find);
      keeper.route().checkPartition(partition.partition());
      places.put(partition, new Place(keeper));
    }
    seek(partitions(), from);
    List<RouteKeeper> watched = List.copyOf(whole.keySet());
    EpochProbe.watch(locator.link(), () -> watched);
  }

  /** Starts to read, from offset 0, the partitions that its whole topics have gained. */
  void takeUpAdded() {
    if (!mayHaveGrown) {
      return;
    }
    mayHaveGrown = false;
    whole.replaceAll(
        (keeper, had) -> {
          Route route = keeper.route();
          for (int id = had; id < route.partitionCount(); id++) {
            var partition = new TopicPartition(route.topic().name(), id);
            places.put(partition, new Place(keeper));
            refetch(partition);
          }
          return route.partitionCount();
        });
  }

  void add(Grant grant, boolean floating) {
    var place = new Place(grant.keeper());
    place.position = grant.bookmark().offset();
    place.finished = new Finished(grant.bookmark().finished());
    place.floating = floating;
    places.put(grant.partition(), place);
    refetch(grant.partition());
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

  void seek(Collection<TopicPartition> partitions, Position position) {
    resolve(partitions, position)
        .forEach(
            (partition, offset) -> {
              Place place = place(partition);
              place.position = offset;
              place.finished = Finished.NONE;
              place.floating = position instanceof Position.Earliest;
              refetch(partition);
            });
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
        place(partition).paused = paused;
        refetch(partition);
      }
    }
  }

  /** Drops what was pushed ahead, and asks for it again from the position unless it is paused. */
  void refetch(TopicPartition partition) {
    Place place = place(partition);
    if (place.feed != null) {
      fetcher.cancel(place.feed);
    }
    place.feed = place.paused ? null : fetcher.open(place.keeper, partition, place.position);
  }

  /** Asks the owners which offset the position is in each partition. */
  Map<TopicPartition, Long> resolve(Collection<TopicPartition> partitions, Position position) {
    return locator.resolve(
        partitions.stream()
            .collect(
                Collectors.groupingBy(
                    partition -> place(partition).keeper,
                    Collectors.mapping(TopicPartition::partition, Collectors.toSet()))),
        position);
  }
}
