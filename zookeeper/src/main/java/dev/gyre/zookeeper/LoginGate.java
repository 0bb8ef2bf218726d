package dev.gyre.zookeeper;

import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufInputStream;
import io.netty.buffer.ByteBufOutputStream;
import io.netty.buffer.ByteBufUtil;
import io.netty.buffer.Unpooled;
import io.netty.channel.ChannelHandlerContext;
import io.netty.handler.codec.ByteToMessageDecoder;
import java.io.IOException;
import java.util.List;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import org.apache.jute.BinaryInputArchive;
import org.apache.jute.BinaryOutputArchive;
import org.apache.jute.Record;
import org.apache.zookeeper.ClientCnxn;
import org.apache.zookeeper.ZooDefs.OpCode;
import org.apache.zookeeper.proto.AuthPacket;
import org.apache.zookeeper.proto.RequestHeader;
import org.jspecify.annotations.Nullable;

/**
 * Stands between a client and the server until the client has given the password, and then steps
 * aside. ZooKeeper's own {@code digest} scheme accepts any password as a new identity, and lets
 * anyone who guesses a session's id take that session over.
 */
final class LoginGate extends ByteToMessageDecoder {
  private static final int MAX_FRAME_BYTES = 4 * Passwords.MAX_CHARS;

  // Long enough to type `addauth` into ZooKeeper's shell.
  private static final int DEADLINE_SECONDS = 30;

  // The server throttles no ping, and keeps every answer that is not read.
  static final int MAX_PINGS = 64;
  // A connect request: length (4), version (4), last zxid (8), timeout (4), session (8), ...
  private static final int SESSION_OFFSET = 20;

  private final Passwords passwords;
  private @Nullable Future<?> deadline;
  private boolean greeted;
  private boolean refused;
  private int pings;

  /** A request to resume a session, which waits for the password that follows it. */
  private byte @Nullable [] resume;

  LoginGate(Passwords passwords) {
    this.passwords = passwords;
  }

  @Override
  public void handlerAdded(ChannelHandlerContext context) {
    Runnable close = context::close;
    deadline = context.executor().schedule(close, DEADLINE_SECONDS, TimeUnit.SECONDS);
  }

  @Override
  protected void handlerRemoved0(ChannelHandlerContext context) {
    if (deadline != null) {
      deadline.cancel(false);
    }
  }

  @Override
  protected void decode(ChannelHandlerContext context, ByteBuf in, List<Object> out)
      throws IOException {
    if (!refused && in.readableBytes() >= Integer.BYTES) {
      long size = Integer.BYTES + in.getUnsignedInt(in.readerIndex());
      if (size > MAX_FRAME_BYTES) {
        refuse(context, out);
      } else if (size <= in.readableBytes()) {
        onFrame(context, in.readSlice((int) size), out);
      }
    }
    if (refused) {
      in.skipBytes(in.readableBytes());
    }
  }

  private void onFrame(ChannelHandlerContext context, ByteBuf frame, List<Object> out)
      throws IOException {
    if (!greeted) {
      if (frame.getLong(SESSION_OFFSET) == 0) {
        out.add(frame.retain());
      } else {
        resume = ByteBufUtil.getBytes(frame);
      }
      greeted = true;
      return;
    }
    var fields =
        BinaryInputArchive.getArchive(
            new ByteBufInputStream(frame.duplicate().skipBytes(Integer.BYTES)));
    RequestHeader header = new RequestHeader();
    header.deserialize(fields, "header");
    if (header.getType() == OpCode.ping && resume == null && ++pings <= MAX_PINGS) {
      out.add(frame.retain());
    } else if (header.getType() == OpCode.auth && admits(fields)) {
      if (resume != null) {
        out.add(Unpooled.wrappedBuffer(resume));
      }
      out.add(frame.retain());
      context.pipeline().remove(this);
    } else {
      refuse(context, out);
    }
  }

  private boolean admits(BinaryInputArchive fields) throws IOException {
    AuthPacket login = new AuthPacket();
    login.deserialize(fields, "login");
    return login.getAuth() != null && passwords.admit(login.getScheme(), login.getAuth());
  }

  private void refuse(ChannelHandlerContext context, List<Object> out) throws IOException {
    refused = true;
    if (greeted && resume == null) {
      // For a scheme that it lacks, the server answers AUTHFAILED in its turn, and hangs up.
      out.add(
          frame(
              new RequestHeader(ClientCnxn.AUTHPACKET_XID, OpCode.auth),
              new AuthPacket(0, "refused", new byte[0])));
    } else {
      context.close();
    }
  }

  private static ByteBuf frame(Record header, Record body) throws IOException {
    ByteBuf frame = Unpooled.buffer().writeInt(0);
    var fields = BinaryOutputArchive.getArchive(new ByteBufOutputStream(frame));
    header.serialize(fields, "header");
    body.serialize(fields, "body");
    return frame.setInt(0, frame.readableBytes() - Integer.BYTES);
  }
}
