package dev.gyre.cli.server;

import dev.gyre.broker.Broker;
import dev.gyre.broker.settings.BrokerSettings;
import dev.gyre.cli.shell.CommandException;
import dev.gyre.client.Admin;
import dev.gyre.client.net.Deadline;
import dev.gyre.protocol.GyreException;
import dev.gyre.protocol.message.RingInfo.MemberInfo;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.net.ServerSocket;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.Executor;
import java.util.stream.IntStream;

/** Brokers that start and stop together, each on a thread of its own while it does. */
record DevBrokers(List<Broker> all) implements AutoCloseable {
  private static final Executor OWN_THREAD = task -> new Thread(task, "gyre-dev").start();
  private static final Duration JOIN_TIMEOUT = Duration.ofMinutes(1);
  private static final long PAUSE_MILLIS = 20;
  private static final int PORTS_SEARCHED = 1_000;

  /** Starts all of them, or leaves none running and throws the first one's failure. */
  static DevBrokers start(List<BrokerSettings> settings) {
    List<CompletableFuture<Broker>> starting =
        settings.stream()
            .map(own -> CompletableFuture.supplyAsync(() -> Broker.start(own), OWN_THREAD))
            .toList();
    var started = new DevBrokers(new ArrayList<>());
    GyreException failure = null;
    for (CompletableFuture<Broker> broker : starting) {
      try {
        started.all.add(broker.join());
      } catch (CompletionException e) {
        failure = failure == null ? GyreException.from(e) : failure;
      }
    }
    if (failure != null) {
      started.close();
      throw failure;
    }
    return started;
  }

  /** The first of {@code count} free ports in a row, at {@code from} or soon after. */
  static int freePorts(String host, int from, int count) {
    return IntStream.range(from, from + PORTS_SEARCHED)
        .filter(first -> IntStream.range(first, first + count).allMatch(port -> isFree(host, port)))
        .findFirst()
        // With no port to be had the fault lies elsewhere, and the brokers will name it.
        .orElse(from);
  }

  static boolean isFree(String host, int port) {
    try (var probe = new ServerSocket()) {
      probe.setReuseAddress(true);
      probe.bind(new InetSocketAddress(host, port));
      return true;
    } catch (IOException e) {
      return false;
    }
  }

  /** Waits until each sees all on the ring, so that the first topic is spread over all. */
  void awaitRing() throws InterruptedException {
    Deadline deadline = Deadline.after(JOIN_TIMEOUT);
    List<Integer> ids = all.stream().map(Broker::id).toList();
    for (Broker broker : all) {
      try (Admin admin = Admin.connect(broker.address().toString())) {
        while (!admin.ring().members().stream()
            .filter(MemberInfo::alive)
            .map(MemberInfo::id)
            .toList()
            .containsAll(ids)) {
          if (deadline.remainingNanos() <= 0) {
            throw new CommandException(
                "Not all brokers joined the ring within "
                    + Deadline.format(JOIN_TIMEOUT)
                    + ". With --verbose, the log shows why.");
          }
          Thread.sleep(PAUSE_MILLIS);
        }
      }
    }
  }

  @Override
  public void close() {
    all.stream()
        .map(broker -> CompletableFuture.runAsync(broker::close, OWN_THREAD))
        .toList()
        .forEach(CompletableFuture::join);
  }
}
