package dev.gyre.consumer;

import static java.util.Objects.requireNonNull;
import static java.util.concurrent.TimeUnit.NANOSECONDS;

import dev.gyre.client.TopicPartition;
import dev.gyre.client.net.ClusterLink;
import dev.gyre.client.net.Connection;
import dev.gyre.client.net.Deadline;
import dev.gyre.client.net.Route;
import dev.gyre.protocol.ErrorCode;
import dev.gyre.protocol.Groups;
import dev.gyre.protocol.GyreException;
import dev.gyre.protocol.message.Bookmark;
import dev.gyre.protocol.message.Claim;
import dev.gyre.protocol.message.PartitionRef;
import dev.gyre.protocol.message.Share;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/**
 * The polling thread's side of a group: it makes the assignment follow the session's view, tells
 * the listener, and starts a new session after an eviction.
 */
final class Member {
  /** A leave only spares the others a wait, and closing the connection mostly does the same. */
  private static final Duration LEAVE_PATIENCE = Duration.ofSeconds(1);

  private final ClusterLink link;
  private final Inbox inbox;
  private final Assignment assignment;
  private final String group;
  private final Options options;
  private final CoordinatorLine line;
  private final Subscription subscription;
  private final CommitFutures futures;
  private final Map<TopicPartition, Claim> held = new HashMap<>();

  /** Held and revoked. There is no way back from that, whatever a later share says. */
  private final Set<TopicPartition> windingDown = new TreeSet<>();

  /** Released, though the view may not show it yet. */
  private final Set<Claim> released = new HashSet<>();

  /** The offsets that this consumer found for "earliest", until it gains their partitions. */
  private final Map<PartitionRef, Long> earliest = new HashMap<>();

  private volatile Session session;
  private Session.@Nullable View settled;
  private CompletableFuture<Void> lastCommit = CompletableFuture.completedFuture(null);

  /** How much of the present doubt a poll has reported. */
  private long reportedDoubtNanos;

  Member(ClusterLink link, Inbox inbox, Assignment assignment, String group, Options options) {
    this.link = link;
    this.inbox = inbox;
    this.assignment = assignment;
    this.group = group;
    this.options = options;
    Route groups =
        link.retry(Deadline.after(options.timeout), () -> link.lookUp(Groups.TOPIC, true));
    line = new CoordinatorLine(link, groups, group);
    subscription = new Subscription(link, options);
    futures = new CommitFutures(line, options.timeout);
    session = newSession();
  }

  /** Blocks until it has joined. What brokers push, other than shares, goes to the receiver. */
  void start(Connection.Pushes records) {
    link.onPush(
        (from, frame) -> {
          if (frame.message() instanceof Share share) {
            frame.payload().release();
            session.onShare(share);
          } else {
            records.accept(from, frame);
          }
        });
    link.loop().execute(() -> line.open(() -> CompletableFuture.completedFuture(null)));
    subscription.start();
    Map<PartitionRef, Long> starts =
        new StartingOffsets(line, new Locator(link, options.timeout), group, options)
            .store(subscription);
    if (options.from instanceof Position.Earliest) {
      earliest.putAll(starts);
    }
    session.setPolling(true);
    line.await(options.timeout, session::start);
    session.setPolling(false);
  }

  void setPolling(boolean now) {
    session.setPolling(now);
  }

  /** Gains and gives up partitions. Returns whether records may be handed out. */
  boolean settle() {
    GyreException ending = session.ending();
    if (ending != null) {
      rejoin(ending);
    }
    Session.View view = session.view();
    // By identity, since this runs in every poll.
    @SuppressWarnings("ReferenceEquality")
    boolean changed = view != settled;
    if (changed || !windingDown.isEmpty()) {
      settled = null;
      giveUp(view);
      if (isSure()) {
        gain(view);
        settled = view;
      }
    }
    if (isSure()) {
      reportedDoubtNanos = 0;
      return true;
    }
    long doubtNanos = session.doubtNanos();
    if (doubtNanos - reportedDoubtNanos > NANOSECONDS.convert(options.timeout)) {
      reportedDoubtNanos = doubtNanos;
      throw line.silence(options.timeout, "Nothing is read until it does.");
    }
    return false;
  }

  /** Whether the partitions that it holds cannot have gone to another. Any thread may ask. */
  boolean isSure() {
    Session current = session;
    return current.ending() == null && current.doubtNanos() < 0;
  }

  Map<TopicPartition, Bookmark> bookmarksAt(Map<TopicPartition, Long> offsets) {
    var bookmarks = new HashMap<TopicPartition, Bookmark>();
    offsets.forEach(
        (partition, offset) -> {
          if (offset < 0) {
            throw new IllegalArgumentException(
                "Cannot commit the negative offset %d for %s.".formatted(offset, partition));
          }
          bookmarks.put(
              partition,
              held.containsKey(partition)
                  ? assignment.place(partition).finished.bookmarkAt(offset)
                  : Bookmark.at(offset));
        });
    return bookmarks;
  }

  void commit(Map<TopicPartition, Bookmark> bookmarks) {
    futures.await(send(bookmarks));
  }

  CompletableFuture<Void> commitAsync(Map<TopicPartition, Bookmark> bookmarks) {
    return futures.show(() -> send(bookmarks));
  }

  Map<TopicPartition, Long> committed() {
    List<Claim> claims = List.copyOf(held.values());
    Session asking = session;
    Map<Claim, Bookmark> bookmarks =
        line.await(
            options.timeout,
            () -> {
              GyreException ending = asking.ending();
              return ending == null
                  ? line.fetchBookmarks(claims)
                  : CompletableFuture.failedFuture(ending);
            });
    var offsets = new TreeMap<TopicPartition, Long>();
    held.forEach(
        (partition, claim) ->
            offsets.put(partition, requireNonNull(bookmarks.get(claim)).offset()));
    // Those are in a topic that has just been deleted.
    offsets.values().removeIf(offset -> offset == Groups.NO_OFFSET);
    return Collections.unmodifiableMap(offsets);
  }

  /** An interrupt does not cut the wait short, so that it loses no commit. */
  void leave() {
    subscription.close();
    session.leave(lastCommit.isDone() ? LEAVE_PATIENCE : options.sessionTimeout).join();
  }

  private CompletableFuture<Void> send(Map<TopicPartition, Bookmark> bookmarks) {
    var byClaim = new HashMap<Claim, Bookmark>();
    for (Map.Entry<TopicPartition, Bookmark> entry : bookmarks.entrySet()) {
      Claim claim = held.get(entry.getKey());
      if (claim == null) {
        return CompletableFuture.failedFuture(
            new GyreException(
                ErrorCode.NOT_MEMBER,
                "This member of group %s does not own %s. Nothing was stored."
                    .formatted(group, entry.getKey())));
      }
      byClaim.put(claim, entry.getValue());
    }
    lastCommit = session.commit(byClaim);
    return lastCommit;
  }

  private Session newSession() {
    return new Session(link, line, inbox, group, options, subscription);
  }

  /** The listener hears of the loss while the old session still refuses its commits. */
  private void rejoin(GyreException ending) {
    List<TopicPartition> lost = assignment.partitions();
    drop(lost);
    released.clear();
    if (!lost.isEmpty()) {
      options.listener.onLost(lost);
    }
    Session next = newSession();
    next.setPolling(true);
    session = next;
    reportedDoubtNanos = 0;
    link.loop().execute(next::start);
    if (ending.code() != ErrorCode.NOT_MEMBER) {
      throw new GyreException(
          ending.code(), "Cannot stay in group " + group + ". " + ending.getMessage(), ending);
    }
  }

  private void giveUp(Session.View view) {
    var unheld = new HashSet<>(view.revoked());
    held.forEach(
        (partition, claim) -> {
          if (unheld.remove(claim)) {
            windingDown.add(partition);
          }
        });
    unheld.removeAll(released);
    release(List.copyOf(unheld));

    assignment.setPaused(windingDown, true);
    List<TopicPartition> idle = windingDown.stream().filter(options.windDown).toList();
    if (!idle.isEmpty()) {
      try {
        options.listener.onRevoked(idle);
      } finally {
        release(drop(idle));
      }
    }
  }

  private void gain(Session.View view) {
    released.removeIf(claim -> !view.kept().contains(claim) && !view.revoked().contains(claim));
    var gained = new ArrayList<TopicPartition>();
    for (Grant grant : view.grants()) {
      Claim claim = grant.claim();

      // A re-created topic's partition waits until its namesake has been given up.
      if (!released.contains(claim) && held.putIfAbsent(grant.partition(), claim) == null) {
        assignment.add(grant, earliest.remove(claim.partition(), grant.bookmark().offset()));
        gained.add(grant.partition());
      }
    }

    if (!gained.isEmpty()) {
      try {
        options.listener.onGained(gained.stream().sorted().toList());
      } catch (Throwable e) {
        drop(gained);
        throw e;
      }
    }
  }

  private List<Claim> drop(List<TopicPartition> partitions) {
    assignment.remove(partitions);
    partitions.forEach(windingDown::remove);
    return partitions.stream().map(partition -> requireNonNull(held.remove(partition))).toList();
  }

  private void release(List<Claim> claims) {
    if (!claims.isEmpty()) {
      released.addAll(claims);
      session.release(claims);
    }
  }
}
