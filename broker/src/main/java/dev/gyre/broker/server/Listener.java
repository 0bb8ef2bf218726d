package dev.gyre.broker.server;

import static java.util.Objects.requireNonNull;
import static java.util.concurrent.TimeUnit.SECONDS;

import dev.gyre.broker.access.Access;
import dev.gyre.broker.notice.ClientLog;
import dev.gyre.broker.settings.BrokerSettings;
import dev.gyre.broker.settings.SecuritySettings;
import dev.gyre.broker.vitals.Door;
import dev.gyre.broker.vitals.Vitals;
import dev.gyre.protocol.GyreException;
import dev.gyre.protocol.security.Tls;
import dev.gyre.protocol.wire.EventLoops;
import io.netty.bootstrap.ServerBootstrap;
import io.netty.buffer.PooledByteBufAllocator;
import io.netty.channel.Channel;
import io.netty.channel.ChannelInitializer;
import io.netty.channel.ChannelOption;
import io.netty.channel.EventLoopGroup;
import io.netty.channel.group.ChannelGroup;
import io.netty.channel.group.DefaultChannelGroup;
import io.netty.util.concurrent.DefaultThreadFactory;
import java.net.InetSocketAddress;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.atomic.AtomicBoolean;
import org.jspecify.annotations.Nullable;

/**
 * A broker's ports, and the threads and memory that their connections share. They are bound first,
 * and accept only once it is told to serve.
 */
public final class Listener implements AutoCloseable {
  private static final ClientLog LOG = new ClientLog(Listener.class);

  private static final long SMALL_REQUEST_BUDGET_BYTES = 8 << 20;

  private static final long UNREAD_REPLY_BUDGET_BYTES = 32 << 20;

  /** How many connections beyond the limit are told so at a time. Others are just closed. */
  private static final int MAX_TURNED_AWAY = 32;

  private static final int CORES = Runtime.getRuntime().availableProcessors();

  private final BrokerSettings settings;
  private final Vitals vitals;
  private final MemoryBudget largeRequests;
  private final MemoryBudget smallRequests = new MemoryBudget(SMALL_REQUEST_BUDGET_BYTES);
  private final MemoryBudget unreadReplies = new MemoryBudget(UNREAD_REPLY_BUDGET_BYTES);
  private final MemoryBudget deliveries;

  private final EventLoopGroup loops =
      EventLoops.start(Math.min(CORES, 8), "gyre-network", /* daemon= */ false);
  private final ChannelGroup connections =
      new DefaultChannelGroup(loops.next(), /* stayClosed= */ true);

  /** Its queue holds one round per connection at most. */
  private final ExecutorService readers =
      Executors.newFixedThreadPool(
          Math.min(2 * CORES, 16), new DefaultThreadFactory("gyre-reader"));

  /** Lookups by time, which cannot hold deliveries up from here. Admission bounds the queue. */
  private final ExecutorService searchers =
      Executors.newFixedThreadPool(2, new DefaultThreadFactory("gyre-searcher"));

  private final Strangers strangers = new Strangers();
  private final AtomicBoolean full = new AtomicBoolean();
  private final int maxConnections;
  private final List<Channel> ports = new CopyOnWriteArrayList<>();
  private final Protocol own;
  private @Nullable Encryption encryption;
  private final InetSocketAddress address;
  private volatile @Nullable Access access;

  /**
   * Binds the port of Gyre's own protocol, or throws {@link GyreException} with the reason as its
   * cause.
   */
  public Listener(BrokerSettings settings, int maxConnections, Vitals vitals) {
    this.maxConnections = maxConnections;
    this.settings = settings;
    this.vitals = vitals;
    largeRequests = new MemoryBudget(settings.requestMemoryBytes());
    deliveries = new MemoryBudget(settings.deliveryMemoryBytes());
    SecuritySettings security = settings.security();
    own =
        new NativeProtocol(
            security.isSecured() ? security.loginTimeout() : settings.stallTimeout());
    try {
      security.checkExposure(settings.host());
      encryption =
          security.tls().map(files -> new Encryption(files, security.loginTimeout())).orElse(null);
      address = bind(settings.port(), "--port", own);
    } catch (GyreException e) {
      close();
      throw e;
    }
  }

  /**
   * Binds a port, or throws {@link GyreException} with the reason as its cause.
   *
   * @param flag how a user chooses another
   */
  public InetSocketAddress bind(int port, String flag, Protocol protocol) {
    ServerBootstrap server =
        new ServerBootstrap()
            .group(loops)
            .option(ChannelOption.AUTO_READ, false)
            .childOption(ChannelOption.ALLOCATOR, PooledByteBufAllocator.DEFAULT)
            // Finds peers whose machine has gone, in the kernel's own time.
            .childOption(ChannelOption.SO_KEEPALIVE, true)
            .childHandler(
                new ChannelInitializer<Channel>() {
                  @Override
                  protected void initChannel(Channel channel) {
                    accept(channel, protocol);
                  }
                });
    Channel bound = Ports.bind(server, settings.host(), port, flag);
    ports.add(bound);
    return (InetSocketAddress) bound.localAddress();
  }

  public InetSocketAddress address() {
    return address;
  }

  /** What its ports speak, if the broker is secured. */
  public Optional<Tls> tls() {
    return Optional.ofNullable(encryption).map(Encryption::tls);
  }

  /** What it has been told to serve. */
  public Access access() {
    return requireNonNull(access);
  }

  public int maxConnections() {
    return maxConnections;
  }

  /** What is taken of {@code request-memory}. */
  public long requestBytes() {
    return largeRequests.usedBytes();
  }

  /** What is taken of {@code delivery-memory}. */
  public long deliveryBytes() {
    return deliveries.usedBytes();
  }

  public void serve(Access served) {
    access = served;
    ports.forEach(port -> port.config().setAutoRead(true));
  }

  /** Closes the ports and every connection. The threads stay, for replies that are still due. */
  public void disconnect() {
    ports.forEach(port -> port.close().awaitUninterruptibly(5, SECONDS));
    connections.close().awaitUninterruptibly(5, SECONDS);
  }

  @Override
  public void close() {
    readers.shutdown();
    searchers.shutdown();
    loops.shutdownGracefully(0, 5, SECONDS).awaitUninterruptibly(10, SECONDS);
    if (encryption != null) {
      encryption.close();
    }
  }

  private void turnAway(Channel channel, int excess, Protocol protocol) {
    if (!full.getAndSet(true)) {
      LOG.warn(
          "Refusing connections: {} is all that max-connections and ulimit -n allow.",
          maxConnections);
    }
    if (excess > MAX_TURNED_AWAY || !protocol.equals(own)) {
      channel.close();
    } else {
      channel.eventLoop().schedule(() -> channel.close(), 1, SECONDS);
      open(channel, protocol, () -> TurnAway.install(channel, maxConnections, encryption != null));
    }
  }

  private void accept(Channel channel, Protocol protocol) {
    if (connections.size() >= maxConnections) {
      strangers.takeOldest().filter(connections::remove).ifPresent(Channel::close);
    }
    connections.add(channel);
    int excess = connections.size() - maxConnections;
    vitals.onConnection(
        protocol.equals(own) ? Door.NATIVE : Door.KAFKA, excess <= 0, channel.closeFuture());
    if (excess > 0) {
      turnAway(channel, excess, protocol);
      return;
    }
    full.set(false);
    if (encryption != null) {
      strangers.add(channel);
    }
    open(channel, protocol, () -> attend(channel, protocol));
  }

  private void open(Channel channel, Protocol protocol, Runnable serve) {
    if (encryption == null) {
      serve.run();
    } else {
      encryption.secure(channel, protocol.equals(own), serve);
    }
  }

  private void attend(Channel channel, Protocol protocol) {
    var admission = new Admission(channel, largeRequests, smallRequests);
    if (encryption == null) {
      admission.reader().readDirectlyFrom(channel);
    }
    var wire =
        new Wire(
            channel,
            admission,
            new Outbox(channel, unreadReplies),
            deliveries,
            readers,
            searchers,
            vitals,
            settings.security().loginTimeout(),
            () -> strangers.remove(channel));
    StallWatch.start(wire, settings.stallTimeout(), settings.idleTimeout());
    protocol.serve(wire, access());
  }
}
