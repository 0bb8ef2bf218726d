package dev.gyre.broker.replication;

import static java.util.Objects.requireNonNull;

import dev.gyre.broker.log.Logs;
import dev.gyre.protocol.batch.RecordBatch;
import dev.gyre.protocol.message.FromFollower;
import dev.gyre.protocol.message.FromLeader;
import dev.gyre.protocol.message.StreamEnded;
import dev.gyre.protocol.message.StreamOffset;
import dev.gyre.zookeeper.Seat;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Supplier;

/** Keeps the partitions that this broker follows on streams from their leaders. */
final class Following {
  /** How long a follower waits after its stream has failed. */
  private static final int RETRY_TICKS = 3;

  /** How long a copy waits after it has found no room on the disk. */
  private static final int NO_ROOM_TICKS = 30;

  private final Logs logs;
  private final Map<Integer, Uplink> links = new HashMap<>();
  private final Map<Long, Follower> streams = new LinkedHashMap<>();

  /** By leader, those that wait for a connection to it. */
  private final Map<Integer, Set<Follower>> unlinked = new HashMap<>();

  private final Set<Follower> retrying = new LinkedHashSet<>();
  private final Set<Follower> withoutRoom = new LinkedHashSet<>();

  /** The accepted streams that began as a move's copies. The disk has room for all of them. */
  private final Set<Follower> filling = new LinkedHashSet<>();

  private final Map<Uplink, List<StreamOffset>> reached = new LinkedHashMap<>();
  private final Map<Uplink, List<StreamOffset>> trimmed = new LinkedHashMap<>();
  private final Supplier<Seat> self;
  private long lastStream;
  private int ticks;

  Following(Logs logs, Supplier<Seat> self) {
    this.logs = logs;
    this.self = self;
  }

  void request(Follower follower) {
    Uplink link = links.get(follower.leader);
    if (link == null) {
      unlinkedOf(follower.leader).add(follower);
    } else {
      streams.put(++lastStream, follower);
      follower.request(link, lastStream, self.get());
    }
  }

  /** Takes nothing more from the leader, and tells it so before anything else. */
  void end(Follower follower, int newestEpoch) {
    Uplink link = follower.link;
    if (link != null) {
      link.send(new FromFollower.Unfollow(follower.stream, newestEpoch));
    }
    forget(follower);
    unlinkedOf(follower.leader).remove(follower);
    retrying.remove(follower);
    withoutRoom.remove(follower);
  }

  void onOpened(Uplink link) {
    links.put(link.broker(), link);
    List<Follower> waiting = List.copyOf(unlinkedOf(link.broker()));
    unlinked.remove(link.broker());
    waiting.forEach(this::request);
  }

  void onClosed(Uplink link) {
    links.remove(link.broker(), link);
    reached.remove(link);
    trimmed.remove(link);
    for (Follower follower :
        streams.values().stream().filter(one -> link.equals(one.link)).toList()) {
      forget(follower);
      request(follower);
    }
  }

  void onMessage(Uplink from, FromLeader message) {
    if (message instanceof FromLeader.Probe probe) {
      from.send(new FromFollower.Echo(probe.round()));
    } else if (message instanceof FromLeader.Committed news) {
      news.commits()
          .forEach(
              commit ->
                  with(
                      commit.stream(),
                      follower -> follower.log.state().noteCommit(commit.offset())));
    } else if (message instanceof FromLeader.Accepted news) {
      with(
          news.stream(),
          follower -> {
            follower.onAccepted(news);
            if (findsRoom(follower)) {
              acknowledge(follower);
            }
          });
    } else if (message instanceof FromLeader.Diverged news) {
      with(
          news.stream(),
          follower -> {
            forget(follower);
            if (follower.onDiverged(news)) {
              request(follower);
            }
          });
    } else if (message instanceof FromLeader.Refill news) {
      with(
          news.stream(),
          follower -> {
            if (follower.onRefill(news)) {
              forget(follower);
              request(follower);
            }
          });
    } else if (message instanceof FromLeader.Trim news) {
      news.starts()
          .forEach(
              start ->
                  with(
                      start.stream(),
                      follower -> {
                        follower.onTrim(start.offset());
                        acknowledge(follower);
                      }));
    } else if (message instanceof StreamEnded news) {
      with(news.stream(), this::retryLater);
    }
  }

  void onBatches(long stream, List<RecordBatch> batches) {
    with(
        stream,
        follower -> {
          if (!findsRoom(follower)) {
            return;
          }
          if (follower.onBatches(batches)) {
            acknowledge(follower);
          } else {
            retryLater(follower);
          }
        });
  }

  void onTick() {
    if (++ticks % RETRY_TICKS == 0) {
      retrying.forEach(this::request);
      retrying.clear();
    }
    if (ticks % NO_ROOM_TICKS == 0) {
      withoutRoom.forEach(this::request);
      withoutRoom.clear();
    }
  }

  /** Sends each leader one message for all that a sync has made durable. */
  void flush() {
    trimmed.forEach(
        (link, starts) ->
            StreamOffset.inChunks(starts, chunk -> link.send(new FromFollower.Trimmed(chunk))));
    trimmed.clear();
    reached.forEach(
        (link, ends) ->
            StreamOffset.inChunks(ends, chunk -> link.send(new FromFollower.Reached(chunk))));
    reached.clear();
  }

  private void acknowledge(Follower follower) {
    var end = new StreamOffset(follower.stream, follower.log.state().endOffset());
    long start = follower.takeNewStart();
    Runnable tell =
        () ->
            with(
                end.stream(),
                still -> {
                  Uplink link = requireNonNull(still.link);
                  reached.computeIfAbsent(link, unused -> new ArrayList<>()).add(end);
                  if (start > 0) {
                    trimmed
                        .computeIfAbsent(link, unused -> new ArrayList<>())
                        .add(new StreamOffset(end.stream(), start));
                  }
                });
    if (follower.syncs()) {
      logs.sync(tell);
    } else {
      logs.sync(() -> {});
      tell.run();
    }
  }

  /** Puts a move's copy off unless its rest fits, beside the rest of those that began before it. */
  private boolean findsRoom(Follower follower) {
    if (!follower.isFilling()) {
      filling.remove(follower);
      return true;
    }
    filling.add(follower);
    long bytesAhead =
        filling.stream()
            .takeWhile(other -> !other.equals(follower))
            .mapToLong(Follower::bytesToCome)
            .sum();
    if (bytesAhead + follower.bytesToCome() <= logs.spareBytes()) {
      return true;
    }
    end(follower, follower.epoch);
    withoutRoom.add(follower);
    return false;
  }

  private void retryLater(Follower follower) {
    end(follower, follower.epoch);
    retrying.add(follower);
  }

  private void forget(Follower follower) {
    streams.remove(follower.stream);
    filling.remove(follower);
    follower.link = null;
  }

  /** A stream's number is never used again, so whatever comes late finds nothing. */
  private void with(long stream, Consumer<Follower> action) {
    Follower follower = streams.get(stream);
    if (follower != null) {
      action.accept(follower);
    }
  }

  private Set<Follower> unlinkedOf(int leader) {
    return unlinked.computeIfAbsent(leader, unused -> new LinkedHashSet<>());
  }
}
