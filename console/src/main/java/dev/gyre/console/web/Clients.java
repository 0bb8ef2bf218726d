package dev.gyre.console.web;

import static java.util.Objects.requireNonNull;

import com.github.benmanes.caffeine.cache.Caffeine;
import com.github.benmanes.caffeine.cache.LoadingCache;
import com.github.benmanes.caffeine.cache.Scheduler;
import dev.gyre.broker.Broker;
import dev.gyre.broker.access.Caller;
import dev.gyre.broker.controller.Standing;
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

  private final Broker broker;
  private final LoadingCache<Caller, Admin> admins;

  public Clients(Broker broker) {
    this.broker = broker;
    admins =
        Caffeine.newBuilder()
            .maximumSize(MAX_CALLERS)
            .expireAfterAccess(IDLE)
            .scheduler(Scheduler.systemScheduler())
            .<Caller, Admin>removalListener((caller, admin, cause) -> requireNonNull(admin).close())
            .build(caller -> Admin.connect(broker.address().toString(), credentials(), TIMEOUT));
  }

  /** It is shared, and is not to be closed. */
  public Admin adminOf(Caller caller) {
    return admins.get(caller);
  }

  Consumer<byte[], byte[]> consumerOf(Caller caller, String topic, List<Integer> partitions) {
    return Consumer.builder(broker.address().toString(), Serdes.bytes(), Serdes.bytes())
        .partitions(topic, partitions.stream().mapToInt(id -> id).toArray())
        .from(Position.latest())
        .bufferBytes(BUFFER_BYTES)
        .timeout(TIMEOUT)
        .credentials(credentials())
        .connect();
  }

  @Override
  public void close() {
    admins.asMap().values().forEach(Admin::close);
    admins.invalidateAll();
  }

  private Credentials credentials() {
    return Credentials.none().dialling(this::peerAddressOf);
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
