package dev.gyre.broker.group;

import static java.util.Objects.requireNonNull;

import dev.gyre.broker.notice.ClientLog;
import dev.gyre.protocol.ErrorCode;
import dev.gyre.protocol.Groups;
import dev.gyre.protocol.GyreException;
import dev.gyre.protocol.message.Claim;
import dev.gyre.protocol.message.JoinGroup;
import dev.gyre.protocol.message.PartitionRef;
import dev.gyre.protocol.message.ReleasePartitions;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.BiPredicate;
import java.util.function.Function;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Admits members, knows who they are on later requests, and evicts them. */
final class Members {
  private static final ClientLog LOG = new ClientLog(Members.class);
  private static final int MAX_SUBSCRIPTION_CHARS = 4096;

  private final Books books;
  private final Handovers handovers;

  /**
   * The groups that have members, which are all that a tick or a closed connection has to look at.
   */
  private final Set<Group> active = new LinkedHashSet<>();

  /** Those in which something has happened that may call for a handover. */
  private final Set<Group> stirred = new LinkedHashSet<>();

  private final Map<Contact, Set<Group>> groupsByContact = new HashMap<>();
  private long tick;

  Members(Books books, AtomicLong serial) {
    this.books = books;
    handovers = new Handovers(books, serial);
    books.roster.all().stream().filter(group -> !group.members.isEmpty()).forEach(active::add);
    stirred.addAll(active);
  }

  void join(Contact from, JoinGroup request) {
    Group group = books.roster.get(request.group());
    Member known = group.members.get(request.member());
    if (known == null && request.isReturn()) {
      throw evicted(group.name);
    }
    if (known != null && request.attempt() < known.attempt) {
      throw misrouted();
    }
    enrol(group, known, request);
    group = books.roster.get(request.group());
    Member member = requireNonNull(group.members.get(request.member()));
    member.contact = from;
    member.attempt = request.attempt();
    member.heardTick = tick;
    member.told = null;
    groupsByContact.computeIfAbsent(from, unused -> new LinkedHashSet<>()).add(group);
    active.add(group);
    stirred.add(group);
  }

  /**
   * Counts a request as a sign of life, or throws {@link GyreException} if it is not from a member
   * on its connection.
   */
  void hear(Contact from, Group group, UUID id) {
    Member member = group.members.get(id);
    if (member == null) {
      throw evicted(group.name);
    }
    // What it sent on an earlier connection could undo what it has sent since.
    if (!from.equals(member.contact)) {
      throw misrouted();
    }
    member.heardTick = tick;
  }

  void release(Group group, ReleasePartitions request) {
    for (Claim claim : request.claims()) {
      Entry.Place place = group.placeOf(claim.partition());
      if (place.isHeld(request.member(), claim)) {
        books.write(place.ownedBy(null, 0));
        stirred.add(group);
      }
    }
  }

  void remove(Group group, UUID id, String reason) {
    Member member = group.members.get(id);
    if (member == null) {
      return;
    }
    LOG.info(
        "Member {} is out of group {}, because {}.", member.profile().name(), group.name, reason);
    books.write(new Entry.Enrolment(group.name, id, null));
    // A consumer whose first join went unanswered can come back under this id, and must find no
    // claim.
    group.places.values().stream()
        .filter(place -> id.equals(place.owner()))
        .toList()
        .forEach(place -> books.write(place.ownedBy(null, 0)));
    stirred.add(group);
    if (group.members.isEmpty()) {
      active.remove(group);
    }
    if (group.members.values().stream()
        .noneMatch(other -> Objects.equals(other.contact, member.contact))) {
      groupsByContact.getOrDefault(member.contact, new HashSet<>()).remove(group);
    }
  }

  void onClosed(Contact contact) {
    Set<Group> groups = groupsByContact.remove(contact);
    for (Group group : groups == null ? Set.<Group>of() : groups) {
      evictIf(group, member -> contact.equals(member.contact) ? "its connection closed" : null);
    }
  }

  void review(Contact contact, BiPredicate<String, List<String>> mayStay) {
    for (Group group : List.copyOf(groupsByContact.getOrDefault(contact, Set.of()))) {
      evictIf(
          group,
          member ->
              contact.equals(member.contact) && !mayStay.test(group.name, member.profile().topics())
                  ? "its user has lost a right"
                  : null);
    }
  }

  void onTick() {
    tick++;
    List.copyOf(active).forEach(group -> evictIf(group, member -> member.lapse(tick)));
  }

  /** An offset that has reached a seal, or has gone back from one, changes what is to be read. */
  void onOffsets(Group group) {
    if (group.targets == null && active.contains(group)) {
      stirred.add(group);
    }
  }

  void onNewTopics() {
    active.forEach(group -> group.targets = null);
    stirred.addAll(active);
  }

  /** Takes the steps that all that has happened since the last call allows. */
  void advanceHandovers() {
    stirred.forEach(group -> handovers.advance(group, tick));
    stirred.clear();
  }

  private void evictIf(Group group, Function<Member, @Nullable String> reasons) {
    for (Member member : List.copyOf(group.members.values())) {
      String reason = reasons.apply(member);
      if (reason != null) {
        remove(group, member.id, reason);
      }
    }
  }

  private void enrol(Group group, @Nullable Member known, JoinGroup request) {
    JoinGroup.Profile profile = request.profile();
    check(request);
    if (group.isAssembled()) {
      throw new GyreException(
          ErrorCode.INCOMPATIBLE_MEMBER,
          "Group " + group.name + " has members that use Kafka's clients. Stop those first.");
    }
    if (known == null) {
      checkCount(group.name, group.members.size());
    }
    var entries = new ArrayList<Entry>();
    request.subscriptions().stream()
        .distinct()
        .filter(text -> !group.subscriptions.contains(text))
        .forEach(text -> entries.add(new Entry.Subscription(group.name, text, true)));
    long growth = 0;
    if (known == null || !known.profile().equals(profile)) {
      var shared =
          new JoinGroup.Profile(
              profile.name(),
              profile.topics().stream().map(String::intern).toList(),
              profile.sessionMillis(),
              profile.releaseMillis());
      entries.add(new Entry.Enrolment(group.name, request.member(), shared));
      long newPlaces =
          handovers
              .topicsOf(profile)
              .flatMap(
                  topic ->
                      IntStream.range(0, topic.partitions())
                          .mapToObj(index -> new PartitionRef(topic.id(), index)))
              .filter(partition -> !group.places.containsKey(partition))
              .count();
      growth = newPlaces * Entry.Place.WEIGHT - (known == null ? 0 : known.enrolment.weight());
    }
    books.requireRoom(growth + entries.stream().mapToLong(Entry::weight).sum());
    if (known == null) {
      LOG.info("Member {} joins group {}.", profile.name(), group.name);
    }
    entries.forEach(books::write);
  }

  static void checkCount(String group, int members) {
    if (members >= Groups.MAX_MEMBERS) {
      throw new GyreException(
          ErrorCode.LIMIT_EXCEEDED,
          "Group %s has %d members, which is the limit.".formatted(group, Groups.MAX_MEMBERS));
    }
  }

  static void checkSession(int millis) {
    if (millis < Groups.MIN_SESSION.toMillis() || millis > Groups.MAX_SESSION.toMillis()) {
      throw new GyreException(
          ErrorCode.INVALID_SESSION_TIMEOUT,
          "A member's session takes %d to %d ms, not %d."
              .formatted(Groups.MIN_SESSION.toMillis(), Groups.MAX_SESSION.toMillis(), millis));
    }
  }

  private static void check(JoinGroup request) {
    JoinGroup.Profile profile = request.profile();
    Groups.checkName(profile.name());
    checkSession(profile.sessionMillis());
    if (profile.releaseMillis() <= 0) {
      throw new GyreException(
          ErrorCode.INVALID_REQUEST, "A member needs some time to release a partition.");
    }
    if (Stream.concat(profile.topics().stream(), request.subscriptions().stream())
        .anyMatch(text -> text.length() > MAX_SUBSCRIPTION_CHARS)) {
      throw new GyreException(
          ErrorCode.INVALID_REQUEST,
          "A topic's name or pattern can have " + MAX_SUBSCRIPTION_CHARS + " characters at most.");
    }
  }

  static GyreException evicted(String group) {
    return new GyreException(
        ErrorCode.NOT_MEMBER,
        "The consumer is no longer a member of group "
            + group
            + ", and its partitions have gone to others.");
  }

  private static GyreException misrouted() {
    return new GyreException(
        ErrorCode.UNAVAILABLE, "The member's latest join was not on this connection.");
  }
}
