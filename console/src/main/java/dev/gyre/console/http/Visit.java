package dev.gyre.console.http;

import static java.util.concurrent.TimeUnit.NANOSECONDS;

import io.netty.channel.Channel;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.SimpleChannelInboundHandler;
import io.netty.handler.codec.http.HttpObject;
import io.netty.handler.codec.http.HttpRequest;
import io.netty.handler.codec.http.HttpUtil;
import io.netty.handler.ssl.SslHandler;
import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.Future;
import javax.net.ssl.SSLSession;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * One connection, which has one request at a time. A single timer always runs, so a peer that
 * trickles its request or does not read the answer is dropped like one that is silent.
 */
final class Visit extends SimpleChannelInboundHandler<HttpObject> {
  private static final Logger LOG = LoggerFactory.getLogger(Visit.class);

  private final Channel channel;
  private final Dispatcher dispatcher;
  private final Duration patience;

  private @Nullable Future<?> timer;
  private boolean answering;
  private boolean keepAlive;
  private long idleSinceNanos;

  Visit(Channel channel, Dispatcher dispatcher, Duration patience) {
    this.channel = channel;
    this.dispatcher = dispatcher;
    this.patience = patience;
    awaitRequest();
  }

  /** How long it has been waiting for a request, or -1 while it has one. */
  long idleNanos(long nowNanos) {
    return answering ? -1 : nowNanos - idleSinceNanos;
  }

  /** Closes the socket without the farewell of TLS, which would wait for the peer to read. */
  void drop() {
    ChannelHandlerContext first = channel.pipeline().firstContext();
    if (first != null) {
      first.close();
    }
  }

  @Override
  protected void channelRead0(ChannelHandlerContext ctx, HttpObject part) {
    if (!(part instanceof HttpRequest request)) {
      return;
    }
    if (answering) {
      // A client that pipelines has to send again what is unanswered when the connection closes.
      keepAlive = false;
      channel.config().setAutoRead(false);
      return;
    }
    answering = true;
    Optional<SSLSession> tls =
        Optional.ofNullable(ctx.pipeline().get(SslHandler.class))
            .map(handler -> handler.engine().getSession());
    Optional<Response> refusal = dispatcher.refusal(request, tls);
    keepAlive = refusal.isEmpty() && HttpUtil.isKeepAlive(request);
    dropAfter(Dispatcher.ANSWER_TIMEOUT.plus(patience));
    refusal.ifPresentOrElse(
        this::send,
        () ->
            dispatcher
                .answer(request, tls, channel.remoteAddress())
                .thenAcceptAsync(this::send, channel.eventLoop()));
  }

  @Override
  public void channelInactive(ChannelHandlerContext ctx) {
    stopTimer();
  }

  @Override
  public void exceptionCaught(ChannelHandlerContext ctx, Throwable cause) {
    LOG.debug("Closing the HTTP connection from {}.", channel.remoteAddress(), cause);
    ctx.close();
  }

  private void send(Response response) {
    channel
        .writeAndFlush(Replies.of(response, keepAlive))
        .addListener(
            sent -> {
              if (sent.isSuccess() && keepAlive) {
                awaitRequest();
              } else {
                channel.close();
              }
            });
  }

  private void awaitRequest() {
    answering = false;
    idleSinceNanos = System.nanoTime();
    dropAfter(patience);
  }

  private void dropAfter(Duration limit) {
    stopTimer();
    timer = channel.eventLoop().schedule(this::drop, limit.toNanos(), NANOSECONDS);
  }

  private void stopTimer() {
    if (timer != null) {
      timer.cancel(false);
    }
  }
}
