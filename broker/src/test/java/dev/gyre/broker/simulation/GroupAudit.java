package dev.gyre.broker.simulation;

import dev.gyre.broker.group.GroupRecords;
import dev.gyre.protocol.batch.RecordBatch;
import dev.gyre.protocol.message.Bookmark;
import dev.gyre.protocol.message.Claim;
import dev.gyre.protocol.message.CommitOffsets;
import dev.gyre.protocol.message.Control;
import dev.gyre.protocol.message.FetchOffsets;
import dev.gyre.protocol.message.Heartbeat;
import dev.gyre.protocol.message.JoinGroup;
import dev.gyre.protocol.message.LeaveGroup;
import dev.gyre.protocol.message.PartitionRef;
import dev.gyre.protocol.message.ReleasePartitions;
import dev.gyre.protocol.message.Share;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import java.util.function.Supplier;
import java.util.stream.Stream;

/**
 * The checks on the one group. It compares what members do and hear with what is committed in the
 * groups' log, and never asks a coordinator. Once that log has suffered a loss, all that still has
 * to hold is that no record is passed over.
 */
final class GroupAudit {
  private final World world;
  private final Map<UUID, Conduct> members = new LinkedHashMap<>();
  private final Map<Claim, Tenancy> tenancies = new HashMap<>();
  private final Map<PartitionRef, Book> books = new HashMap<>();
  private List<GroupRecords.Change> lastBatch = List.of();

  /** The latest leader epoch in which a coordinator has begun to serve. */
  private int newestEpoch;

  /** What is known of one member's id. */
  private static final class Conduct {
    JoinGroup.Profile profile;
    boolean enrolled;
    boolean left;
    boolean deservesEviction;
  }

  /** One claim, from its grant on. */
  private static final class Tenancy {
    UUID member;
    Claim claim;
    Bookmark stored;
    final Set<Bookmark> sent = new HashSet<>();
    boolean released;
    boolean evicted;
  }

  /** The group's state in one partition. */
  private static final class Book {
    Bookmark stored = Bookmark.at(0);
    Tenancy owner;
    final BitSet handledOrMissed = new BitSet();

    /** By offset, the claims under which it was handled. */
    final Map<Integer, List<Claim>> handlers = new HashMap<>();
  }

  GroupAudit(World world) {
    this.world = world;
    world.groups.onCommitted = this::onCommitted;
  }

  Bookmark stored(PartitionRef partition) {
    return bookOf(partition).stored;
  }

  void onServing(int epoch) {
    newestEpoch = Math.max(newestEpoch, epoch);
  }

  /** Takes a request as it is sent. Returns what checks a broker's reply that grants it. */
  BiConsumer<FakeBroker, Control> onSent(UUID member, Control request) {
    int floor = newestEpoch;
    Consumer<Control> check = checkFor(member, request);
    return (broker, reply) -> {
      require(
          Check.COORDINATOR_SAYS_WHAT_IS_COMMITTED,
          broker.epochOf(world.groups.partition) >= floor,
          () -> "broker %d has a successor, and granted %s".formatted(broker.id, request));
      check.accept(reply);
    };
  }

  private Consumer<Control> checkFor(UUID member, Control request) {
    Conduct conduct = members.computeIfAbsent(member, unused -> new Conduct());
    if (request instanceof JoinGroup join) {
      conduct.profile = join.profile();
    }
    conduct.left |= request instanceof LeaveGroup;
    if (isVoid()) {
      return reply -> {};
    }
    if (request instanceof ReleasePartitions release) {
      release.claims().forEach(claim -> tenancies.get(claim).released = true);
    } else if (request instanceof CommitOffsets commit) {
      return onCommitSent(commit.parts().get(0));
    } else if (request instanceof FetchOffsets fetch) {
      Book book = bookOf(fetch.partitions().get(0));
      Bookmark floor = book.stored;
      return reply -> {
        Bookmark given = ((FetchOffsets.Reply) reply).bookmarks().get(0);
        require(
            Check.COORDINATOR_SAYS_WHAT_IS_COMMITTED,
            Bookmarks.covers(given, floor) && Bookmarks.covers(book.stored, given),
            () -> "%s was given, between %s and %s".formatted(given, floor, book.stored));
      };
    } else if (request instanceof Heartbeat) {
      boolean wasEnrolled = conduct.enrolled;
      return reply ->
          require(
              Check.COORDINATOR_SAYS_WHAT_IS_COMMITTED,
              wasEnrolled,
              () -> member + " is no member, and its heartbeat was answered");
    }
    return reply -> {};
  }

  void onShare(Share share) {
    for (Share.Topic topic : share.topics()) {
      for (Claim claim : Stream.concat(topic.kept().stream(), topic.revoked().stream()).toList()) {
        require(
            Check.COORDINATOR_SAYS_WHAT_IS_COMMITTED,
            tenancies.containsKey(claim) && tenancies.get(claim).member.equals(share.member()),
            share::toString);
      }
    }
  }

  /** The member has closed a connection, or does not release its partitions. */
  void onMisconduct(UUID member) {
    members.computeIfAbsent(member, unused -> new Conduct()).deservesEviction = true;
  }

  /**
   * A coordinator that has served since some time, and last heard members then, is about to tick.
   */
  void onTick(long servingSince, Map<UUID, Long> heard) {
    long now = world.clock.now();
    members.forEach(
        (member, conduct) -> {
          if (conduct.profile != null) {
            conduct.deservesEviction |=
                now - heard.getOrDefault(member, servingSince)
                    >= conduct.profile.sessionMillis() * Clock.MILLI;
          }
        });
  }

  void onHandled(Claim claim, int offset) {
    Book book = bookOf(claim.partition());
    world.keys.checkTurn(
        world.historyOf(claim.partition()),
        offset,
        (earlier, at) -> bookOf(earlier).handledOrMissed.get(at.intValue()));
    book.handledOrMissed.set(offset);
    List<Claim> handlers = book.handlers.computeIfAbsent(offset, unused -> new ArrayList<>());
    for (Claim other : isVoid() ? List.<Claim>of() : handlers) {
      world.count(Sight.HANDLED_TWICE);
      // A member that was frozen may come to it after its successor.
      Tenancy earlier = tenancies.get(other.epoch() < claim.epoch() ? other : claim);
      require(
          Check.HANDLED_TWICE_ONLY_AFTER_EVICTION,
          earlier.evicted && !Bookmarks.offsetsOf(earlier.stored).get(offset),
          () -> "offset %d under %s and %s".formatted(offset, other, claim));
    }
    handlers.add(claim);
  }

  void onMissed(History history, int from, int start) {
    world.count(Sight.RECORDS_MISSED);
    Check.DELETED_ONLY_ON_AN_ORDER.require(start <= history.remains.deletable(), history::toString);
    bookOf(history.partition).handledOrMissed.set(from, start);
  }

  /** For a partition in which the group has come to the end. */
  void checkAllHandled(History history) {
    int gap = bookOf(history.partition).handledOrMissed.nextClearBit(0);
    Check.NO_RECORD_IS_PASSED_OVER.require(
        gap >= history.end(), () -> "offset %d of %s".formatted(gap, history));
  }

  private Consumer<Control> onCommitSent(CommitOffsets.Part part) {
    Tenancy tenancy = tenancies.get(part.claim());
    boolean wasValid = bookOf(part.claim().partition()).owner == tenancy && !tenancy.evicted;
    tenancy.sent.add(part.bookmark());
    return reply -> {
      require(Check.STALE_COMMIT_IS_REFUSED, wasValid, part::toString);
      require(
          Check.COORDINATOR_SAYS_WHAT_IS_COMMITTED,
          Bookmarks.covers(tenancy.stored, part.bookmark()),
          () -> "%s was acknowledged, and %s is stored".formatted(part, tenancy.stored));
    };
  }

  /** A batch that was refused is sent again, with what has gathered since. */
  private void onCommitted(RecordBatch batch) {
    List<GroupRecords.Change> changes = GroupRecords.of(batch);
    int repeated = Collections.indexOfSubList(changes, lastBatch) == 0 ? lastBatch.size() : 0;
    lastBatch = changes;
    for (GroupRecords.Change change :
        changes.subList(isVoid() ? changes.size() : repeated, changes.size())) {
      world.clock.note(() -> "the group has " + change);
      if (change instanceof GroupRecords.Placed placed) {
        onPlaced(placed);
      } else {
        onEnrolled((GroupRecords.Enrolled) change);
      }
    }
  }

  private void onEnrolled(GroupRecords.Enrolled news) {
    Conduct conduct = members.get(news.member());
    conduct.enrolled = news.stays();
    if (!news.stays() && !conduct.left) {
      world.count(Sight.MEMBER_EVICTED);

      for (Book book : books.values()) {
        if (book.owner != null && book.owner.member.equals(news.member())) {
          book.owner.evicted = true;
        }
      }
      require(Check.EVICTED_ONLY_FOR_A_CAUSE, conduct.deservesEviction, news::toString);
    }
  }

  private void onPlaced(GroupRecords.Placed news) {
    Book book = bookOf(news.partition());
    Tenancy last = book.owner;
    var claim = new Claim(news.partition(), news.epoch());
    Supplier<String> detail =
        () ->
            "%s came after %s under %s"
                .formatted(news, book.stored, last == null ? "no claim" : last.claim);
    require(
        Check.COMMIT_IS_NEVER_UNDONE,
        news.bookmark() != null && Bookmarks.covers(news.bookmark(), book.stored),
        detail);
    boolean sameClaim = last != null && last.claim.equals(claim);
    require(
        Check.STALE_COMMIT_IS_REFUSED,
        news.bookmark().equals(book.stored)
            || (sameClaim && !last.evicted && last.sent.contains(news.bookmark())),
        detail);
    if (!sameClaim) {
      require(
          Check.ONE_OWNER_AT_A_TIME,
          (last == null || last.released || !members.get(last.member).enrolled)
              && !tenancies.containsKey(claim),
          detail);
      if (last != null && last.released) {
        world.count(Sight.PARTITION_RELEASED);
      }

      book.owner = news.owner() == null ? null : grant(news.owner(), claim);
    }
    book.stored = news.bookmark();
    if (book.owner != null) {
      book.owner.stored = book.stored;
    }
    if (!book.stored.finished().isEmpty()) {
      world.count(Sight.FINISHED_RANGES_STORED);
    }
  }

  private Tenancy grant(UUID member, Claim claim) {
    require(
        Check.CHILD_IS_GRANTED_AFTER_ITS_ANCESTORS,
        world.historyOf(claim.partition()).descent.isDueAt(ancestor -> stored(ancestor).offset()),
        claim::toString);
    var tenancy = new Tenancy();
    tenancy.member = member;
    tenancy.claim = claim;
    tenancies.put(claim, tenancy);
    return tenancy;
  }

  private Book bookOf(PartitionRef partition) {
    return books.computeIfAbsent(partition, unused -> new Book());
  }

  private boolean isVoid() {
    return world.groups.lossEpoch() >= 0;
  }

  private void require(Check check, boolean holds, Supplier<String> detail) {
    check.require(holds || isVoid(), detail);
  }
}
