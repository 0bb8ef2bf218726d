package dev.gyre.kafka.wire;

import static java.util.Objects.requireNonNull;
import static java.util.concurrent.TimeUnit.NANOSECONDS;

import dev.gyre.broker.access.Caller;
import dev.gyre.broker.access.Logins;
import dev.gyre.broker.notice.ClientLog;
import dev.gyre.broker.server.Admission;
import dev.gyre.broker.server.Wire;
import dev.gyre.broker.settings.Text;
import dev.gyre.protocol.ErrorCode;
import dev.gyre.protocol.GyreException;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufUtil;
import io.netty.buffer.Unpooled;
import io.netty.channel.ChannelFutureListener;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelInboundHandlerAdapter;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.concurrent.Future;
import java.util.function.Function;
import javax.net.ssl.SSLSession;
import org.apache.kafka.common.message.ApiVersionsRequestData;
import org.apache.kafka.common.message.SaslAuthenticateRequestData;
import org.apache.kafka.common.message.SaslHandshakeRequestData;
import org.apache.kafka.common.protocol.ApiKeys;
import org.apache.kafka.common.protocol.ApiMessage;
import org.apache.kafka.common.protocol.ByteBufferAccessor;
import org.apache.kafka.common.requests.RequestHeader;
import org.jspecify.annotations.Nullable;

/**
 * Minds a secured connection until its client has logged in, and then gives way to a {@link
 * Conversation}. A client that has a user's certificate is that user, unless it begins with SASL.
 */
public final class Reception extends ChannelInboundHandlerAdapter {
  private static final ClientLog LOG = new ClientLog(Reception.class);

  /**
   * A login takes five at most. Replies that a stranger leaves unread would use up the memory that
   * all connections share for theirs.
   */
  private static final int MAX_REQUESTS = 16;

  private final Wire wire;
  private final Apis offer;
  private final Function<Caller, Apis> tables;
  private final Logins logins;
  private final SaslLogin sasl;
  private @Nullable Caller certified;
  private String whyNotCertified = "";
  private String software = "";
  private @Nullable Future<?> deadline;
  private int requests;

  /** Only the versions of {@code offer} are used. {@code tables} gives what a caller is served. */
  public Reception(
      Wire wire, SSLSession session, Logins logins, Apis offer, Function<Caller, Apis> tables) {
    this.wire = wire;
    this.offer = offer;
    this.tables = tables;
    this.logins = logins;
    sasl = new SaslLogin(logins);
    try {
      certified = logins.userOf(session);
    } catch (GyreException refusal) {
      whyNotCertified = String.valueOf(refusal.getMessage());
    }
  }

  @Override
  public void handlerAdded(ChannelHandlerContext ctx) {
    wire.admission().setStranger(certified == null);
    deadline =
        ctx.executor().schedule(() -> onDeadline(ctx), wire.loginTimeout().toNanos(), NANOSECONDS);
  }

  @Override
  public void handlerRemoved(ChannelHandlerContext ctx) {
    requireNonNull(deadline).cancel(false);
  }

  @Override
  public void channelRead(ChannelHandlerContext ctx, Object message) {
    ByteBuf frame = (ByteBuf) message;
    boolean isTooMany = ++requests > MAX_REQUESTS;
    if (certified != null
        && !sasl.hasBegun()
        && (isTooMany || !isForStrangers(frame.getShort(0)))) {
      admit(ctx, certified);
      ctx.fireChannelRead(frame);
      return;
    }
    Admission.Permit permit = wire.admission().take();
    try {
      if (isTooMany) {
        throw new GyreException(
            ErrorCode.LOGIN_FAILED, "It has not logged in within " + MAX_REQUESTS + " requests.");
      }
      serve(ctx, frame);
    } catch (RuntimeException | Error e) {
      exceptionCaught(ctx, e);
    } finally {
      frame.release();
      wire.admission().giveBack(permit);
    }
  }

  @Override
  public void channelInactive(ChannelHandlerContext ctx) {
    wire.admission().onClosed();
  }

  @Override
  public void exceptionCaught(ChannelHandlerContext ctx, Throwable cause) {
    if (!(cause instanceof IOException)) {
      log(cause instanceof GyreException ? cause.getMessage() : Text.quote(cause.toString()));
    }
    ctx.close();
  }

  private void serve(ChannelHandlerContext ctx, ByteBuf frame) {
    ByteBuf reply;
    if (sasl.takesBareTokens()) {
      byte[] token = sasl.respond(ByteBufUtil.getBytes(frame));
      reply = Unpooled.buffer().writeInt(token.length).writeBytes(token);
    } else if (isForStrangers(frame.getShort(0))) {
      reply = answer(frame.nioBuffer());
    } else {
      logins.countRefusal();
      log(
          sasl.hasBegun()
              ? "It has not finished its login."
              : "It has not logged in by SASL_SSL with SCRAM-SHA-256. " + whyNotCertified);
      ctx.close();
      return;
    }
    if (sasl.refusal() == null) {
      wire.outbox().send(reply);
      sasl.caller().ifPresent(caller -> admit(ctx, caller));
    } else {
      log(sasl.refusal());
      wire.admission().setPaused(true);
      wire.outbox().write(reply).addListener(ChannelFutureListener.CLOSE);
      wire.outbox().flush();
    }
  }

  private ByteBuf answer(ByteBuffer bytes) {
    RequestHeader header = RequestHeader.parse(bytes);
    short version = header.apiVersion();
    ApiMessage reply;
    if (offer.isTooNewToGreet(header)) {
      reply = offer.versionsForTooNew();
      version = 0;
    } else {
      offer.requireServed(header);
      ApiMessage request = header.apiKey().messageType.newRequest();
      request.read(new ByteBufferAccessor(bytes), version);
      if (request instanceof ApiVersionsRequestData hello) {
        software = hello.clientSoftwareName();
        reply = offer.versions();
      } else if (request instanceof SaslHandshakeRequestData handshake) {
        reply = sasl.handshake(handshake, version);
      } else {
        reply = sasl.authenticate((SaslAuthenticateRequestData) request);
      }
    }
    return ReplyWriter.encode(wire.channel().alloc(), header, reply, version);
  }

  /** Clients open connections that they do not use at once. */
  private void onDeadline(ChannelHandlerContext ctx) {
    if (certified != null && !sasl.hasBegun() && wire.channel().isOpen()) {
      admit(ctx, certified);
    } else {
      log("It has not logged in within login-timeout.");
      ctx.close();
    }
  }

  private void admit(ChannelHandlerContext ctx, Caller caller) {
    wire.admission().setStranger(false);
    ctx.pipeline().replace(this, null, new Conversation(wire, tables.apply(caller), software));
  }

  private static boolean isForStrangers(short key) {
    return key == ApiKeys.API_VERSIONS.id
        || key == ApiKeys.SASL_HANDSHAKE.id
        || key == ApiKeys.SASL_AUTHENTICATE.id;
  }

  private void log(@Nullable String reason) {
    if (wire.channel().isOpen()) {
      LOG.info(
          "Closing the connection from Kafka client {}{}. {}",
          wire.channel().remoteAddress(),
          sasl.claim(),
          reason);
    }
  }
}
