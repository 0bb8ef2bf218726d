package dev.gyre.broker.server;

import dev.gyre.broker.access.Access;
import dev.gyre.broker.access.Caller;
import dev.gyre.broker.access.Services;
import dev.gyre.broker.vitals.Vitals;
import io.netty.channel.Channel;
import io.netty.handler.ssl.SslHandler;
import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.Executor;
import javax.net.ssl.SSLSession;

/**
 * One connection, and its share in what bounds all connections, whatever they speak.
 *
 * @param readers threads for reads of logs
 * @param searchers threads for lookups by time
 */
public record Wire(
    Channel channel,
    Admission admission,
    Outbox outbox,
    MemoryBudget deliveries,
    Executor readers,
    Executor searchers,
    Vitals vitals,
    Duration loginTimeout,
    Runnable onLogin) {

  /** The TLS session, whose handshake is over. It is present if the broker is secured. */
  public Optional<SSLSession> tls() {
    return Optional.ofNullable(channel.pipeline().get(SslHandler.class))
        .map(handler -> handler.engine().getSession());
  }

  /**
   * The services as guarded for who has logged in. From here on the connection is held to its
   * user's quota. If the user is deleted or gets another password, the pipeline is given the reason
   * as an exception, and the connection is closed.
   */
  public Services servicesFor(Caller caller, Access access) {
    onLogin.run();
    Services services =
        access.open(
            caller, why -> onEventLoop(() -> channel.pipeline().fireExceptionCaught(why).close()));
    channel.closeFuture().addListener(closed -> services.close());
    services.intake().onTurn(() -> onEventLoop(admission.reader()::resume));
    admission.passThrough(services.intake());
    return services;
  }

  private void onEventLoop(Runnable task) {
    if (channel.isOpen()) {
      channel.eventLoop().execute(task);
    }
  }
}
