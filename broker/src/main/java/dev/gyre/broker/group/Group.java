package dev.gyre.broker.group;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.gyre.broker.settings.Text;
import dev.gyre.protocol.Groups;
import dev.gyre.protocol.message.Bookmark;
import dev.gyre.protocol.message.DescribeGroup;
import dev.gyre.protocol.message.PartitionRef;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/** What the entries have made of one group. It exists for as long as any of them holds. */
final class Group {
  final String name;
  final Map<UUID, Member> members = new LinkedHashMap<>();

  /** An owner that is no member counts as none. */
  final Map<PartitionRef, Entry.Place> places = new LinkedHashMap<>();

  final Set<String> subscriptions = new LinkedHashSet<>();

  Generation generation = Generation.NONE;

  /**
   * Who should own each partition. It is not stored, and is null when it has to be worked out
   * again.
   */
  @Nullable Map<PartitionRef, UUID> targets;

  Group(String name) {
    this.name = name;
  }

  /** Returns the weight of the entry that it replaces. */
  long apply(Entry entry) {
    boolean stays = entry.weight() > 0;
    Entry old;
    if (entry instanceof Entry.Place place) {
      old = stays ? places.put(place.partition(), place) : places.remove(place.partition());
    } else if (entry instanceof Entry.Enrolment enrolment) {
      old = enrol(enrolment);
    } else if (entry instanceof Entry.Gathering gathering) {
      old = new Entry.Gathering(name, generation);
      generation = gathering.generation();
    } else {
      String text = ((Entry.Subscription) entry).text();
      boolean wasKnown = stays ? !subscriptions.add(text) : subscriptions.remove(text);
      old = new Entry.Subscription(name, text, wasKnown);
    }
    return old == null ? 0 : old.weight();
  }

  boolean isEmpty() {
    return members.isEmpty()
        && places.isEmpty()
        && subscriptions.isEmpty()
        && generation.number() == 0;
  }

  /** Whether it has members that divide the work themselves. */
  boolean isAssembled() {
    return !generation.members().isEmpty();
  }

  int size() {
    return members.size() + generation.members().size();
  }

  @Nullable Member ownerOf(Entry.Place place) {
    return members.get(place.owner());
  }

  Bookmark bookmarkOf(PartitionRef partition) {
    Entry.Place place = places.get(partition);
    return place == null ? Bookmark.at(Groups.NO_OFFSET) : requireNonNull(place.bookmark());
  }

  /** The group's place in the partition, which is at its first offset if it has none yet. */
  Entry.Place placeOf(PartitionRef partition) {
    Entry.Place place = places.get(partition);
    return place != null ? place : Entry.Place.unset(name, partition).at(Bookmark.at(0));
  }

  /** A child is read only once the group has committed all of every ancestor. */
  List<Integer> readableOf(Catalog.Topic topic) {
    return topic
        .lineage()
        .readable(index -> Math.max(0, bookmarkOf(new PartitionRef(topic.id(), index)).offset()));
  }

  DescribeGroup.Reply describe(Catalog catalog) {
    var indexes = new HashMap<UUID, Integer>();
    var described = new ArrayList<DescribeGroup.Member>();
    for (Member member : members.values()) {
      indexes.put(member.id, described.size());
      described.add(
          new DescribeGroup.Member(
              member.id,
              member.profile().name(),
              member.contact == null ? "" : member.contact.address()));
    }
    generation
        .members()
        .forEach(
            member ->
                described.add(
                    new DescribeGroup.Member(
                        UUID.nameUUIDFromBytes(member.id().getBytes(UTF_8)),
                        Text.quote(member.client()),
                        member.host())));
    var topics =
        new TreeMap<Catalog.Topic, List<DescribeGroup.Partition>>(
            Comparator.comparing(Catalog.Topic::name));
    for (Entry.Place place : places.values()) {
      Catalog.Topic topic = catalog.byId().get(place.partition().topicId());
      if (topic != null) {
        Bookmark bookmark = requireNonNull(place.bookmark());
        topics
            .computeIfAbsent(topic, unused -> new ArrayList<>())
            .add(
                new DescribeGroup.Partition(
                    place.partition().partition(),
                    bookmark.offset(),
                    bookmark.finishedCount(),
                    indexes.getOrDefault(place.owner(), -1)));
      }
    }
    topics
        .values()
        .forEach(
            partitions -> partitions.sort(Comparator.comparingInt(DescribeGroup.Partition::id)));
    return new DescribeGroup.Reply(
        described,
        List.copyOf(subscriptions),
        topics.entrySet().stream()
            .map(
                topic ->
                    new DescribeGroup.Topic(
                        topic.getKey().name(), topic.getKey().id(), topic.getValue()))
            .toList());
  }

  private @Nullable Entry enrol(Entry.Enrolment enrolment) {
    targets = null;
    Member member = members.get(enrolment.member());
    Entry old = member == null ? null : member.enrolment;
    if (enrolment.profile() == null) {
      members.remove(enrolment.member());
    } else if (member == null) {
      members.put(enrolment.member(), new Member(enrolment));
    } else {
      member.enrolment = enrolment;
    }
    return old;
  }
}
