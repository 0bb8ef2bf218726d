package dev.gyre.client.net;

import static java.util.Objects.requireNonNull;
import static java.util.concurrent.TimeUnit.SECONDS;

import dev.gyre.protocol.Address;
import dev.gyre.protocol.ErrorCode;
import dev.gyre.protocol.GyreException;
import dev.gyre.protocol.message.Control;
import dev.gyre.protocol.message.Failure;
import dev.gyre.protocol.message.Ping;
import dev.gyre.protocol.message.Request;
import dev.gyre.protocol.wire.Frame;
import dev.gyre.protocol.wire.FrameReader;
import dev.gyre.protocol.wire.Handshake;
import dev.gyre.protocol.wire.SendProgress;
import io.netty.bootstrap.Bootstrap;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.PooledByteBufAllocator;
import io.netty.buffer.Unpooled;
import io.netty.channel.Channel;
import io.netty.channel.ChannelFuture;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelInboundHandlerAdapter;
import io.netty.channel.ChannelInitializer;
import io.netty.channel.ChannelOption;
import io.netty.channel.EventLoop;
import io.netty.channel.socket.nio.NioSocketChannel;
import io.netty.handler.ssl.SslHandshakeCompletionEvent;
import io.netty.util.concurrent.DefaultThreadFactory;
import io.netty.util.concurrent.ScheduledFuture;
import java.net.ConnectException;
import java.net.InetSocketAddress;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.Executors;
import org.jspecify.annotations.Nullable;

/** One pipelined connection to a broker. Once it is closed it stays closed. */
public final class Connection {
  /** Takes what a broker pushes, and with it the duty to release the payload. */
  public interface Pushes {
    Pushes IGNORE = (from, frame) -> frame.payload().release();

    void accept(Connection from, Frame frame);
  }

  // Silence is counted in ticks of a second and not by the clock, so that a pause of this process
  // is not blamed on the broker.
  private static final int GREETING_TICKS = 5;
  private static final int PING_TICKS = 3;
  private static final int SILENCE_TICKS = 15;

  /** Name lookup blocks, so it stays off the I/O thread. One runs per connection being opened. */
  private static final Executor RESOLVER =
      Executors.newCachedThreadPool(new DefaultThreadFactory("gyre-resolver", /* daemon= */ true));

  private final Greeter greeter;
  private final Line line;
  private final Address address;
  private final Pushes pushes;
  private final FrameReader reader = new FrameReader(FrameReader.Gate.OPEN);
  private final Map<Integer, CompletableFuture<Control>> unanswered = new LinkedHashMap<>();
  private final CompletableFuture<Connection> ready = new CompletableFuture<>();
  private final CompletableFuture<GyreException> closed = new CompletableFuture<>();
  private final SendProgress sendProgress = new SendProgress();
  private @Nullable Channel channel;
  private int lastRequestId;
  private long lastReadNanos = reader.lastReadNanos();
  private int silentTicks;
  private boolean refused;

  /** Starts to connect. Only the loop's thread may call this, or use the result. */
  public Connection(EventLoop loop, Greeter greeter, Line line, Pushes pushes) {
    this.greeter = greeter;
    this.line = line;
    this.address = greeter.wayTo(line.address());
    this.pushes = pushes;
    ScheduledFuture<?> ticks = loop.scheduleWithFixedDelay(this::tick, 1, 1, SECONDS);
    closed.thenRun(() -> ticks.cancel(false));
    CompletableFuture.supplyAsync(
            () -> new InetSocketAddress(address.host(), address.port()), RESOLVER)
        .thenAcceptAsync(resolved -> connect(loop, resolved), loop);
  }

  public Line line() {
    return line;
  }

  /** Completes after the handshake, or fails with the reason that there was none. */
  public CompletableFuture<Connection> ready() {
    return ready;
  }

  /** Whether it closed because the host answered that nothing listens on the port. */
  public boolean wasRefused() {
    return refused;
  }

  /** Completes with the reason, before the unanswered requests fail with it. */
  public CompletableFuture<GyreException> closed() {
    return closed;
  }

  public <R extends Control> CompletableFuture<R> request(Request<R> request) {
    return request(request, Unpooled.EMPTY_BUFFER);
  }

  /**
   * Sends a request and releases its payload. If the reply fails, it may still have been served.
   */
  public <R extends Control> CompletableFuture<R> request(Request<R> request, ByteBuf payload) {
    if (closed.isDone()) {
      payload.release();
      return CompletableFuture.failedFuture(closed.join());
    }
    lastRequestId = lastRequestId % Integer.MAX_VALUE + 1;
    var reply = new CompletableFuture<Control>();
    unanswered.put(lastRequestId, reply);
    write(new Frame(lastRequestId, request, payload));
    return reply.thenApply(request.replyType()::cast);
  }

  /** Sends a message that has no reply. */
  public void send(Control message) {
    if (!closed.isDone()) {
      write(new Frame(Frame.ONE_WAY, message));
    }
  }

  public void close(String reason) {
    close(
        new GyreException(ErrorCode.UNAVAILABLE, "Cannot reach " + address + ": " + reason + "."));
  }

  void close(GyreException reason) {
    if (!closed.complete(reason)) {
      return;
    }
    if (channel != null) {
      channel.close();
    }
    ready.completeExceptionally(reason);
    var replies = List.copyOf(unanswered.values());
    unanswered.clear();
    replies.forEach(reply -> reply.completeExceptionally(reason));
  }

  private void write(Frame frame) {
    requireNonNull(channel).writeAndFlush(frame, channel.voidPromise());
  }

  private void connect(EventLoop loop, InetSocketAddress resolved) {
    if (resolved.isUnresolved()) {
      close("the host name is unknown");
    }
    if (closed.isDone()) {
      return;
    }
    ChannelFuture connecting =
        new Bootstrap()
            .group(loop)
            .channel(NioSocketChannel.class)
            .option(ChannelOption.ALLOCATOR, PooledByteBufAllocator.DEFAULT)
            .handler(
                new ChannelInitializer<Channel>() {
                  @Override
                  protected void initChannel(Channel created) {
                    greeter.prepare(created, address, reader);
                    created.pipeline().addLast(new Inbound());
                  }
                })
            .connect(resolved);
    channel = connecting.channel();
    connecting.addListener(
        result -> {
          if (!result.isSuccess()) {
            // Its other cause, a timeout, takes far longer than the wait for a greeting.
            refused = result.cause() instanceof ConnectException;
            fail(result.cause());
          }
        });
  }

  private void fail(Throwable thrown) {
    Throwable cause =
        ready.isDone()
            ? thrown
            : greeter.explain(thrown, address).map(Throwable.class::cast).orElse(thrown);
    if (cause instanceof GyreException known) {
      close(new GyreException(known.code(), "Cannot use " + address + ". " + known.getMessage()));
    } else {
      // Netty's own wrapper only repeats the address.
      Throwable root = Objects.requireNonNullElse(cause.getCause(), cause);
      close(Objects.requireNonNullElse(root.getMessage(), root.toString()));
    }
  }

  private void tick() {
    boolean uploading = channel != null && sendProgress.hasAdvanced(channel);
    silentTicks = uploading || reader.lastReadNanos() != lastReadNanos ? 0 : silentTicks + 1;
    lastReadNanos = reader.lastReadNanos();
    if (!ready.isDone()) {
      if (silentTicks >= GREETING_TICKS) {
        close("no Gyre broker answered within " + GREETING_TICKS + "s");
      }
    } else if (silentTicks >= SILENCE_TICKS) {
      close("it has been silent for " + SILENCE_TICKS + "s");
    } else if (silentTicks == PING_TICKS) {
      request(new Ping());
    }
  }

  private final class Inbound extends ChannelInboundHandlerAdapter {
    @Override
    public void userEventTriggered(ChannelHandlerContext ctx, Object event) {
      if (event instanceof Handshake.Completed) {
        silentTicks = 0;
        ready.complete(Connection.this);
      } else if (event instanceof SslHandshakeCompletionEvent tls) {
        silentTicks = 0;
        if (!tls.isSuccess()) {
          // Netty closes the channel before it passes the exception on.
          fail(tls.cause());
        }
      }
    }

    @Override
    public void channelRead(ChannelHandlerContext ctx, Object message) {
      Frame frame = (Frame) message;
      if (frame.requestId() == Frame.ONE_WAY && !(frame.message() instanceof Failure)) {
        pushes.accept(Connection.this, frame);
        return;
      }
      frame.payload().release();
      CompletableFuture<Control> reply = unanswered.remove(frame.requestId());
      if (frame.message() instanceof Failure failure) {
        if (reply == null) {
          // The broker's last word, before it closes the connection.
          throw failure.toException();
        }
        reply.completeExceptionally(failure.toException());
      } else if (reply != null) {
        reply.complete(frame.message());
      }
    }

    @Override
    public void channelInactive(ChannelHandlerContext ctx) {
      close("the broker closed the connection");
    }

    @Override
    public void exceptionCaught(ChannelHandlerContext ctx, Throwable cause) {
      fail(cause);
    }
  }
}
