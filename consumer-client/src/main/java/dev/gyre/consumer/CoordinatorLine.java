package dev.gyre.consumer;

import static java.util.Objects.requireNonNull;
import static java.util.concurrent.TimeUnit.MILLISECONDS;

import dev.gyre.client.net.ClusterLink;
import dev.gyre.client.net.Connection;
import dev.gyre.client.net.Deadline;
import dev.gyre.client.net.EpochProbe;
import dev.gyre.client.net.Parts;
import dev.gyre.client.net.Route;
import dev.gyre.client.net.RouteKeeper;
import dev.gyre.protocol.ErrorCode;
import dev.gyre.protocol.Groups;
import dev.gyre.protocol.GyreException;
import dev.gyre.protocol.message.Bookmark;
import dev.gyre.protocol.message.Claim;
import dev.gyre.protocol.message.Control;
import dev.gyre.protocol.message.FetchOffsets;
import dev.gyre.protocol.message.Request;
import java.time.Duration;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Follows a group's coordinator from broker to broker. On each new connection it sends a greeting,
 * and then again what was unanswered. It closes no connection, since that would evict the member.
 * Owned by the I/O thread.
 */
final class CoordinatorLine {
  /** A connection of its own, so that no reply waits behind pushed records. */
  private static final int LINE = -1;

  private static final long SLOW_NANOS = MILLISECONDS.toNanos(200);

  /** Heartbeats for ten sessions. */
  private static final int MAX_OWED = 100;

  private record Call<R extends Control>(Request<R> request, CompletableFuture<R> reply) {}

  private final ClusterLink link;
  private final RouteKeeper keeper;
  private final String group;
  private final int partition;
  private final Set<Call<?>> calls = new LinkedHashSet<>();
  private @Nullable Supplier<CompletableFuture<?>> greeting;
  private java.util.function.Consumer<GyreException> onBarred = this::shut;

  /** Why the coordinator has not let it in, until it is opened again. */
  private @Nullable GyreException barred;

  /** Null between tries. Replies to an earlier try are ignored. */
  private @Nullable Try current;

  private @Nullable Connection watched;
  private long troubleSinceNanos;
  private volatile @Nullable GyreException trouble;

  /** One try at talking to the coordinator, up to its first passing failure. */
  private static final class Try {
    @Nullable Connection connection;
    boolean greeted;
    int owed;
    long owedSinceNanos;
  }

  CoordinatorLine(ClusterLink link, Route groups, String group) {
    this.link = link;
    this.group = group;
    partition = Groups.partitionOf(group);
    keeper = new RouteKeeper(link, groups);
    keeper.onNewOwners(this::followRoute);
  }

  /** Starts afresh. The greeting uses {@link #askOnce}, and other requests wait for its success. */
  void open(Supplier<CompletableFuture<?>> greeting) {
    this.greeting = greeting;
    barred = null;
    dial();
  }

  /**
   * Names who is told that the coordinator does not let this client in. That one shuts the line.
   */
  void whenBarred(java.util.function.Consumer<GyreException> listener) {
    onBarred = listener;
  }

  /** Fails what is unanswered, and rests until it is opened again. */
  void shut(GyreException cause) {
    greeting = null;
    current = null;
    List<Call<?>> unanswered = List.copyOf(calls);
    calls.clear();
    unanswered.forEach(call -> call.reply.completeExceptionally(cause));
  }

  /** Repeats the request until it is served, or fails for good. */
  <R extends Control> CompletableFuture<R> ask(Request<R> request) {
    if (barred != null) {
      return CompletableFuture.failedFuture(barred);
    }
    var call = new Call<>(request, new CompletableFuture<R>());
    calls.add(call);
    if (current != null && current.greeted) {
      send(call);
    }
    return call.reply;
  }

  /** Sends the request if there is a connection. A passing failure leaves the future open. */
  <R extends Control> CompletableFuture<R> askOnce(Request<R> request) {
    var outcome = new CompletableFuture<R>();
    Try asking = current;
    if (asking == null || asking.connection == null) {
      return outcome;
    }
    if (asking.owed++ == 0) {
      asking.owedSinceNanos = System.nanoTime();
    }
    asking
        .connection
        .request(request)
        .whenComplete(
            (reply, failure) -> {
              asking.owed--;
              asking.owedSinceNanos = System.nanoTime();
              if (!asking.equals(current)) {
                return;
              }
              if (failure == null) {
                trouble = null;
                outcome.complete(reply);
              } else if (GyreException.from(failure).code().callsForLookup()) {
                onTrouble(asking, failure);
              } else {
                outcome.completeExceptionally(failure);
              }
            });
    return outcome;
  }

  /** The group's bookmark in each of the claims' partitions. */
  CompletableFuture<Map<Claim, Bookmark>> fetchBookmarks(List<Claim> claims) {
    var bookmarks = new HashMap<Claim, Bookmark>();
    CompletableFuture<Void> done = CompletableFuture.completedFuture(null);
    for (List<Claim> some : Parts.split(claims, Groups.MAX_PARTS)) {
      var request = new FetchOffsets(group, some.stream().map(Claim::partition).toList());
      done =
          done.thenCompose(before -> ask(request))
              .thenAccept(
                  reply -> {
                    for (int i = 0; i < some.size(); i++) {
                      bookmarks.put(some.get(i), reply.bookmarks().get(i));
                    }
                  });
    }
    return done.thenApply(all -> bookmarks);
  }

  boolean isBackedUp() {
    return current != null && current.owed >= MAX_OWED;
  }

  /** A coordinator that is frozen or cut off never says that it has been replaced. */
  void probeIfSlow() {
    if (current != null
        && current.owed > 0
        && System.nanoTime() - current.owedSinceNanos > SLOW_NANOS) {
      EpochProbe.send(link, List.of(keeper));
    }
  }

  /** Says that the coordinator has not answered, and what is known of why. Any thread may ask. */
  GyreException silence(Duration waited, String consequence) {
    GyreException cause = trouble;
    String why = keeper.route().explain(partition, cause == null ? "" : "" + cause.getMessage());
    return new GyreException(
        ErrorCode.TIMED_OUT,
        "The coordinator of group %s has not answered for %s. %s %s"
            .formatted(group, Deadline.format(waited), consequence, why.strip())
            .strip(),
        cause);
  }

  /** For other threads: runs the question on the I/O thread, and waits for its answer. */
  <T> T await(Duration timeout, Supplier<CompletableFuture<T>> question) {
    try {
      return link.once(Deadline.after(timeout), question);
    } catch (GyreException e) {
      throw e.code() == ErrorCode.TIMED_OUT ? silence(timeout, "Nothing has been read.") : e;
    }
  }

  private <R extends Control> void send(Call<R> call) {
    askOnce(call.request)
        .whenComplete(
            (reply, failure) -> {
              calls.remove(call);
              if (failure == null) {
                call.reply.complete(reply);
              } else {
                call.reply.completeExceptionally(failure);
              }
            });
  }

  private void dial() {
    var dialing = new Try();
    current = dialing;
    keeper
        .connectToOwner(partition, LINE)
        .whenComplete(
            (connection, failure) -> {
              if (failure != null) {
                onTrouble(dialing, failure);
              } else if (dialing.equals(current)) {
                greet(dialing, connection);
              }
            });
  }

  private void greet(Try opened, Connection connection) {
    opened.connection = connection;
    if (!connection.equals(watched)) {
      watched = connection;
      connection
          .closed()
          .thenAccept(
              cause -> {
                if (current != null && connection.equals(current.connection)) {
                  onTrouble(current, cause);
                }
              });
    }
    requireNonNull(greeting)
        .get()
        .thenRun(
            () -> {
              opened.greeted = true;
              List.copyOf(calls).forEach(this::send);
            });
  }

  private void followRoute() {
    if (current != null
        && current.connection != null
        && keeper.route().hasLeft(partition, current.connection.line().address())) {
      dial();
    }
  }

  private void onTrouble(Try failed, Throwable failure) {
    GyreException cause = GyreException.from(failure);
    if (!failed.equals(current) || cause.code() == ErrorCode.CLOSED) {
      return;
    }
    current = null;
    if (cause.code().barsEntry()) {
      barred = cause;
      onBarred.accept(cause);
      return;
    }
    if (trouble == null) {
      troubleSinceNanos = System.nanoTime();
    }
    trouble = cause;
    keeper
        .refresh(troubleSinceNanos)
        .whenComplete(
            (route, unanswered) -> {
              if (current == null && greeting != null) {
                dial();
              }
            });
  }
}
