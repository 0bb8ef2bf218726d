package dev.gyre.client.net;

import dev.gyre.protocol.Address;
import dev.gyre.protocol.message.FetchEpochs;
import java.util.Collection;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;

/**
 * Finds out cheaply whether topics have new leaders or partitions. A leader that is frozen, cut off
 * or deposed without knowing it never says so, and its connection may look well.
 */
public final class EpochProbe {
  private static final int WATCH_SECONDS = 2;

  private EpochProbe() {}

  /**
   * Probes now and then until the link closes, since no failure tells of added partitions. The
   * supplier is called on the I/O thread.
   */
  public static void watch(ClusterLink link, Supplier<Collection<RouteKeeper>> keepers) {
    link.loop()
        .scheduleWithFixedDelay(
            () -> send(link, keepers.get()), WATCH_SECONDS, WATCH_SECONDS, TimeUnit.SECONDS);
  }

  /** Asks two brokers, and has each keeper look its route up at one that knows more. */
  public static void send(ClusterLink link, Collection<RouteKeeper> keepers) {
    if (keepers.isEmpty()) {
      return;
    }
    for (Address witness : link.rota().witnesses(System.nanoTime())) {
      for (List<RouteKeeper> some : Parts.split(List.copyOf(keepers))) {
        var request =
            new FetchEpochs(some.stream().map(keeper -> keeper.route().topic().id()).toList());
        link.ask(witness, request).thenAccept(reply -> follow(link, witness, some, reply.sums()));
      }
    }
  }

  private static void follow(
      ClusterLink link, Address witness, List<RouteKeeper> keepers, List<Long> sums) {
    for (int i = 0; i < keepers.size(); i++) {
      if (sums.get(i) > keepers.get(i).route().epochSum()) {
        link.rota().askFirst(witness);
        keepers.get(i).lookUp();
      }
    }
  }
}
