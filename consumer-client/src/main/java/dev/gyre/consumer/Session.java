package dev.gyre.consumer;

import static java.util.Objects.requireNonNull;
import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.NANOSECONDS;
import static java.util.concurrent.TimeUnit.SECONDS;

import dev.gyre.client.net.ClusterLink;
import dev.gyre.client.net.Deadline;
import dev.gyre.protocol.ErrorCode;
import dev.gyre.protocol.GyreException;
import dev.gyre.protocol.message.Bookmark;
import dev.gyre.protocol.message.Claim;
import dev.gyre.protocol.message.Done;
import dev.gyre.protocol.message.Heartbeat;
import dev.gyre.protocol.message.JoinGroup;
import dev.gyre.protocol.message.LeaveGroup;
import dev.gyre.protocol.message.Share;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Future;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * One spell in a group, under one member id: it joins, sends heartbeats, commits and releases, and
 * shows the polling thread what it owns. It runs on the I/O thread. The polling thread may call
 * what is not private, unless that says otherwise.
 */
final class Session {
  private static final long LONGEST_BEAT_NANOS = SECONDS.toNanos(1);
  private static final long TICK_NANOS = MILLISECONDS.toNanos(100);

  /** What the member is to keep, which of that it can start on, and what it is to give up. */
  record View(Set<Claim> kept, List<Grant> grants, Set<Claim> revoked) {}

  private final ClusterLink link;
  private final CoordinatorLine line;
  private final Inbox inbox;
  private final String group;
  private final Options options;
  private final Subscription subscription;
  private final PollWatch polls;
  private final UUID id = UUID.randomUUID();
  private final Membership membership;
  private final Outbox outbox;
  private final Courier courier;
  private final Grants grants;
  private final CompletableFuture<Void> joined = new CompletableFuture<>();
  private final CompletableFuture<GyreException> ended = new CompletableFuture<>();
  private volatile @Nullable View view;

  private List<String> topics = List.of();

  private long nextBeatNanos = System.nanoTime();
  private boolean leaving;

  Session(
      ClusterLink link,
      CoordinatorLine line,
      Inbox inbox,
      Options options,
      Subscription subscription,
      PollWatch polls) {
    this.link = link;
    this.line = line;
    this.inbox = inbox;
    group = requireNonNull(options.group);
    this.options = options;
    this.subscription = subscription;
    this.polls = polls;
    membership = new Membership(group, id, options.sessionTimeout, System.nanoTime());
    outbox = new Outbox(group, id);
    // After a refused release, leaving is the only way to let the partitions go.
    courier =
        new Courier(
            outbox, request -> asMember(() -> line.ask(request)), this::leaveIfAsked, this::end);
    grants = new Grants(link, line, this::publish, this::end);
  }

  /** For the I/O thread. The future completes when the first join is answered. */
  CompletableFuture<Void> start() {
    Future<?> ticks =
        link.loop().scheduleWithFixedDelay(this::tick, TICK_NANOS, TICK_NANOS, NANOSECONDS);
    ended.thenRun(() -> ticks.cancel(false));
    line.whenBarred(this::end);
    line.open(this::join);
    return joined;
  }

  /** For the I/O thread. */
  void onShare(Share share) {
    if (membership.onShare(share)) {
      followClaims();
    } else {
      end(evicted("the coordinator has taken its partitions away"));
    }
  }

  /** A new object after every change, and null until the first share. */
  @Nullable View view() {
    return view;
  }

  /** Why it has ended, or null. */
  @Nullable GyreException ending() {
    return ended.getNow(null);
  }

  /** See {@link Membership#doubtNanos}. Any thread may ask. */
  long doubtNanos() {
    return membership.doubtNanos(System.nanoTime());
  }

  /** The future completes on the I/O thread. */
  CompletableFuture<Void> commit(Map<Claim, Bookmark> bookmarks) {
    CompletableFuture<Void> stored = outbox.commit(bookmarks);
    link.loop().execute(courier::pump);
    return stored;
  }

  /** Gives the claims up once the commits so far have been answered. */
  void release(List<Claim> claims) {
    link.loop()
        .execute(
            () -> {
              membership.onReleased(claims);
              followClaims();
              outbox.release(claims);
              courier.pump();
            });
  }

  /** Leaves once the commits so far have been answered, or gives up after the patience. */
  CompletableFuture<?> leave(Duration patience) {
    link.loop()
        .execute(
            () -> {
              leaving = true;
              link.loop()
                  .schedule(
                      () -> end(line.silence(patience, "The commit may have been stored.")),
                      patience.toNanos(),
                      NANOSECONDS);
              courier.pump();
            });
    return ended;
  }

  private CompletableFuture<?> join() {
    topics = subscription.topics();
    JoinGroup join = membership.nextJoin(options.profile(topics), subscription.names());
    try {
      Subscription.checkFits(join);
    } catch (GyreException e) {
      end(e);
      return CompletableFuture.failedFuture(e);
    }
    return asMember(() -> line.askOnce(join))
        .whenComplete(
            (done, failure) -> {
              if (failure == null) {
                joined.complete(null);
              } else {
                end(GyreException.from(failure));
              }
            });
  }

  private void tick() {
    long nowNanos = System.nanoTime();
    if (!leaving && polls.isOverdue(nowNanos)) {
      end(
          evicted(
              "it did not poll, or stayed in a callback, for "
                  + Deadline.format(options.pollTimeout)));
      return;
    }
    if (!subscription.topics().equals(topics)) {
      topics = subscription.topics();
      line.open(this::join);
    }
    if (nowNanos - nextBeatNanos >= 0 && !line.isBackedUp()) {
      long beatNanos = Math.min(LONGEST_BEAT_NANOS, options.sessionTimeout.toNanos() / 10);
      nextBeatNanos = nowNanos + beatNanos - TICK_NANOS;
      asMember(() -> line.askOnce(new Heartbeat(group, id)));
    }
    line.probeIfSlow();
    if (doubtNanos() >= 0) {
      // A poll that waits for the lease has to notice when its patience is over.
      inbox.nudge();
    }
  }

  private void leaveIfAsked() {
    if (leaving) {
      line.ask(new LeaveGroup(group, id))
          .whenComplete(
              (done, failure) ->
                  end(new GyreException(ErrorCode.CLOSED, "It has left its group.")));
    }
  }

  /** Learns from the outcome whether it still is a member. */
  private CompletableFuture<Done> asMember(Supplier<CompletableFuture<Done>> request) {
    long sentNanos = System.nanoTime();
    return request
        .get()
        .whenComplete(
            (done, failure) -> {
              if (failure == null) {
                boolean wasInDoubt = doubtNanos() >= 0;
                membership.onAnswered(sentNanos);
                if (wasInDoubt) {
                  inbox.nudge();
                }
              } else if (GyreException.from(failure).code() == ErrorCode.FORBIDDEN) {
                end(GyreException.from(failure));
              } else if (GyreException.from(failure).code() == ErrorCode.NOT_MEMBER) {
                end(
                    evicted(
                        "it lost its connection, was silent for %s, or kept a revoked partition for %s"
                            .formatted(
                                Deadline.format(options.sessionTimeout),
                                Deadline.format(options.pollTimeout))));
              }
            });
  }

  private void followClaims() {
    if (!ended.isDone()) {
      grants.follow(membership.kept());
      publish();
    }
  }

  private void publish() {
    view = new View(Set.copyOf(membership.kept().keySet()), grants.ready(), membership.revoked());
    inbox.nudge();
  }

  private GyreException evicted(String reason) {
    return new GyreException(
        ErrorCode.NOT_MEMBER,
        ("This consumer is no longer in group %s: %s. Its partitions go to other members, from"
                + " their last stored commits. The next poll joins again.")
            .formatted(group, reason));
  }

  private void end(GyreException cause) {
    if (!ended.complete(cause)) {
      return;
    }
    if (!leaving) {
      // If this is lost, the want of heartbeats does the same.
      line.askOnce(new LeaveGroup(group, id));
    }
    joined.completeExceptionally(cause);
    courier.fail(cause);
    grants.follow(Map.of());
    line.shut(cause);
    inbox.nudge();
  }
}
