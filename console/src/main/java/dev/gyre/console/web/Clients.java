package dev.gyre.console.web;

import static java.util.Objects.requireNonNull;

import com.github.benmanes.caffeine.cache.Caffeine;
import com.github.benmanes.caffeine.cache.LoadingCache;
import com.github.benmanes.caffeine.cache.Scheduler;
import dev.gyre.broker.Broker;
import dev.gyre.broker.access.Caller;
import dev.gyre.broker.controller.Standing;
import dev.gyre.broker.settings.SecuritySettings;
import dev.gyre.client.Admin;
import dev.gyre.client.Credentials;
import dev.gyre.client.Serdes;
import dev.gyre.consumer.Consumer;
import dev.gyre.consumer.Position;
import dev.gyre.protocol.Address;
import java.time.Duration;
import java.util.List;

/** Connects to the cluster for those who look at the console. Thread-safe. */
public final class Clients implements AutoCloseable {
  /** Enough to plan for a large cluster, and to find out which broker is silent. */
  private static final Duration TIMEOUT = Duration.ofSeconds(8);

  private static final int MAX_CALLERS = 32;
  private static final Duration IDLE = Duration.ofMinutes(1);
  private static final int BUFFER_BYTES = 256 << 10;

  /** The credentials are kept for consumers too, since they remember the slow part of a login. */
  private record Login(Credentials credentials, Admin admin) {}

  private final Broker broker;
  private final SecuritySettings security;
  private final LoadingCache<Caller, Login> logins;

  public Clients(Broker broker, SecuritySettings security) {
    this.security = security;
    this.broker = broker;
    logins =
        Caffeine.newBuilder()
            .maximumSize(MAX_CALLERS)
            .expireAfterAccess(IDLE)
            .scheduler(Scheduler.systemScheduler())
            .<Caller, Login>removalListener(
                (caller, login, cause) -> requireNonNull(login).admin().close())
            .build(this::logIn);
  }

  /** It is shared, and is not to be closed. */
  public Admin adminOf(Caller caller) {
    return logins.get(caller).admin();
  }

  Consumer<byte[], byte[]> consumerOf(Caller caller, String topic, List<Integer> partitions) {
    return Consumer.builder(broker.address().toString(), Serdes.bytes(), Serdes.bytes())
        .partitions(topic, partitions.stream().mapToInt(id -> id).toArray())
        .from(Position.latest())
        .bufferBytes(BUFFER_BYTES)
        .timeout(TIMEOUT)
        .credentials(logins.get(caller).credentials())
        .connect();
  }

  @Override
  public void close() {
    logins.asMap().values().forEach(login -> login.admin().close());
    logins.invalidateAll();
  }

  /** With the caller's rights and no more, so that each broker applies its own guards. */
  private Login logIn(Caller caller) {
    Credentials credentials =
        (caller.kind() == Caller.Kind.USER
                ? security.credentialsFor(caller.name())
                : Credentials.none())
            .dialling(this::peerAddressOf);
    return new Login(credentials, Admin.connect(broker.address().toString(), credentials, TIMEOUT));
  }

  /** What clients are told may be out of reach from here, as a container's mapped port is. */
  private Address peerAddressOf(Address advertised) {
    Standing standing = broker.instruments().cluster().view().standing();
    return standing.state().alive().values().stream()
        .filter(one -> advertised.equals(new Address(one.host(), one.port())))
        .map(one -> standing.binding(one.member().id()))
        .map(binding -> new Address(binding.peerHost(), binding.peerPort()))
        .findAny()
        .orElse(advertised);
  }
}
