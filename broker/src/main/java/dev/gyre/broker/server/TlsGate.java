package dev.gyre.broker.server;

import static java.util.Objects.requireNonNull;
import static java.util.concurrent.TimeUnit.NANOSECONDS;

import dev.gyre.broker.notice.ClientLog;
import dev.gyre.broker.settings.Text;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelInboundHandlerAdapter;
import io.netty.handler.ssl.SslHandler;
import io.netty.handler.ssl.SslHandshakeCompletionEvent;
import java.time.Duration;
import java.util.concurrent.Future;
import java.util.function.Supplier;
import javax.net.ssl.SSLException;
import org.jspecify.annotations.Nullable;

/** Takes a connection through its TLS handshake. Only then does a protocol get to see it. */
final class TlsGate extends ChannelInboundHandlerAdapter {
  private static final ClientLog LOG = new ClientLog(TlsGate.class);

  private static final byte HANDSHAKE_RECORD = 0x16;

  /** A fatal protocol_version alert, and a byte that makes it as long as Gyre's greeting. */
  private static final long ALERT = 0x15_0303_0002_02_46_00L;

  private final Supplier<SslHandler> encryption;
  private final Duration timeout;
  private final boolean alertsPlainClients;
  private final Runnable serve;
  private @Nullable Future<?> deadline;
  private boolean begun;

  /**
   * {@code serve} adds the protocol's handlers. Kafka's clients are not to be alerted: they would
   * take the alert for a length, and allocate 336 MB.
   */
  TlsGate(
      Supplier<SslHandler> encryption,
      Duration timeout,
      boolean alertsPlainClients,
      Runnable serve) {
    this.encryption = encryption;
    this.timeout = timeout;
    this.alertsPlainClients = alertsPlainClients;
    this.serve = serve;
  }

  @Override
  public void handlerAdded(ChannelHandlerContext ctx) {
    deadline =
        ctx.executor()
            .schedule(
                () -> refuse(ctx, "It has not set up TLS within login-timeout."),
                timeout.toNanos(),
                NANOSECONDS);
  }

  @Override
  public void handlerRemoved(ChannelHandlerContext ctx) {
    requireNonNull(deadline).cancel(false);
  }

  /** A port probe that sends nothing costs no TLS engine. */
  @Override
  public void channelRead(ChannelHandlerContext ctx, Object message) {
    ByteBuf bytes = (ByteBuf) message;
    if (!begun && bytes.getByte(bytes.readerIndex()) == HANDSHAKE_RECORD) {
      begun = true;
      SslHandler handler = encryption.get();
      handler.setHandshakeTimeoutMillis(0);
      ctx.pipeline().addFirst(handler).fireChannelRead(bytes);
      return;
    }
    bytes.release();
    if (alertsPlainClients) {
      ctx.writeAndFlush(Unpooled.copyLong(ALERT));
    }
    refuse(ctx, "It does not speak TLS, and this broker is secured.");
  }

  @Override
  public void userEventTriggered(ChannelHandlerContext ctx, Object event) {
    if (event instanceof SslHandshakeCompletionEvent handshake) {
      if (handshake.isSuccess()) {
        serve.run();
        ctx.fireChannelActive();
        ctx.pipeline().remove(this);
      } else if (handshake.cause() instanceof SSLException failure) {
        // The handler closes the connection itself, once it has sent its alert.
        log(ctx, "TLS failed: " + Text.quote(String.valueOf(failure.getMessage())) + ".");
      }
    }
  }

  @Override
  public void exceptionCaught(ChannelHandlerContext ctx, Throwable cause) {
    LOG.debug("Lost {}: {}", ctx.channel().remoteAddress(), cause.toString());
    ctx.close();
  }

  private static void refuse(ChannelHandlerContext ctx, String reason) {
    log(ctx, reason);
    ctx.close();
  }

  private static void log(ChannelHandlerContext ctx, String reason) {
    LOG.info("Closing the connection from {}. {}", ctx.channel().remoteAddress(), reason);
  }
}
