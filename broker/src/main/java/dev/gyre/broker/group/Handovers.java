package dev.gyre.broker.group;

import dev.gyre.protocol.message.Claim;
import dev.gyre.protocol.message.JoinGroup;
import dev.gyre.protocol.message.PartitionRef;
import dev.gyre.protocol.message.Share;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.UUID;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * Moves each partition towards the member that should own it: it tells the owner to give it up, and
 * grants it once it is free. Nobody else is disturbed.
 */
final class Handovers {
  private final Books books;

  /** Numbers claims and shares. */
  private final AtomicLong serial;

  Handovers(Books books, AtomicLong serial) {
    this.books = books;
    this.serial = serial;
  }

  void advance(Group group, long tick) {
    if (group.targets == null) {
      group.targets =
          Assignor.assign(
              readers(group), group::readableOf, partition -> group.placeOf(partition).owner());
    }
    Map<PartitionRef, UUID> targets = group.targets;
    // A partition without an offset has appeared since the group began, and is read from 0.
    targets.forEach(
        (partition, member) -> {
          Entry.Place place = group.placeOf(partition);
          if (group.ownerOf(place) == null) {
            books.write(place.ownedBy(member, serial.incrementAndGet()));
          }
        });
    Map<UUID, Map<UUID, Share.Topic>> shares = sharesOf(group, targets);
    for (Member member : group.members.values()) {
      tell(member, List.copyOf(shares.getOrDefault(member.id, Map.of()).values()), tick);
    }
  }

  private Map<UUID, List<Catalog.Topic>> readers(Group group) {
    var readers = new LinkedHashMap<UUID, List<Catalog.Topic>>();
    group.members.forEach((id, member) -> readers.put(id, topicsOf(member.profile()).toList()));
    return readers;
  }

  Stream<Catalog.Topic> topicsOf(JoinGroup.Profile profile) {
    return profile.topics().stream()
        .distinct()
        .map(books.catalog.byName()::get)
        .filter(Objects::nonNull);
  }

  /** By member, and then by topic. */
  private Map<UUID, Map<UUID, Share.Topic>> sharesOf(Group group, Map<PartitionRef, UUID> targets) {
    var shares = new HashMap<UUID, Map<UUID, Share.Topic>>();
    for (Entry.Place place : group.places.values()) {
      Member owner = group.ownerOf(place);
      if (owner != null) {
        Share.Topic topic =
            shares
                .computeIfAbsent(owner.id, unused -> new LinkedHashMap<>())
                .computeIfAbsent(place.partition().topicId(), this::emptyShare);
        (owner.id.equals(targets.get(place.partition())) ? topic.kept() : topic.revoked())
            .add(new Claim(place.partition(), place.epoch()));
      }
    }
    return shares;
  }

  private Share.Topic emptyShare(UUID topicId) {
    Catalog.Topic topic = books.catalog.byId().get(topicId);
    return new Share.Topic(topic == null ? "" : topic.name(), new ArrayList<>(), new ArrayList<>());
  }

  private void tell(Member member, List<Share.Topic> topics, long tick) {
    Contact contact = member.contact;
    if (contact == null || topics.equals(member.told)) {
      return;
    }
    member.told = topics;
    Map<Claim, Long> earlier = member.revokedTicks;
    member.revokedTicks =
        topics.stream()
            .flatMap(topic -> topic.revoked().stream())
            .collect(Collectors.toMap(claim -> claim, claim -> earlier.getOrDefault(claim, tick)));
    var share = new Share(member.id, serial.incrementAndGet(), topics);
    books.ledger.whenSettled(() -> contact.push(share), null);
  }
}
