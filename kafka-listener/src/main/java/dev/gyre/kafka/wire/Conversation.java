package dev.gyre.kafka.wire;

import dev.gyre.broker.notice.ClientLog;
import dev.gyre.broker.server.Admission;
import dev.gyre.broker.server.Wire;
import dev.gyre.broker.settings.Text;
import dev.gyre.broker.vitals.Door;
import dev.gyre.broker.vitals.RequestKind;
import dev.gyre.protocol.ErrorCode;
import dev.gyre.protocol.GyreException;
import io.netty.buffer.ByteBuf;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelInboundHandlerAdapter;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.ClosedChannelException;
import java.util.ArrayDeque;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.atomic.AtomicBoolean;
import org.apache.kafka.common.message.ApiVersionsRequestData;
import org.apache.kafka.common.protocol.ApiKeys;
import org.apache.kafka.common.protocol.ApiMessage;
import org.apache.kafka.common.protocol.ByteBufferAccessor;
import org.apache.kafka.common.requests.RequestHeader;
import org.jspecify.annotations.Nullable;

/**
 * One client's connection. Replies leave in the order of their requests. Produce requests are
 * served side by side, so that they share syncs. After any other, nothing is read until it is
 * answered.
 */
public final class Conversation extends ChannelInboundHandlerAdapter {
  private static final ClientLog LOG = new ClientLog(Conversation.class);

  /** A request takes many times its size once it is decoded, unless it is mostly opaque bytes. */
  private static final int MAX_PLAIN_BYTES = 2 << 20;

  private final Wire wire;
  private final Apis apis;
  private final ArrayDeque<Exchange> exchanges = new ArrayDeque<>();
  private String software;

  private record Exchange(
      Call call,
      short version,
      CompletableFuture<? extends ApiMessage> reply,
      Runnable onAnswered) {}

  /** {@code software} is the name of the client's library, or "" until it gives one. */
  public Conversation(Wire wire, Apis apis, String software) {
    this.software = software;
    this.wire = wire;
    this.apis = apis;
  }

  @Override
  public void channelRead(ChannelHandlerContext ctx, Object message) {
    ByteBuf frame = (ByteBuf) message;
    Admission.Permit permit = wire.admission().take();
    var freed = new AtomicBoolean();
    Runnable free =
        () -> {
          if (!freed.getAndSet(true)) {
            frame.release();
            wire.admission().giveBack(permit);
          }
        };
    try {
      long startNanos = System.nanoTime();
      Exchange exchange = begin(frame.nioBuffer(), permit, free);
      exchanges.add(exchange);
      exchange.reply.whenCompleteAsync(
          (reply, failure) -> {
            wire.vitals()
                .timings()
                .onAnswered(
                    Door.KAFKA,
                    kindOf(exchange.call.header().apiKey()),
                    System.nanoTime() - startNanos);
            sendReady();
          },
          ctx.executor());
    } catch (RuntimeException | Error e) {
      exceptionCaught(ctx, e);
      free.run();
    }
  }

  @Override
  public void channelWritabilityChanged(ChannelHandlerContext ctx) {
    if (ctx.channel().isWritable()) {
      // Not from inside the flush that is telling us.
      ctx.executor().execute(wire.admission().reader()::resume);
    }
  }

  @Override
  public void channelInactive(ChannelHandlerContext ctx) {
    wire.admission().onClosed();
  }

  /** The protocol has no way to refuse a request that is not understood. */
  @Override
  public void exceptionCaught(ChannelHandlerContext ctx, Throwable cause) {
    close(cause);
  }

  private Exchange begin(ByteBuffer bytes, Admission.Permit permit, Runnable free) {
    RequestHeader header = RequestHeader.parse(bytes);
    ApiKeys key = header.apiKey();
    var call = new Call(header, wire, software);
    if (apis.isTooNewToGreet(header)) {
      return new Exchange(
          call, (short) 0, CompletableFuture.completedFuture(apis.versionsForTooNew()), free);
    }
    apis.requireServed(header);
    ApiMessage request = decode(key, call.version(), bytes);
    if (request instanceof ApiVersionsRequestData hello) {
      software = hello.clientSoftwareName();
    }
    if (key == ApiKeys.PRODUCE) {
      return new Exchange(call, call.version(), apis.answer(request, call), free);
    }
    wire.admission().setPaused(true);
    // These may wait long, and must not keep others from being read. Groups count their own memory.
    if (permit.isSmall() || key == ApiKeys.JOIN_GROUP || key == ApiKeys.SYNC_GROUP) {
      free.run();
    }
    return new Exchange(
        call,
        call.version(),
        answerInTurn(request, call),
        () -> {
          free.run();
          wire.admission().setPaused(false);
        });
  }

  /** A request sees what the writes before it have stored. */
  private CompletableFuture<? extends ApiMessage> answerInTurn(ApiMessage request, Call call) {
    if (exchanges.isEmpty()) {
      return apis.answer(request, call);
    }
    return exchanges
        .getLast()
        .reply
        .thenComposeAsync(
            written ->
                wire.channel().isOpen()
                    ? apis.answer(request, call).thenApply(ApiMessage.class::cast)
                    : CompletableFuture.<ApiMessage>failedFuture(new ClosedChannelException()),
            wire.channel().eventLoop());
  }

  private static ApiMessage decode(ApiKeys key, short version, ByteBuffer bytes) {
    boolean isOpaque = key == ApiKeys.PRODUCE || key == ApiKeys.SYNC_GROUP;
    if (!isOpaque && bytes.remaining() > MAX_PLAIN_BYTES) {
      throw new GyreException(
          ErrorCode.INVALID_REQUEST,
          "A %s request has %d bytes, and the limit is %d."
              .formatted(key.name, bytes.remaining(), MAX_PLAIN_BYTES));
    }
    ApiMessage request = key.messageType.newRequest();
    request.read(isOpaque ? new RequestReader(bytes) : new ByteBufferAccessor(bytes), version);
    return request;
  }

  private static RequestKind kindOf(ApiKeys key) {
    return switch (key) {
      case PRODUCE -> RequestKind.PRODUCE;
      case FETCH -> RequestKind.FETCH;
      case OFFSET_COMMIT -> RequestKind.COMMIT;
      case METADATA -> RequestKind.METADATA;
      default -> RequestKind.OTHER;
    };
  }

  private void sendReady() {
    while (!exchanges.isEmpty() && exchanges.getFirst().reply.isDone()) {
      Exchange exchange = exchanges.remove();
      Runnable release = exchange.call.release();
      try {
        ApiMessage reply = exchange.reply.join();
        if (!exchange.call.isSilent()) {
          send(
              ReplyWriter.encode(
                  wire.channel().alloc(), exchange.call.header(), reply, exchange.version),
              release);
          release = null;
        }
      } catch (RuntimeException | Error e) {
        close(e instanceof CompletionException && e.getCause() != null ? e.getCause() : e);
      }
      if (release != null) {
        release.run();
      }
      exchange.onAnswered.run();
    }
  }

  private void send(ByteBuf frame, @Nullable Runnable release) {
    if (release == null) {
      wire.outbox().send(frame);
    } else {
      wire.outbox().write(frame).addListener(sent -> release.run());
      wire.outbox().flush();
    }
  }

  private void close(Throwable cause) {
    if (wire.channel().isOpen() && !(cause instanceof IOException)) {
      LOG.info(
          "Closing the connection from Kafka client {}: {}",
          wire.channel().remoteAddress(),
          cause instanceof GyreException ? cause.getMessage() : Text.quote(cause.toString()));
      LOG.debug("The cause:", cause);
    }
    wire.channel().close();
  }
}
