package dev.gyre.cli.server;

import dev.gyre.broker.Broker;
import dev.gyre.broker.settings.BrokerSettings;
import dev.gyre.cli.shell.CommandException;
import dev.gyre.client.Admin;
import dev.gyre.client.Credentials;
import dev.gyre.client.net.Deadline;
import dev.gyre.console.Console;
import dev.gyre.protocol.GyreException;
import dev.gyre.protocol.message.RingInfo.MemberInfo;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.Executor;

/** Brokers that start and stop together, each on a thread of its own while it does. */
record DevBrokers(List<Console> consoles) implements AutoCloseable {
  private static final Executor OWN_THREAD = task -> new Thread(task, "gyre-dev").start();
  private static final Duration JOIN_TIMEOUT = Duration.ofMinutes(1);
  private static final long PAUSE_MILLIS = 20;

  /** Starts all of them, or leaves none running and throws the first one's failure. */
  static DevBrokers start(List<BrokerSettings> settings) {
    List<CompletableFuture<Console>> starting =
        settings.stream()
            .map(
                own ->
                    CompletableFuture.supplyAsync(() -> BrokerCommand.startBroker(own), OWN_THREAD))
            .toList();
    var started = new DevBrokers(new ArrayList<>());
    GyreException failure = null;
    for (CompletableFuture<Console> broker : starting) {
      try {
        started.consoles.add(broker.join());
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

  List<Broker> all() {
    return consoles.stream().map(Console::broker).toList();
  }

  /** Waits until each sees all on the ring, so that the first topic is spread over all. */
  void awaitRing(Credentials credentials) throws InterruptedException {
    Deadline deadline = Deadline.after(JOIN_TIMEOUT);
    List<Integer> ids = all().stream().map(Broker::id).toList();
    for (Broker broker : all()) {
      try (Admin admin = Admin.connect(broker.address().toString(), credentials)) {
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
    consoles.stream()
        .map(broker -> CompletableFuture.runAsync(broker::close, OWN_THREAD))
        .toList()
        .forEach(CompletableFuture::join);
  }
}
