package dev.gyre.broker.server;

import static java.util.Objects.requireNonNull;
import static java.util.concurrent.TimeUnit.SECONDS;

import dev.gyre.broker.settings.BrokerSettings;
import dev.gyre.protocol.Address;
import dev.gyre.protocol.ErrorCode;
import dev.gyre.protocol.GyreException;
import dev.gyre.protocol.Limits;
import dev.gyre.protocol.wire.FrameReader;
import dev.gyre.protocol.wire.Handshake;
import io.netty.bootstrap.ServerBootstrap;
import io.netty.buffer.PooledByteBufAllocator;
import io.netty.channel.Channel;
import io.netty.channel.ChannelFuture;
import io.netty.channel.ChannelInitializer;
import io.netty.channel.ChannelOption;
import io.netty.channel.EventLoopGroup;
import io.netty.channel.MultiThreadIoEventLoopGroup;
import io.netty.channel.group.ChannelGroup;
import io.netty.channel.group.DefaultChannelGroup;
import io.netty.channel.nio.NioIoHandler;
import io.netty.channel.socket.nio.NioServerSocketChannel;
import io.netty.util.concurrent.DefaultThreadFactory;
import java.net.InetSocketAddress;
import java.util.Objects;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.atomic.AtomicBoolean;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The port for Gyre's own protocol. It is bound first, and accepts only once it is told to serve.
 */
public final class Listener implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(Listener.class);

  private static final long SMALL_REQUEST_BUDGET_BYTES = 8 << 20;
  private static final long FOLLOWER_BUDGET_BYTES = 32 << 20;
  private static final long UNREAD_REPLY_BUDGET_BYTES = 32 << 20;

  /** How many connections beyond the limit are told so at a time. Others are just closed. */
  private static final int MAX_TURNED_AWAY = 32;

  private static final int CORES = Runtime.getRuntime().availableProcessors();

  private final BrokerSettings settings;
  private final MemoryBudget largeRequests;
  private final MemoryBudget smallRequests = new MemoryBudget(SMALL_REQUEST_BUDGET_BYTES);
  private final MemoryBudget unreadReplies = new MemoryBudget(UNREAD_REPLY_BUDGET_BYTES);
  private final MemoryBudget deliveries;

  // Clients' requests hold their memory until followers have answered, so followers need their own.
  private final MemoryBudget fromFollowers = new MemoryBudget(FOLLOWER_BUDGET_BYTES);
  private final MemoryBudget toFollowers = new MemoryBudget(FOLLOWER_BUDGET_BYTES);
  private final EventLoopGroup loops =
      new MultiThreadIoEventLoopGroup(
          Math.min(CORES, 8), new DefaultThreadFactory("gyre-network"), NioIoHandler.newFactory());
  private final ChannelGroup connections =
      new DefaultChannelGroup(loops.next(), /* stayClosed= */ true);

  /** Its queue holds one round per connection at most. */
  private final ExecutorService readers =
      Executors.newFixedThreadPool(
          Math.min(2 * CORES, 16), new DefaultThreadFactory("gyre-reader"));

  /** Lookups by time, which cannot hold deliveries up from here. Admission bounds the queue. */
  private final ExecutorService searchers =
      Executors.newFixedThreadPool(2, new DefaultThreadFactory("gyre-searcher"));

  private final AtomicBoolean full = new AtomicBoolean();
  private final int maxConnections;
  private final Channel port;
  private volatile @Nullable Services services;

  /** Binds the port, or throws {@link GyreException} with the reason as its cause. */
  public Listener(BrokerSettings settings, int maxConnections) {
    this.maxConnections = maxConnections;
    this.settings = settings;
    largeRequests = new MemoryBudget(settings.requestMemoryBytes());
    deliveries = new MemoryBudget(settings.deliveryMemoryBytes());
    ChannelFuture bound =
        new ServerBootstrap()
            .group(loops)
            .channel(NioServerSocketChannel.class)
            .option(ChannelOption.AUTO_READ, false)
            .option(ChannelOption.SO_REUSEADDR, true)
            .childOption(ChannelOption.ALLOCATOR, PooledByteBufAllocator.DEFAULT)
            // Finds peers whose machine has gone, in the kernel's own time.
            .childOption(ChannelOption.SO_KEEPALIVE, true)
            .childHandler(
                new ChannelInitializer<Channel>() {
                  @Override
                  protected void initChannel(Channel channel) {
                    accept(channel);
                  }
                })
            .bind(settings.host(), settings.port())
            .awaitUninterruptibly();
    port = bound.channel();
    if (!bound.isSuccess()) {
      close();
      throw new GyreException(
          ErrorCode.UNAVAILABLE,
          "Cannot listen on %s: %s. Stop what uses it, or choose another --port or --host."
              .formatted(
                  new Address(settings.host(), settings.port()),
                  Objects.requireNonNullElse(
                      bound.cause().getMessage(), "the host name is unknown")),
          bound.cause());
    }
  }

  public InetSocketAddress address() {
    return (InetSocketAddress) port.localAddress();
  }

  public void serve(Services served) {
    services = served;
    port.config().setAutoRead(true);
  }

  /** Closes the port and every connection. The threads stay, for replies that are still due. */
  public void disconnect() {
    port.close().awaitUninterruptibly(5, SECONDS);
    connections.close().awaitUninterruptibly(5, SECONDS);
  }

  @Override
  public void close() {
    readers.shutdown();
    searchers.shutdown();
    loops.shutdownGracefully(0, 5, SECONDS).awaitUninterruptibly(10, SECONDS);
  }

  private void turnAway(Channel channel, int excess) {
    if (!full.getAndSet(true)) {
      LOG.warn(
          "Refusing connections: {} is all that max-connections and ulimit -n allow.",
          maxConnections);
    }
    if (excess > MAX_TURNED_AWAY) {
      channel.close();
    } else {
      channel
          .pipeline()
          .addLast(
              new Handshake(new FrameReader(frameBytes -> false), 0), new TurnAway(maxConnections));
    }
  }

  private void accept(Channel channel) {
    connections.add(channel);
    int excess = connections.size() - maxConnections;
    if (excess > 0) {
      turnAway(channel, excess);
      return;
    }
    full.set(false);
    Services served = requireNonNull(services);
    var admission = new Admission(channel, largeRequests, smallRequests);
    var outbox = new Outbox(channel, unreadReplies);
    var pusher = new Pusher(channel, outbox, deliveries, readers);
    var streams =
        new Streams(
            channel,
            pusher,
            served.reads(),
            () -> {
              admission.useBudget(fromFollowers);
              pusher.useBudget(toFollowers);
              return new FollowerSession(channel, outbox, pusher, served);
            });
    admission.reader().readDirectlyFrom(channel);
    channel
        .pipeline()
        .addLast(
            new Handshake(admission.reader(), Limits.MAX_REQUEST_BYTES),
            new Session(
                channel,
                admission,
                outbox,
                new Requests(served, searchers, new MemberContact(channel, outbox)),
                streams,
                settings.stallTimeout()));
  }
}
