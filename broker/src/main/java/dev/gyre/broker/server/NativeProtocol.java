package dev.gyre.broker.server;

import dev.gyre.broker.access.Access;
import dev.gyre.broker.access.Services;
import dev.gyre.protocol.Limits;
import dev.gyre.protocol.message.Done;
import dev.gyre.protocol.wire.Frame;
import dev.gyre.protocol.wire.Handshake;
import io.netty.channel.Channel;
import java.time.Duration;

/** Gyre's own protocol, which clients and other brokers speak. */
final class NativeProtocol implements Protocol {
  private static final long FOLLOWER_BUDGET_BYTES = 32 << 20;

  // Clients' requests hold their memory until followers have answered, so followers need their own.
  private final MemoryBudget fromFollowers = new MemoryBudget(FOLLOWER_BUDGET_BYTES);
  private final MemoryBudget toFollowers = new MemoryBudget(FOLLOWER_BUDGET_BYTES);
  private final Duration greetingTimeout;

  NativeProtocol(Duration greetingTimeout) {
    this.greetingTimeout = greetingTimeout;
  }

  @Override
  public void serve(Wire wire, Access access) {
    BrokerLogin login =
        wire.tls().map(session -> new BrokerLogin(access.logins(), session)).orElse(null);
    wire.channel()
        .pipeline()
        .addLast(
            new Handshake(wire.admission().reader(), Limits.MAX_REQUEST_BYTES, login),
            new Reception(
                greetingTimeout,
                login,
                caller -> sessionOf(wire, wire.servicesFor(caller, access))));
  }

  private Session sessionOf(Wire wire, Services services) {
    Channel channel = wire.channel();
    Outbox outbox = wire.outbox();
    // The client's pings wait unread too, and it would take the broker for dead.
    wire.admission().whileOverQuota(() -> outbox.send(Frame.ONE_WAY, new Done()));
    var pusher =
        new Pusher(channel, outbox, wire.deliveries(), wire.readers(), wire.tls().isEmpty());
    var streams =
        new Streams(
            channel,
            pusher,
            services.reads(),
            () -> {
              Services.Replication replication = services.replication();
              wire.admission().useBudget(fromFollowers);
              pusher.useBudget(toFollowers);
              return new FollowerSession(channel, outbox, pusher, replication);
            });
    var requests = new Requests(services, wire.searchers(), new MemberContact(channel, outbox));
    return new Session(channel, wire.admission(), outbox, requests, streams, wire.vitals());
  }
}
