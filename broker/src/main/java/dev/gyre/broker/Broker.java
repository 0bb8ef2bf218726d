package dev.gyre.broker;

import dev.gyre.broker.access.Access;
import dev.gyre.broker.disk.Disk;
import dev.gyre.broker.disk.FileOps;
import dev.gyre.broker.disk.LocalDisk;
import dev.gyre.broker.server.Protocol;
import dev.gyre.broker.settings.BrokerSettings;
import dev.gyre.protocol.Address;
import dev.gyre.protocol.ErrorCode;
import dev.gyre.protocol.GyreException;
import dev.gyre.protocol.message.RingInfo.MemberInfo;
import dev.gyre.protocol.security.Tls;
import java.io.IOException;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** A running broker. Thread-safe. Whoever starts it closes it. */
public final class Broker implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(Broker.class);

  private final BrokerSettings settings;
  private final Parts parts;
  private final CompletableFuture<Void> terminated = new CompletableFuture<>();

  private volatile @Nullable GyreException superseded;

  private Broker(BrokerSettings settings, @Nullable Protocol kafka) {
    this.settings = settings;
    parts = new Parts(settings, kafka);
  }

  /**
   * Recovers the data directory, joins the cluster, and returns once it serves.
   *
   * @throws GyreException with a message for the operator; nothing is left running then
   */
  public static Broker start(BrokerSettings settings) {
    return start(settings, new LocalDisk());
  }

  /** Starts a broker whose syncs go through the given disk. */
  public static Broker start(BrokerSettings settings, Disk disk) {
    return start(settings, disk, null);
  }

  /** Starts a broker that also serves Kafka's clients, unless its {@code kafka-port} is off. */
  public static Broker start(BrokerSettings settings, Disk disk, @Nullable Protocol kafka) {
    var broker = new Broker(settings, kafka);
    try {
      broker.open(disk);
      return broker;
    } catch (IOException | InterruptedException | RuntimeException e) {
      broker.close();
      if (e instanceof InterruptedException interrupted) {
        throw GyreException.interrupted("the broker to start", interrupted);
      }
      throw e instanceof IOException fault
          ? new GyreException(
              ErrorCode.STORAGE_FAILED,
              "Cannot use the data directory "
                  + settings.data()
                  + ". "
                  + FileOps.describe(fault)
                  + ".",
              e)
          : GyreException.from(e);
    }
  }

  public int id() {
    return settings.id();
  }

  /** The address that clients are told to use. */
  public Address address() {
    return parts.addresses().forClients();
  }

  /** The address that Kafka's clients are told to use, if it serves them. */
  public Optional<Address> kafkaAddress() {
    return Optional.ofNullable(parts.addresses().forKafka());
  }

  /** The TLS of its ports, if it is secured. The broker closes it. */
  public Optional<Tls> tls() {
    return parts.listener().tls();
  }

  /** The way to its services for a listener that is not its own. */
  public Access access() {
    return parts.listener().access();
  }

  public Instruments instruments() {
    return parts.instruments();
  }

  boolean seesAlive(List<Integer> ids) {
    return parts.view().ring().members().stream()
        .filter(MemberInfo::alive)
        .map(MemberInfo::id)
        .toList()
        .containsAll(ids);
  }

  /** Completes once it has stopped. It fails if the broker stopped itself, after a fault. */
  public CompletableFuture<Void> terminated() {
    return terminated.copy();
  }

  /** Hands its partitions over, leaves the cluster, and takes a last checkpoint. */
  @Override
  public synchronized void close() {
    if (terminated.isDone()) {
      return;
    }
    Throwable fault = parts.close();
    if (fault == null && superseded != null) {
      terminated.completeExceptionally(superseded);
    } else if (fault == null) {
      terminated.complete(null);
    } else {
      terminated.completeExceptionally(
          new GyreException(
              ErrorCode.STORAGE_FAILED,
              "Broker %d cannot write to %s, and has stopped: %s. It recovers what it acknowledged when it is started again."
                  .formatted(id(), settings.data(), fault),
              fault));
    }
  }

  private synchronized void open(Disk disk) throws IOException, InterruptedException {
    parts.open(
        disk,
        this::stopAfter,
        cause -> {
          superseded = cause;
          stopInBackground();
        });
  }

  private void stopAfter(Throwable fault) {
    LOG.error(
        "Broker {} is stopping, because it cannot write to {}.", id(), settings.data(), fault);
    stopInBackground();
  }

  /** The thread that finds a reason to stop is one that closing waits for. */
  private void stopInBackground() {
    new Thread(this::close, "gyre-stop").start();
  }
}
