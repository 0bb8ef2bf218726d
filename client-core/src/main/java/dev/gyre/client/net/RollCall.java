package dev.gyre.client.net;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import dev.gyre.protocol.Address;
import dev.gyre.protocol.message.Ping;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Collectors;

/**
 * Pings brokers to learn which one holds a partition up. A leader that gives no end offset may be
 * well itself, and waiting for a silent follower.
 */
final class RollCall {
  private static final long SILENT_NANOS = MILLISECONDS.toNanos(500);

  private record Call(long sentNanos, CompletableFuture<?> reply) {}

  private final ClusterLink link;
  private final Map<Address, Call> calls = new HashMap<>();

  RollCall(ClusterLink link) {
    this.link = link;
  }

  /** Pings those of the partition's in-sync replicas that it has not pinged yet. */
  void call(Route route, int partition) {
    for (int id : route.partition(partition).inSync()) {
      Address broker = route.brokers().get(id);
      if (broker != null && !calls.containsKey(broker)) {
        calls.put(broker, new Call(System.nanoTime(), link.ask(broker, new Ping())));
      }
    }
  }

  /** A sentence for each silent one among them, each after a space. */
  String silentAmong(Route route, int partition) {
    return route.partition(partition).inSync().stream()
        .filter(
            id -> {
              Call call = calls.get(route.brokers().get(id));
              return call != null
                  && !call.reply.isDone()
                  && System.nanoTime() - call.sentNanos > SILENT_NANOS;
            })
        .map(id -> " Broker %d at %s is silent.".formatted(id, route.brokers().get(id)))
        .collect(Collectors.joining());
  }
}
