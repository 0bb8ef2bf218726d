package dev.gyre.console.http;

import static java.util.concurrent.TimeUnit.SECONDS;

import dev.gyre.broker.Broker;
import dev.gyre.broker.server.Ports;
import dev.gyre.broker.settings.BrokerSettings;
import dev.gyre.broker.settings.HttpSettings;
import dev.gyre.broker.vitals.Door;
import dev.gyre.broker.vitals.Vitals;
import dev.gyre.protocol.Address;
import dev.gyre.protocol.security.Tls;
import io.netty.bootstrap.ServerBootstrap;
import io.netty.channel.Channel;
import io.netty.channel.ChannelInitializer;
import io.netty.channel.EventLoopGroup;
import io.netty.channel.MultiThreadIoEventLoopGroup;
import io.netty.channel.nio.NioIoHandler;
import io.netty.handler.codec.http.HttpDecoderConfig;
import io.netty.handler.codec.http.HttpServerCodec;
import io.netty.util.concurrent.DefaultThreadFactory;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.util.Comparator;
import java.util.HashSet;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import org.jspecify.annotations.Nullable;

/** A broker's HTTP port. It shares no thread or memory with those that carry records. */
public final class HttpServer implements AutoCloseable {
  static final int MAX_CONNECTIONS = 128;

  private static final int MAX_LINE_BYTES = 8 << 10;

  /** A browser sends along the cookies of everything else on the same host. */
  private static final int MAX_HEADER_BYTES = 16 << 10;

  private final EventLoopGroup loop;
  private final Set<Visit> visits = new HashSet<>();
  private final Dispatcher dispatcher;

  /** Its queue has one task for each connection at most. */
  private final ExecutorService signers =
      Executors.newSingleThreadExecutor(new DefaultThreadFactory("gyre-http-handshake"));

  private final Duration patience;
  private final @Nullable Tls tls;
  private final int port;
  private volatile @Nullable Vitals vitals;

  /**
   * Binds the port and answers probes, or throws {@code GyreException} with a message for the
   * operator.
   */
  public HttpServer(BrokerSettings settings, Routes routes) {
    settings.security().checkExposure(settings.host());
    tls = settings.security().tls().map(Tls::forServer).orElse(null);
    dispatcher = new Dispatcher(new HostNames(settings.http().hosts()), routes, tls != null);
    patience = settings.stallTimeout();
    loop =
        new MultiThreadIoEventLoopGroup(
            1, new DefaultThreadFactory("gyre-http"), NioIoHandler.newFactory());
    try {
      port =
          Ports.choose(
              settings.http().port(),
              HttpSettings.USUAL_PORT,
              "HTTP is",
              wanted -> bind(settings.host(), wanted));
    } catch (RuntimeException e) {
      close();
      throw e;
    }
  }

  /** Until this is called, it says to all but probes that the broker is starting. */
  public void open(Broker broker) {
    vitals = broker.instruments().vitals();
    dispatcher.open(broker.access());
  }

  public int port() {
    return port;
  }

  public String url(String host) {
    return (tls == null ? "http://" : "https://") + new Address(host, port);
  }

  @Override
  public void close() {
    dispatcher.close();
    loop.shutdownGracefully(0, 5, SECONDS).awaitUninterruptibly(10, SECONDS);
    signers.shutdown();
    if (tls != null) {
      tls.close();
    }
  }

  private int bind(String host, int wanted) {
    ServerBootstrap server =
        new ServerBootstrap()
            .group(loop)
            .childHandler(
                new ChannelInitializer<Channel>() {
                  @Override
                  protected void initChannel(Channel channel) {
                    accept(channel);
                  }
                });
    Channel bound = Ports.bind(server, host, wanted, "--http-port");
    return ((InetSocketAddress) bound.localAddress()).getPort();
  }

  private void accept(Channel channel) {
    boolean admitted = visits.size() < MAX_CONNECTIONS || dropIdlest();
    if (vitals != null) {
      vitals.onConnection(Door.HTTP, admitted, channel.closeFuture());
    }
    if (!admitted) {
      channel.close();
      return;
    }
    if (tls != null) {
      channel.pipeline().addLast(new TlsSniffer(() -> tls.accept(channel.alloc(), signers)));
    }
    var visit = new Visit(channel, dispatcher, patience);
    visits.add(visit);
    channel.closeFuture().addListener(closed -> visits.remove(visit));
    HttpDecoderConfig limits =
        new HttpDecoderConfig()
            .setMaxInitialLineLength(MAX_LINE_BYTES)
            .setMaxHeaderSize(MAX_HEADER_BYTES);
    channel.pipeline().addLast(new HttpServerCodec(limits), visit);
  }

  /** Otherwise idle connections could shut a liveness probe out, and get the broker killed. */
  private boolean dropIdlest() {
    long now = System.nanoTime();
    Optional<Visit> idlest =
        visits.stream()
            .filter(visit -> visit.idleNanos(now) >= 0)
            .max(Comparator.comparingLong(visit -> visit.idleNanos(now)));
    idlest.ifPresent(Visit::drop);
    return idlest.isPresent();
  }
}
