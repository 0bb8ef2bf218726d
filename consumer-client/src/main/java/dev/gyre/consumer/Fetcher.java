package dev.gyre.consumer;

import static java.util.Objects.requireNonNull;
import static java.util.concurrent.TimeUnit.SECONDS;

import dev.gyre.client.TopicPartition;
import dev.gyre.client.net.ClusterLink;
import dev.gyre.client.net.Connection;
import dev.gyre.client.net.Deadline;
import dev.gyre.client.net.Line;
import dev.gyre.client.net.RouteKeeper;
import dev.gyre.protocol.Address;
import dev.gyre.protocol.ErrorCode;
import dev.gyre.protocol.GyreException;
import dev.gyre.protocol.batch.RecordBatch;
import dev.gyre.protocol.message.Delivery;
import dev.gyre.protocol.message.StreamEnded;
import dev.gyre.protocol.message.Subscribe;
import dev.gyre.protocol.message.Unsubscribe;
import dev.gyre.protocol.wire.Frame;
import io.netty.buffer.ByteBuf;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.WeakHashMap;
import org.jspecify.annotations.Nullable;

/**
 * Keeps every feed subscribed at its partition's owner, and puts what arrives in the inbox. The
 * polling thread opens and cancels feeds; all else runs on the I/O thread.
 */
final class Fetcher {
  /** A subscription that lasted this long was accepted, even if it had nothing to deliver. */
  private static final long ACCEPTED_NANOS = SECONDS.toNanos(1);

  /**
   * Heavy feeds share this many connections to a broker, and each connection has that part of the
   * buffer. One connection is served by one of the broker's threads, and paced as one flow.
   */
  private static final int LINES = 4;

  private final ClusterLink link;
  private final Inbox inbox;
  private final int lineBytes;
  private final Duration timeout;
  private final Map<Line, Source> sources = new HashMap<>();
  private final Map<Address, Integer> spreadFeeds = new HashMap<>();
  private final Map<Long, Feed> streams = new HashMap<>();
  private final Set<RouteKeeper> followed = Collections.newSetFromMap(new WeakHashMap<>());
  private final QuietWatch quietWatch;
  private final Options options;
  private long lastStream;

  Fetcher(ClusterLink link, Inbox inbox, Options options) {
    this.options = options;
    this.link = link;
    this.inbox = inbox;
    this.lineBytes = options.bufferBytes / LINES;
    this.timeout = options.timeout;
    quietWatch = new QuietWatch(link, streams.values());
    link.onPush(this::onPush);
  }

  Feed open(RouteKeeper keeper, TopicPartition partition, long offset) {
    var feed = new Feed(keeper, partition, offset);
    link.loop().execute(() -> subscribe(feed));
    return feed;
  }

  void cancel(Feed feed) {
    feed.cancelled = true;
    link.loop().execute(() -> unsubscribe(feed));
  }

  private void subscribe(Feed feed) {
    feed.keeper
        .connectToOwner(feed.partition.partition(), feed.line)
        .whenComplete(
            (connection, failure) -> {
              if (failure != null) {
                onFailure(feed, GyreException.from(failure));
              } else if (!feed.cancelled) {
                subscribeOn(connection, feed);
              }
            });
  }

  private void subscribeOn(Connection connection, Feed feed) {
    Source source =
        sources.computeIfAbsent(connection.line(), unused -> new Source(link.loop(), lineBytes));
    feed.source = source;
    feed.stream = ++lastStream;
    feed.midStream = false;
    feed.subscribedNanos = System.nanoTime();
    streams.put(feed.stream, feed);
    quietWatch.keepRunning();
    if (followed.add(feed.keeper)) {
      feed.keeper.onNewOwners(this::followRoutes);
    }
    if (source.attach(connection)) {
      connection.closed().thenAccept(cause -> onClosed(source, cause));
    }
    source.send(
        new Subscribe(
            feed.stream, feed.keeper.route().ref(feed.partition.partition()), feed.nextOffset));
  }

  /** What the old owner still pushes is dropped, as its stream is forgotten. */
  private void followRoutes() {
    for (Feed feed : List.copyOf(streams.values())) {
      Source source = feed.source;
      if (source != null
          && feed.keeper.route().hasLeft(feed.partition.partition(), source.broker())) {
        resubscribe(feed);
      }
    }
  }

  private void resubscribe(Feed feed) {
    unsubscribe(feed);
    subscribe(feed);
  }

  private void unsubscribe(Feed feed) {
    Source source = feed.source;
    if (source != null) {
      forgetStream(feed);
      source.send(new Unsubscribe(feed.stream));
    }
  }

  private void forgetStream(Feed feed) {
    streams.remove(feed.stream);
    feed.source = null;
    if (System.nanoTime() - feed.subscribedNanos > ACCEPTED_NANOS) {
      feed.patience = null;
    }
  }

  private void onClosed(Source source, GyreException cause) {
    for (Feed feed :
        streams.values().stream().filter(open -> source.equals(open.source)).toList()) {
      forgetStream(feed);
      onFailure(feed, cause);
    }
  }

  void onPush(Connection from, Frame frame) {
    if (frame.message() instanceof Delivery delivery) {
      Feed feed = streams.get(delivery.stream());
      boolean heavy = frame.payload().readableBytes() >= lineBytes / 4;
      onDelivery(requireNonNull(sources.get(from.line())), feed, frame.payload());
      if (heavy && feed != null && feed.source != null && !feed.spread) {
        spread(feed, from.line().address());
      }
      return;
    }
    frame.payload().release();
    if (frame.message() instanceof StreamEnded ended && streams.containsKey(ended.stream())) {
      Feed feed = streams.get(ended.stream());
      forgetStream(feed);
      GyreException cause = ended.failure().toException();
      feed.explainEnd(cause)
          .whenComplete(
              (arrival, failure) -> {
                if (failure == null) {
                  inbox.add(arrival);
                } else {
                  onFailure(feed, GyreException.from(failure));
                }
              });
    }
  }

  /**
   * Heavy feeds take the lines in turn. Others stay on the first, so most consumers open only that.
   */
  private void spread(Feed feed, Address broker) {
    feed.spread = true;
    feed.line = (spreadFeeds.merge(broker, 1, (count, one) -> count % LINES + one) - 1);
    if (feed.line != 0) {
      resubscribe(feed);
    }
  }

  private void onDelivery(Source source, @Nullable Feed feed, ByteBuf payload) {
    int cost = Delivery.cost(payload.readableBytes());
    source.onDelivered(cost);
    if (feed == null) {
      payload.release();
      source.onRead(cost);
      return;
    }
    feed.patience = null;
    feed.heard = true;
    var batches = new ArrayDeque<RecordBatch>();
    GyreException damage = null;
    try {
      feed.accept(payload.nioBuffer(), batches);
    } catch (GyreException e) {
      damage = e;
    }
    inbox.add(new Arrival.Batches(feed, batches, payload, () -> source.onRead(cost)));
    if (damage != null) {
      onDamage(feed, damage);
    }
  }

  /** The broker verifies a stream's first read, and repairs from a peer what it finds damaged. */
  private void onDamage(Feed feed, GyreException damage) {
    if (feed.damagedOffset == feed.nextOffset) {
      unsubscribe(feed);
      end(feed, damage.code(), damage);
    } else {
      feed.damagedOffset = feed.nextOffset;
      resubscribe(feed);
    }
  }

  private void onFailure(Feed feed, GyreException cause) {
    if (feed.cancelled || cause.code() == ErrorCode.CLOSED) {
      return;
    }
    if (feed.patience == null) {
      feed.patience = Deadline.after(timeout);
    }
    if (!mayPass(feed, cause)) {
      end(feed, cause.code(), cause);
    } else if (feed.patience.remainingNanos() <= 0) {
      end(feed, ErrorCode.TIMED_OUT, cause);
    } else {
      feed.keeper
          .refresh(feed.patience.startNanos())
          .whenComplete(
              (route, failure) -> {
                if (failure == null || mayPass(feed, GyreException.from(failure))) {
                  subscribe(feed);
                } else {
                  onFailure(feed, GyreException.from(failure));
                }
              });
    }
  }

  /**
   * A group takes the partitions of a deleted topic back, which cancels their feeds. So it does
   * with a topic that a pattern has found, once the user may no longer read it.
   */
  private boolean mayPass(Feed feed, GyreException cause) {
    boolean isGone =
        cause.code() == ErrorCode.UNKNOWN_TOPIC
            || options.canDoWithout(feed.partition.topic(), cause);
    return cause.code().callsForLookup() || (options.group != null && isGone);
  }

  private void end(Feed feed, ErrorCode code, GyreException cause) {
    String waited =
        code == ErrorCode.TIMED_OUT ? " Gave up after " + Deadline.format(timeout) + "." : "";
    String why =
        feed.keeper.route().explain(feed.partition.partition(), String.valueOf(cause.getMessage()));
    inbox.add(
        new Arrival.Ended(
            feed,
            new GyreException(
                code,
                "Cannot read %s at offset %d.%s %s"
                    .formatted(feed.partition, feed.nextOffset, waited, why),
                cause)));
  }
}
