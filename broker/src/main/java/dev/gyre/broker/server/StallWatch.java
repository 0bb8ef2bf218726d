package dev.gyre.broker.server;

import static java.util.concurrent.TimeUnit.NANOSECONDS;

import io.netty.channel.Channel;
import io.netty.util.concurrent.ScheduledFuture;
import java.time.Duration;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Closes a connection whose peer stops half-way, and would otherwise keep memory that the others
 * need.
 */
final class StallWatch {
  private static final Logger LOG = LoggerFactory.getLogger(StallWatch.class);

  private StallWatch() {}

  static void start(Wire wire, Duration timeout) {
    Channel channel = wire.channel();
    long nanos = timeout.toNanos();
    ScheduledFuture<?> checks =
        channel
            .eventLoop()
            .scheduleWithFixedDelay(
                () -> check(wire, System.nanoTime() - nanos), nanos / 4, nanos / 4, NANOSECONDS);
    channel.closeFuture().addListener(closed -> checks.cancel(false));
  }

  private static void check(Wire wire, long sinceNanos) {
    boolean silent = wire.admission().reader().isStuckSince(sinceNanos);
    if (silent || wire.outbox().isStuckSince(sinceNanos)) {
      LOG.info(
          "Closing the connection from {}, which has stopped {}.",
          wire.channel().remoteAddress(),
          silent ? "sending" : "reading");
      wire.channel().close();
    }
  }
}
