package dev.gyre.broker.server;

import static java.util.Objects.requireNonNull;
import static java.util.concurrent.TimeUnit.NANOSECONDS;

import dev.gyre.broker.access.Caller;
import dev.gyre.broker.notice.ClientLog;
import dev.gyre.protocol.ErrorCode;
import dev.gyre.protocol.GyreException;
import dev.gyre.protocol.wire.Handshake;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelInboundHandlerAdapter;
import java.time.Duration;
import java.util.concurrent.Future;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Minds a connection until it has greeted and logged in, and then gives way to its session. */
final class Reception extends ChannelInboundHandlerAdapter {
  private static final ClientLog LOG = new ClientLog(Reception.class);

  private final Duration timeout;
  private final @Nullable BrokerLogin login;
  private final Function<Caller, Session> sessions;
  private @Nullable Future<?> deadline;

  /** Without a login, the caller is anyone. */
  Reception(Duration timeout, @Nullable BrokerLogin login, Function<Caller, Session> sessions) {
    this.timeout = timeout;
    this.login = login;
    this.sessions = sessions;
  }

  @Override
  public void handlerAdded(ChannelHandlerContext ctx) {
    String late =
        login == null
            ? "It has not greeted in time."
            : "It has not logged in within login-timeout.";
    deadline = ctx.executor().schedule(() -> dismiss(ctx, late), timeout.toNanos(), NANOSECONDS);
  }

  @Override
  public void handlerRemoved(ChannelHandlerContext ctx) {
    requireNonNull(deadline).cancel(false);
  }

  @Override
  public void userEventTriggered(ChannelHandlerContext ctx, Object event) {
    if (event instanceof Handshake.Completed) {
      ctx.pipeline()
          .replace(this, null, sessions.apply(login == null ? Caller.ANYONE : login.caller()));
    }
  }

  @Override
  public void exceptionCaught(ChannelHandlerContext ctx, Throwable cause) {
    if (!(cause instanceof GyreException known)) {
      LOG.debug("Lost {}: {}", ctx.channel().remoteAddress(), cause.toString());
      ctx.close();
    } else if (known.code() == ErrorCode.TLS_FAILED) {
      dismiss(ctx, "It speaks TLS, and this broker has no tls-cert.");
    } else {
      dismiss(ctx, String.valueOf(known.getMessage()));
    }
  }

  private void dismiss(ChannelHandlerContext ctx, String reason) {
    if (ctx.channel().isOpen()) {
      LOG.info(
          "Closing the connection from {}{}. {}",
          ctx.channel().remoteAddress(),
          login == null ? "" : login.claim(),
          reason);
      ctx.close();
    }
  }
}
