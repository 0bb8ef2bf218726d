package dev.gyre.broker.server;

import dev.gyre.broker.access.GuardedReads;
import dev.gyre.protocol.ErrorCode;
import dev.gyre.protocol.GyreException;
import dev.gyre.protocol.message.Control;
import dev.gyre.protocol.message.Credit;
import dev.gyre.protocol.message.FromFollower;
import dev.gyre.protocol.message.ReadCopy;
import dev.gyre.protocol.message.Subscribe;
import dev.gyre.protocol.message.Unsubscribe;
import io.netty.channel.Channel;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Handles a connection's one-way messages: those of a consumer, or of another broker. For its event
 * loop.
 */
final class Streams {
  private static final CompletableFuture<?> DONE = CompletableFuture.completedFuture(null);

  private final Channel channel;
  private final Pusher pusher;
  private final GuardedReads reads;
  private final Supplier<FollowerSession> toFollower;
  private @Nullable FollowerSession follower;

  /** {@code toFollower} is called once, if the peer turns out to be a follower. */
  Streams(
      Channel channel, Pusher pusher, GuardedReads reads, Supplier<FollowerSession> toFollower) {
    this.channel = channel;
    this.pusher = pusher;
    this.reads = reads;
    this.toFollower = toFollower;
  }

  /**
   * Completes when nothing more is held for the message.
   *
   * @throws GyreException if the message breaks the protocol
   */
  CompletableFuture<?> handle(Control message) {
    if (message instanceof Credit grant && grant.bytes() > 0) {
      pusher.grant(grant.bytes());
    } else if (message instanceof FromFollower news && isSound(news)) {
      follower = follower == null ? toFollower.get() : follower;
      return follower.handle(news);
    } else if (message instanceof Subscribe request && !pusher.has(request.stream())) {
      return subscribe(request);
    } else if (message instanceof ReadCopy request && !pusher.has(request.stream())) {
      try {
        pusher.open(request.stream(), false, onNews -> reads.openCopy(request, onNews));
      } catch (GyreException refusal) {
        pusher.refuse(request.stream(), refusal);
      }
    } else if (message instanceof Unsubscribe request) {
      pusher.close(request.stream());
    } else {
      throw new GyreException(
          ErrorCode.INVALID_REQUEST,
          "Did not expect this " + message.getClass().getSimpleName() + ".");
    }
    return DONE;
  }

  void close() {
    pusher.close();
    if (follower != null) {
      follower.onClosed();
    }
  }

  private static boolean isSound(FromFollower message) {
    return !(message instanceof FromFollower.Follow request) || request.endOffset() >= 0;
  }

  private CompletableFuture<?> subscribe(Subscribe request) {
    try {
      pusher.open(
          request.stream(),
          false,
          onNews -> reads.open(request.partition(), request.offset(), onNews));
      return DONE;
    } catch (GyreException refusal) {
      // A leader that does not know yet that it is deposed may just be behind the consumer.
      CompletableFuture<?> checked =
          refusal.code() == ErrorCode.OFFSET_OUT_OF_RANGE
              ? reads.confirmLeadership(request.partition())
              : DONE;
      return checked.whenCompleteAsync(
          (leads, doubt) ->
              pusher.refuse(request.stream(), doubt == null ? refusal : GyreException.from(doubt)),
          channel.eventLoop());
    }
  }
}
