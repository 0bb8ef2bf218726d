package dev.gyre.broker.group;

import static java.util.Objects.requireNonNull;

import dev.gyre.protocol.ErrorCode;
import dev.gyre.protocol.Groups;
import dev.gyre.protocol.GyreException;
import dev.gyre.protocol.message.Bookmark;
import dev.gyre.protocol.message.CommitOffsets;
import dev.gyre.protocol.message.PartitionOffset;
import dev.gyre.protocol.message.PartitionRef;
import dev.gyre.protocol.message.SetOffsets;
import dev.gyre.ring.Lineage;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.HashMap;
import java.util.List;

/** Stores and forgets groups' offsets. A refusal changes nothing. */
final class Bookmarks {
  private final Books books;

  Bookmarks(Books books) {
    this.books = books;
  }

  void commit(Group group, CommitOffsets request) {
    var places = new ArrayList<Entry.Place>();
    for (CommitOffsets.Part part : request.parts()) {
      Entry.Place place = group.placeOf(part.claim().partition());
      if (!place.isHeld(request.member(), part.claim())) {
        throw new GyreException(
            ErrorCode.NOT_MEMBER,
            "The consumer no longer owns %s. Nothing was committed."
                .formatted(nameOf(place.partition())));
      }
      places.add(place.at(part.bookmark()));
    }
    // A member's progress is never refused. Without its ranges, a handover repeats more and skips
    // nothing.
    store(
        group,
        books.makeRoom(growthBy(group, places))
            ? places
            : places.stream()
                .map(place -> place.at(Bookmark.at(requireNonNull(place.bookmark()).offset())))
                .toList());
  }

  void set(Group group, SetOffsets request) {
    var inherited = new HashMap<Catalog.Topic, BitSet>();
    var places = new ArrayList<Entry.Place>();
    for (PartitionOffset wanted : request.offsets()) {
      PartitionRef partition = wanted.partition();
      Catalog.Topic topic = books.catalog.byId().get(partition.topicId());
      boolean beyond = topic != null && partition.partition() >= topic.partitions();
      if (beyond && request.onlyMissing()) {
        // The member has heard first that it was added. It is read from 0, as any that is.
        continue;
      }
      if (partition.partition() < 0 || beyond) {
        throw new GyreException(
            ErrorCode.UNKNOWN_PARTITION, "There is no partition " + nameOf(partition) + ".");
      }
      if (topic != null
          && request.onlyMissing()
          && partition.partition() >= topic.lineage().roots()
          && inherited
              .computeIfAbsent(topic, unused -> inheritedIn(group, topic, request))
              .get(partition.partition())) {
        continue;
      }
      Entry.Place place = group.placeOf(partition);
      if (!request.onlyMissing() && (group.ownerOf(place) != null || group.isAssembled())) {
        throw active(group, "reads " + nameOf(partition));
      }
      if (!request.onlyMissing() || !group.places.containsKey(partition)) {
        places.add(place.at(Bookmark.at(wanted.offset())));
      }
    }
    store(group, places);
  }

  void mark(Group group, List<Assemblies.Mark> marks) {
    var places = new ArrayList<Entry.Place>();
    for (Assemblies.Mark mark : marks) {
      Entry.Place place = group.placeOf(mark.partition());
      if (group.ownerOf(place) != null) {
        throw active(group, "reads " + nameOf(mark.partition()));
      }
      places.add(
          place.at(
              mark.offset() < 0 ? null : Bookmark.at(mark.offset()),
              new Entry.Remark(mark.leaderEpoch(), mark.note())));
    }
    store(group, places);
  }

  void delete(Group group) {
    if (group.isEmpty()) {
      throw new GyreException(
          ErrorCode.UNKNOWN_GROUP,
          "There is no group " + group.name + ". `gyre group list` shows those that exist.");
    }
    if (group.size() > 0) {
      throw active(group, "has members");
    }
    // In this order, a deletion that is cut short leaves no subscription whose offsets are gone.
    List.copyOf(group.subscriptions)
        .forEach(text -> books.write(new Entry.Subscription(group.name, text, false)));
    List.copyOf(group.places.values()).forEach(place -> books.write(place.at(null)));
    books.write(new Entry.Gathering(group.name, Generation.NONE));
  }

  private void store(Group group, List<Entry.Place> places) {
    for (Entry.Place place : places) {
      if (place.bookmark() != null && !place.bookmark().isSound()) {
        throw new GyreException(
            ErrorCode.INVALID_REQUEST,
            "The offset for %s is negative, or its finished ranges are out of order or more than %d."
                .formatted(nameOf(place.partition()), Groups.MAX_FINISHED_RANGES));
      }
    }
    books.requireRoom(growthBy(group, places));
    for (Entry.Place place : places) {
      if (finishes(place) != finishes(group.placeOf(place.partition()))) {
        group.targets = null;
      }
      books.write(place);
    }
  }

  private boolean finishes(Entry.Place place) {
    Catalog.Topic topic = books.catalog.byId().get(place.partition().topicId());
    Bookmark bookmark = place.bookmark();
    return topic != null
        && bookmark != null
        && topic.lineage().isFinished(place.partition().partition(), bookmark.offset());
  }

  /**
   * The descendants of partitions that the group has a place in, or is about to begin before their
   * ends. It reads those from their start, or it would skip records in the middle of a key's.
   */
  private static BitSet inheritedIn(Group group, Catalog.Topic topic, SetOffsets request) {
    var wanted = new HashMap<PartitionRef, Long>();
    request.offsets().forEach(one -> wanted.put(one.partition(), one.offset()));
    Lineage lineage = topic.lineage();
    return lineage.descendantsOf(
        index -> {
          var partition = new PartitionRef(topic.id(), index);
          // A start that takes several requests names the children first.
          Long start = wanted.get(partition);
          return group.places.containsKey(partition)
              || (start != null && !lineage.isFinished(index, start));
        });
  }

  private static long growthBy(Group group, List<Entry.Place> places) {
    long growth = 0;
    for (Entry.Place place : places) {
      Entry.Place old = group.places.get(place.partition());
      growth += place.weight() - (old == null ? 0 : old.weight());
    }
    return growth;
  }

  private String nameOf(PartitionRef partition) {
    Catalog.Topic topic = books.catalog.byId().get(partition.topicId());
    return (topic == null ? partition.topicId() : topic.name()) + "/" + partition.partition();
  }

  private static GyreException active(Group group, String state) {
    return new GyreException(
        ErrorCode.GROUP_ACTIVE,
        "Group %s %s. Nothing was changed. Stop its consumers first; `gyre group describe` shows them."
            .formatted(group.name, state));
  }
}
