package dev.gyre.broker.server;

import static java.util.concurrent.TimeUnit.SECONDS;

import dev.gyre.protocol.ErrorCode;
import dev.gyre.protocol.message.Failure;
import dev.gyre.protocol.wire.Frame;
import dev.gyre.protocol.wire.Handshake;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelInboundHandlerAdapter;

/** Tells a client that the broker has no room for its connection, and closes it. */
final class TurnAway extends ChannelInboundHandlerAdapter {
  private final int limit;

  TurnAway(int limit) {
    this.limit = limit;
  }

  @Override
  public void channelActive(ChannelHandlerContext ctx) {
    ctx.executor().schedule(() -> ctx.close(), 1, SECONDS);
  }

  @Override
  public void userEventTriggered(ChannelHandlerContext ctx, Object event) {
    if (event instanceof Handshake.Completed) {
      String reason =
          "It has "
              + limit
              + " connections, which is all that its max-connections and ulimit -n allow.";
      ctx.writeAndFlush(new Frame(Frame.ONE_WAY, new Failure(ErrorCode.UNAVAILABLE, reason)));
    }
  }

  @Override
  public void exceptionCaught(ChannelHandlerContext ctx, Throwable cause) {
    ctx.close();
  }
}
