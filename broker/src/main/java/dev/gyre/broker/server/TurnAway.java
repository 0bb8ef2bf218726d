package dev.gyre.broker.server;

import dev.gyre.protocol.ErrorCode;
import dev.gyre.protocol.GyreException;
import dev.gyre.protocol.message.Failure;
import dev.gyre.protocol.wire.Frame;
import dev.gyre.protocol.wire.FrameReader;
import dev.gyre.protocol.wire.Handshake;
import dev.gyre.protocol.wire.Login;
import dev.gyre.protocol.wire.LoginMessage;
import io.netty.channel.Channel;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelInboundHandlerAdapter;

/** Tells a client that the broker has no room for its connection, and closes it. */
final class TurnAway extends ChannelInboundHandlerAdapter implements Login {
  private final GyreException reason;

  private TurnAway(int limit) {
    reason =
        new GyreException(
            ErrorCode.UNAVAILABLE,
            "It has "
                + limit
                + " connections, which is all that its max-connections and ulimit -n allow.");
  }

  /** A client that begins a login is told in place of the answer, and any other in a frame. */
  static void install(Channel channel, int limit, boolean awaitsLogin) {
    var refusal = new TurnAway(limit);
    channel
        .pipeline()
        .addLast(
            new Handshake(new FrameReader(frameBytes -> false), 0, awaitsLogin ? refusal : null),
            refusal);
  }

  @Override
  public void userEventTriggered(ChannelHandlerContext ctx, Object event) {
    if (event instanceof Handshake.Completed) {
      ctx.writeAndFlush(new Frame(Frame.ONE_WAY, Failure.of(reason)));
    }
  }

  @Override
  public void exceptionCaught(ChannelHandlerContext ctx, Throwable cause) {
    ctx.close();
  }

  @Override
  public LoginMessage answer(LoginMessage message) {
    return LoginMessage.refusal(reason);
  }

  @Override
  public boolean isComplete() {
    return false;
  }
}
