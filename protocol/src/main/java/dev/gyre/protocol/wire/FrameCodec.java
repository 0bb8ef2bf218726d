package dev.gyre.protocol.wire;

import dev.gyre.protocol.ErrorCode;
import dev.gyre.protocol.GyreException;
import dev.gyre.protocol.message.Control;
import dev.gyre.protocol.message.MessageCodec;
import io.netty.buffer.ByteBuf;
import io.netty.channel.ChannelDuplexHandler;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelPromise;
import io.netty.util.concurrent.FastThreadLocal;

/** Turns a frame's bytes into a {@link Frame} and back. Payloads pass through uncopied. */
final class FrameCodec extends ChannelDuplexHandler {
  private static final FastThreadLocal<MessageCodec> CODECS =
      new FastThreadLocal<>() {
        @Override
        protected MessageCodec initialValue() {
          return new MessageCodec();
        }
      };

  private final int version;
  private final int maxControlBytes;

  FrameCodec(int version, int maxControlBytes) {
    this.version = version;
    this.maxControlBytes = maxControlBytes;
  }

  @Override
  public void channelRead(ChannelHandlerContext ctx, Object message) {
    ByteBuf bytes = (ByteBuf) message;
    Frame frame;
    try {
      frame = decode(bytes);
    } catch (RuntimeException e) {
      bytes.release();
      throw e;
    }
    ctx.fireChannelRead(frame);
  }

  private Frame decode(ByteBuf bytes) {
    int requestId = bytes.readInt();
    int controlBytes = bytes.readInt();
    int limit = Math.min(maxControlBytes, bytes.readableBytes());
    if (controlBytes < 0 || controlBytes > limit) {
      throw new GyreException(
          ErrorCode.INVALID_REQUEST,
          "A message claims %d bytes, and can have %d at most.".formatted(controlBytes, limit));
    }
    byte[] control = new byte[controlBytes];
    bytes.readBytes(control);
    return new Frame(requestId, CODECS.get().decode(control, version), bytes);
  }

  @Override
  public void write(ChannelHandlerContext ctx, Object message, ChannelPromise promise) {
    if (message instanceof FileFrame frame) {
      writeHead(ctx, Frame.ONE_WAY, frame.message(), Math.toIntExact(frame.payload().count()));
      ctx.write(frame.payload(), promise);
    } else {
      Frame frame = (Frame) message;
      writeHead(ctx, frame.requestId(), frame.message(), frame.payload().readableBytes());
      ctx.write(frame.payload(), promise);
    }
  }

  private void writeHead(
      ChannelHandlerContext ctx, int requestId, Control message, int payloadBytes) {
    byte[] control = CODECS.get().encode(message, version);
    int headBytes = Frame.HEADER_BYTES + control.length;
    ByteBuf head =
        ctx.alloc()
            .ioBuffer(Integer.BYTES + headBytes)
            .writeInt(headBytes + payloadBytes)
            .writeInt(requestId)
            .writeInt(control.length)
            .writeBytes(control);
    ctx.write(head, ctx.voidPromise());
  }
}
