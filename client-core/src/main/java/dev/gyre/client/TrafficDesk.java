package dev.gyre.client;

import static java.util.concurrent.TimeUnit.NANOSECONDS;

import dev.gyre.client.net.ClusterLink;
import dev.gyre.client.net.Deadline;
import dev.gyre.client.net.Route;
import dev.gyre.protocol.Address;
import dev.gyre.protocol.message.FetchTraffic;
import dev.gyre.protocol.message.PartitionInfo;
import dev.gyre.protocol.message.PartitionTraffic;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;

/** Asks a topic's leaders for its traffic, and waits for none longer than {@code silence}. */
record TrafficDesk(ClusterLink link, Deadline deadline, Duration silence) {

  TopicTraffic measure(String topic) {
    Route route = link.retry(deadline, () -> link.lookUp(topic, false));
    Map<Integer, PartitionTraffic> measured = link.once(deadline, () -> askLeaders(route));
    return new TopicTraffic(
        topic,
        route.topic().settings(),
        route.brokers().keySet().stream().sorted().toList(),
        route.topic().partitions().stream()
            .filter(info -> !route.lineage().isSealed(info.id()))
            .map(info -> describe(info, measured))
            .toList());
  }

  private CompletableFuture<Map<Integer, PartitionTraffic>> askLeaders(Route route) {
    var measured = new ConcurrentHashMap<Integer, PartitionTraffic>();
    return CompletableFuture.allOf(
            Set.copyOf(route.owners().values()).stream()
                .map(leader -> ask(route, leader, measured))
                .toArray(CompletableFuture<?>[]::new))
        .orTimeout(silence.toNanos(), NANOSECONDS)
        .handle((all, failure) -> new HashMap<>(measured));
  }

  private CompletableFuture<Void> ask(
      Route route, Address leader, Map<Integer, PartitionTraffic> into) {
    return link.connection(leader)
        .thenCompose(connection -> connection.request(new FetchTraffic(route.topic().id())))
        .thenAccept(
            reply ->
                reply.partitions().stream()
                    .filter(traffic -> leader.equals(route.owner(traffic.partition().partition())))
                    .forEach(traffic -> into.put(traffic.partition().partition(), traffic)));
  }

  private static TopicTraffic.Partition describe(
      PartitionInfo info, Map<Integer, PartitionTraffic> measured) {
    PartitionTraffic traffic = measured.get(info.id());
    if (traffic != null) {
      return new TopicTraffic.Partition(
          info.id(), info.leader(), traffic.bytesPerSecond(), traffic.heavyKeys(), null);
    }
    return new TopicTraffic.Partition(
        info.id(),
        info.leader(),
        -1,
        List.of(),
        info.leader() < 0
            ? info.problem()
            : "Broker %d gave no measurement.".formatted(info.leader()));
  }
}
