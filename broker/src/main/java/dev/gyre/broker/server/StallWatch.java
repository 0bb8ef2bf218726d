package dev.gyre.broker.server;

import static java.util.concurrent.TimeUnit.NANOSECONDS;

import dev.gyre.broker.notice.ClientLog;
import io.netty.channel.Channel;
import io.netty.util.concurrent.ScheduledFuture;
import java.time.Duration;

/**
 * Closes a connection whose peer stops half-way or has no use for it, and would otherwise keep
 * memory or a place that the others need.
 */
final class StallWatch {
  private static final ClientLog LOG = new ClientLog(StallWatch.class);

  private StallWatch() {}

  static void start(Wire wire, Duration stallTimeout, Duration idleTimeout) {
    Channel channel = wire.channel();
    long stallNanos = stallTimeout.toNanos();
    long idleNanos = idleTimeout.toNanos();
    long pauseNanos = Math.min(stallNanos, idleNanos) / 4;
    ScheduledFuture<?> checks =
        channel
            .eventLoop()
            .scheduleWithFixedDelay(
                () -> check(wire, stallNanos, idleNanos), pauseNanos, pauseNanos, NANOSECONDS);
    channel.closeFuture().addListener(closed -> checks.cancel(false));
  }

  private static void check(Wire wire, long stallNanos, long idleNanos) {
    long sinceNanos = System.nanoTime() - stallNanos;
    boolean silent = wire.admission().reader().isStuckSince(sinceNanos);
    if (silent || wire.outbox().isStuckSince(sinceNanos)) {
      LOG.info(
          "Closing the connection from {}, which has stopped {}.",
          wire.channel().remoteAddress(),
          silent ? "sending" : "reading");
      wire.channel().close();
    } else if (isIdleSince(wire, System.nanoTime() - idleNanos)) {
      LOG.debug("Closing the connection from {}, which is idle.", wire.channel().remoteAddress());
      wire.channel().close();
    }
  }

  /** A consumer that is sent a trickle has no cause to say anything for a long time. */
  private static boolean isIdleSince(Wire wire, long nanos) {
    return wire.admission().isQuietSince(nanos) && wire.outbox().isQuietSince(nanos);
  }
}
