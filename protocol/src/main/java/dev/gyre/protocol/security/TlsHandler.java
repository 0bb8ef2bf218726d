package dev.gyre.protocol.security;

import static java.util.Objects.requireNonNull;

import io.netty.channel.Channel;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelPromise;
import io.netty.handler.ssl.SslHandler;
import java.util.concurrent.Executor;
import javax.net.ssl.SSLEngine;
import org.jspecify.annotations.Nullable;

/** Netty's handler, but it closes promptly, and takes in little while its handshake waits. */
final class TlsHandler extends SslHandler {
  /** More than one record, so only bytes that wait for the signer amount to this. */
  static final int MAX_WAITING_BYTES = 32 << 10;

  private final @Nullable Wait wait;

  /** It signs on the event loop. */
  TlsHandler(SSLEngine engine) {
    super(engine);
    wait = null;
  }

  TlsHandler(SSLEngine engine, Executor signer) {
    this(engine, new Wait(signer));
  }

  private TlsHandler(SSLEngine engine, Wait wait) {
    super(engine, wait);
    this.wait = wait;
  }

  @Override
  public void handlerAdded(ChannelHandlerContext ctx) throws Exception {
    if (wait != null) {
      wait.channel = ctx.channel();
    }
    super.handlerAdded(ctx);
  }

  /** Netty would gather all that a stranger sends for as long as the signer is busy. */
  @Override
  public void channelRead(ChannelHandlerContext ctx, Object message) throws Exception {
    super.channelRead(ctx, message);
    if (wait != null && actualReadableBytes() > MAX_WAITING_BYTES) {
      wait.holdsReads = true;
      ctx.channel().config().setAutoRead(false);
    }
  }

  /** Netty asks for more here if nothing has come of a read. */
  @Override
  public void channelReadComplete(ChannelHandlerContext ctx) throws Exception {
    if (wait == null || !wait.holdsReads) {
      super.channelReadComplete(ctx);
    }
  }

  /**
   * Netty would keep a connection open, and read from it, for seconds while its farewell waits
   * behind unsent bytes. Those who close one count on hearing no more from it.
   */
  @Override
  public void close(ChannelHandlerContext ctx, ChannelPromise promise) throws Exception {
    super.close(ctx, promise);
    ctx.close();
  }

  /** Gives a step of the handshake to the signer, and lets the connection read on after it. */
  private static final class Wait implements Executor {
    private final Executor signer;
    private @Nullable Channel channel;
    private boolean holdsReads;

    Wait(Executor signer) {
      this.signer = signer;
    }

    @Override
    public void execute(Runnable step) {
      Channel waiting = requireNonNull(channel);
      signer.execute(
          () -> {
            step.run();
            if (waiting.isOpen()) {
              waiting.eventLoop().execute(() -> readOn(waiting));
            }
          });
    }

    private void readOn(Channel waiting) {
      if (holdsReads) {
        holdsReads = false;
        waiting.config().setAutoRead(true);
      }
    }
  }
}
