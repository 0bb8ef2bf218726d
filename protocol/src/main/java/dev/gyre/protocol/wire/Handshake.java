package dev.gyre.protocol.wire;

import dev.gyre.protocol.ErrorCode;
import dev.gyre.protocol.GyreException;
import io.netty.buffer.ByteBuf;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelInboundHandlerAdapter;
import java.nio.ByteBuffer;

/**
 * Each end opens with "GYRE" and the oldest and newest protocol versions that it speaks, as int16s.
 * The newest that both speak is used. Only then does the pipeline get the handlers that parse
 * frames, so a stranger's bytes never reach Kryo.
 */
public final class Handshake extends ChannelInboundHandlerAdapter {
  /** The user event that tells later handlers that frames may flow. */
  public record Completed(int version) {}

  private static final int MAGIC = 0x47595245;
  private static final int OLDEST_VERSION = 1;
  private static final int NEWEST_VERSION = 1;
  private static final int GREETING_BYTES = 8;

  private final ByteBuffer greeting = ByteBuffer.allocate(GREETING_BYTES);
  private final FrameReader reader;
  private final int maxControlBytes;

  /** The connection will read frames with {@code reader}, and refuse larger control messages. */
  public Handshake(FrameReader reader, int maxControlBytes) {
    this.reader = reader;
    this.maxControlBytes = maxControlBytes;
  }

  @Override
  public void channelActive(ChannelHandlerContext ctx) {
    ctx.writeAndFlush(
        ctx.alloc()
            .ioBuffer(GREETING_BYTES)
            .writeInt(MAGIC)
            .writeShort(OLDEST_VERSION)
            .writeShort(NEWEST_VERSION));
    ctx.fireChannelActive();
  }

  @Override
  public void channelRead(ChannelHandlerContext ctx, Object message) {
    ByteBuf bytes = (ByteBuf) message;
    try {
      while (greeting.hasRemaining() && bytes.isReadable()) {
        greeting.put(bytes.readByte());
      }
      if (!greeting.hasRemaining()) {
        int version = settleVersion();
        ctx.pipeline()
            .addAfter(ctx.name(), null, new FrameCodec(version, maxControlBytes))
            .replace(this, null, reader);
        ctx.fireUserEventTriggered(new Completed(version));
        ctx.fireChannelRead(bytes.retain());
      }
    } finally {
      bytes.release();
    }
  }

  private int settleVersion() {
    if (greeting.getInt(0) != MAGIC) {
      throw new GyreException(
          ErrorCode.INCOMPATIBLE_PEER, "The other end does not speak Gyre's protocol.");
    }
    int oldest = greeting.getShort(4);
    int newest = greeting.getShort(6);
    int version = Math.min(NEWEST_VERSION, newest);
    if (version < Math.max(OLDEST_VERSION, oldest)) {
      throw new GyreException(
          ErrorCode.INCOMPATIBLE_PEER,
          "The other end speaks protocol versions %d to %d, and this end %d to %d. Upgrade the older one."
              .formatted(oldest, newest, OLDEST_VERSION, NEWEST_VERSION));
    }
    return version;
  }
}
