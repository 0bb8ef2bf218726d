package dev.gyre.protocol.wire;

import dev.gyre.protocol.ErrorCode;
import dev.gyre.protocol.GyreException;
import dev.gyre.protocol.Limits;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufAllocator;
import io.netty.channel.Channel;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelInboundHandlerAdapter;
import io.netty.channel.DefaultMaxMessagesRecvByteBufAllocator;
import java.util.ArrayDeque;
import org.jspecify.annotations.Nullable;

/**
 * Cuts the byte stream into frames, each in a buffer of its own. Once a large frame's length is
 * known the socket reads straight into that buffer, so batches are not copied on their way in.
 */
public final class FrameReader extends ChannelInboundHandlerAdapter {
  /** Decides whether a frame may be read now, before any memory is spent on it. */
  public interface Gate {
    Gate OPEN = frameBytes -> true;

    /** After a refusal the socket is left unread until {@link FrameReader#resume} asks again. */
    boolean admit(int frameBytes);
  }

  /** What one read takes when it is not known what comes: the most that a refused peer holds. */
  private static final int SMALL_READ_BYTES = 16 << 10;

  private static final int READS_PER_TURN = 16;
  private static final int MIN_PROGRESS_BYTES = 1 << 20;

  private final Gate gate;
  private final ArrayDeque<ByteBuf> unparsed = new ArrayDeque<>(2);
  private @Nullable ChannelHandlerContext context;

  private int length;
  private int lengthBytesRead;
  private @Nullable ByteBuf frame;

  /** The rest of {@link #frame}, while the socket is reading into it. */
  private @Nullable ByteBuf lent;

  private int checkedBytes;
  private long progressNanos;

  private boolean parsing;
  private long lastReadNanos = System.nanoTime();

  public FrameReader(Gate gate) {
    this.gate = gate;
  }

  /** Asks the gate again about the frame that it refused, if there is one. */
  public void resume() {
    if (context != null && !parsing && frame == null && lengthBytesRead == Integer.BYTES) {
      parse(context);
    }
  }

  /** Whether a frame is half read, and has not come a megabyte further since the given time. */
  public boolean isStuckSince(long nanos) {
    if (frame != null && frame.writerIndex() - checkedBytes >= MIN_PROGRESS_BYTES) {
      checkedBytes = frame.writerIndex();
      progressNanos = System.nanoTime();
    }
    return frame != null && progressNanos - nanos < 0;
  }

  /** When bytes last arrived, by {@link System#nanoTime}. */
  public long lastReadNanos() {
    return lastReadNanos;
  }

  @Override
  public void handlerAdded(ChannelHandlerContext ctx) {
    context = ctx;
  }

  /** Makes the channel read into frames. Only for a pipeline that hands on the socket's buffers. */
  public void readDirectlyFrom(Channel channel) {
    channel.config().setRecvByteBufAllocator(new IntoFrame().maxMessagesPerRead(READS_PER_TURN));
  }

  @Override
  @SuppressWarnings("ReferenceEquality") // ByteBuf.equals compares contents.
  public void channelRead(ChannelHandlerContext ctx, Object message) {
    ByteBuf bytes = (ByteBuf) message;
    lastReadNanos = System.nanoTime();
    if (bytes == lent && frame != null) {
      frame.writerIndex(frame.writerIndex() + bytes.readableBytes());
      bytes.release();
    } else {
      unparsed.add(bytes);
    }
    lent = null;
    parse(ctx);
  }

  @Override
  public void handlerRemoved(ChannelHandlerContext ctx) {
    context = null;
    unparsed.forEach(ByteBuf::release);
    unparsed.clear();
    if (frame != null) {
      frame.release();
      frame = null;
    }
  }

  private void parse(ChannelHandlerContext ctx) {
    parsing = true;
    try {
      while (ctx.channel().isOpen() && step(ctx)) {
        ByteBuf head = unparsed.peek();
        if (head != null && !head.isReadable()) {
          unparsed.remove().release();
        }
      }
    } catch (GyreException e) {
      ctx.fireExceptionCaught(e);
    } finally {
      parsing = false;
    }
  }

  /** Returns false when it can go no further without more bytes, or the gate's consent. */
  private boolean step(ChannelHandlerContext ctx) {
    if (frame == null && lengthBytesRead == Integer.BYTES) {
      return beginFrame(ctx);
    }
    if (frame != null && frame.writerIndex() == length) {
      ByteBuf whole = frame;
      frame = null;
      lengthBytesRead = 0;
      ctx.fireChannelRead(whole);
      return true;
    }
    ByteBuf bytes = unparsed.peek();
    if (bytes == null) {
      return false;
    }
    if (frame != null) {
      frame.writeBytes(bytes, Math.min(bytes.readableBytes(), length - frame.writerIndex()));
    } else if (bytes.isReadable()) {
      length = length << Byte.SIZE | bytes.readUnsignedByte();
      lengthBytesRead++;
    }
    return true;
  }

  private boolean beginFrame(ChannelHandlerContext ctx) {
    if (length < Frame.HEADER_BYTES || length > Limits.MAX_FRAME_BYTES) {
      throw new GyreException(
          ErrorCode.INVALID_REQUEST,
          "A frame claims %d bytes. Frames have %d to %d."
              .formatted(length, Frame.HEADER_BYTES, Limits.MAX_FRAME_BYTES));
    }
    boolean admitted = gate.admit(length);
    if (admitted) {
      frame = ctx.alloc().directBuffer(length, length);
      checkedBytes = 0;
      progressNanos = System.nanoTime();
    }
    ctx.channel().config().setAutoRead(admitted);
    return admitted;
  }

  private final class IntoFrame extends DefaultMaxMessagesRecvByteBufAllocator {
    @Override
    public ExtendedHandle newHandle() {
      return new MaxMessageHandle() {
        @Override
        public ByteBuf allocate(ByteBufAllocator allocator) {
          if (frame == null || frame.writableBytes() < SMALL_READ_BYTES) {
            lent = null;
            return allocator.ioBuffer(SMALL_READ_BYTES);
          }
          lent = frame.retainedSlice(frame.writerIndex(), frame.writableBytes()).clear();
          return lent;
        }

        @Override
        public int guess() {
          return SMALL_READ_BYTES;
        }
      };
    }
  }
}
