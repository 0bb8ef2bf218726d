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
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/**
 * The polling thread's side of a group: it has the holdings follow the session's view, commits, and
 * starts a new session after an eviction.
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
  private final Holdings holdings;
  private final PollWatch polls;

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
    polls = new PollWatch(options.pollTimeout);
    session = newSession();
    holdings = new Holdings(assignment, options, claims -> session.release(claims));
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
      holdings.startAtEarliest(starts);
    }
    polls.excuse(() -> line.await(options.timeout, session::start));
  }

  PollWatch polls() {
    return polls;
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
    if (view != null && (changed || holdings.isWindingDown())) {
      settled = null;
      holdings.giveUp(view);
      if (isSure()) {
        holdings.gain(view);
        settled = view;
      }
    }
    if (isSure()) {
      reportedDoubtNanos = 0;
      if (!assignment.takeNews().isEmpty()) {
        holdings.heedEnds(this::send);
      }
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
              holdings.claims().containsKey(partition)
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
    List<Claim> claims = List.copyOf(holdings.claims().values());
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
    holdings
        .claims()
        .forEach(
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
    for (TopicPartition partition : bookmarks.keySet()) {
      if (!holdings.claims().containsKey(partition)) {
        return CompletableFuture.failedFuture(
            new GyreException(
                ErrorCode.NOT_MEMBER,
                "This member of group %s does not own %s. Nothing was stored."
                    .formatted(group, partition)));
      }
    }
    var byClaim = new HashMap<Claim, Bookmark>();
    bookmarks.forEach(
        (partition, asked) ->
            byClaim.put(
                holdings.claims().get(partition), assignment.place(partition).commit(asked)));
    lastCommit = session.commit(byClaim);
    return lastCommit;
  }

  private Session newSession() {
    return new Session(link, line, inbox, options, subscription, polls);
  }

  /** The listener hears of the loss while the old session still refuses its commits. */
  private void rejoin(GyreException ending) {
    holdings.loseAll();
    polls.restart();
    Session next = newSession();

    session = next;
    reportedDoubtNanos = 0;
    link.loop().execute(next::start);
    if (ending.code() != ErrorCode.NOT_MEMBER) {
      throw new GyreException(
          ending.code(), "Cannot stay in group " + group + ". " + ending.getMessage(), ending);
    }
  }
}
