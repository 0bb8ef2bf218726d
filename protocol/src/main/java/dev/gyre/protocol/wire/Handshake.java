package dev.gyre.protocol.wire;

import static java.util.Objects.requireNonNull;

import dev.gyre.protocol.ErrorCode;
import dev.gyre.protocol.GyreException;
import io.netty.buffer.ByteBuf;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelInboundHandlerAdapter;
import java.nio.ByteBuffer;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Each end opens with "GYRE" and the oldest and newest protocol versions that it speaks, as int16s.
 * The newest that both speak is used. Under TLS a login follows. Only then does the pipeline get
 * the handlers that parse frames, so a stranger's bytes never reach Kryo.
 */
public final class Handshake extends ChannelInboundHandlerAdapter {
  /** The user event that tells later handlers that frames may flow. */
  public record Completed(int version) {}

  private static final int MAGIC = 0x47595245;
  private static final int OLDEST_VERSION = 1;
  private static final int NEWEST_VERSION = 1;
  private static final int GREETING_BYTES = 8;

  /** A TLS record begins with its type, an alert or a handshake here, and the major version 3. */
  private static final Set<Short> TLS_OPENINGS = Set.of((short) 0x1503, (short) 0x1603);

  private final FrameReader reader;
  private final int maxControlBytes;
  private final @Nullable Login login;

  /** The greeting, a login message's header, or all of that message, as far as it has come. */
  private ByteBuffer expected = ByteBuffer.allocate(GREETING_BYTES);

  /** 0 until the greeting is in. */
  private int version;

  private boolean over;

  /** The connection will read frames with {@code reader}, and refuse larger control messages. */
  public Handshake(FrameReader reader, int maxControlBytes) {
    this(reader, maxControlBytes, null);
  }

  /** The same, after the login if there is one. */
  public Handshake(FrameReader reader, int maxControlBytes, @Nullable Login login) {
    this.reader = reader;
    this.maxControlBytes = maxControlBytes;
    this.login = login;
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
      while (!over && bytes.isReadable()) {
        expected.put(bytes.readByte());
        if (!expected.hasRemaining() && advance(ctx)) {
          over = true;
          ctx.pipeline()
              .addAfter(ctx.name(), null, new FrameCodec(version, maxControlBytes))
              .replace(this, null, reader);
          ctx.fireUserEventTriggered(new Completed(version));
          ctx.fireChannelRead(bytes.retain());
        }
      }
    } catch (GyreException failure) {
      over = true;
      if (login != null && version != 0) {
        send(ctx, login.lastWord(failure));
      }
      throw failure;
    } finally {
      bytes.release();
    }
  }

  /** Takes what was expected, and returns whether frames may flow. */
  private boolean advance(ChannelHandlerContext ctx) {
    if (version == 0) {
      version = settleVersion(expected);
      send(ctx, login == null ? null : login.begin());
    } else if (LoginMessage.sizeOf(expected) > expected.capacity()) {
      expected = ByteBuffer.allocate(LoginMessage.sizeOf(expected)).put(expected.flip());
      return false;
    } else {
      send(ctx, requireNonNull(login).answer(LoginMessage.read(expected)));
    }
    expected = ByteBuffer.allocate(LoginMessage.HEADER_BYTES);
    return login == null || login.isComplete();
  }

  private static void send(ChannelHandlerContext ctx, @Nullable LoginMessage message) {
    if (message != null) {
      ctx.writeAndFlush(message.write(ctx.alloc()));
    }
  }

  private static int settleVersion(ByteBuffer greeting) {
    if (TLS_OPENINGS.contains(greeting.getShort(0))) {
      throw new GyreException(
          ErrorCode.TLS_FAILED,
          "The other end speaks TLS, and this end does not. A secured cluster needs a login: --user with --password-file, or --tls-cert with --tls-key (Credentials, in Java).");
    }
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
