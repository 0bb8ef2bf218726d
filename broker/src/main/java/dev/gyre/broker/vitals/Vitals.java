package dev.gyre.broker.vitals;

import dev.gyre.protocol.ErrorCode;
import dev.gyre.zookeeper.ClusterState;
import dev.gyre.zookeeper.PartitionNode;
import dev.gyre.zookeeper.Stored;
import io.netty.util.concurrent.Future;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.LongAdder;

/** The counts of one run of one broker. */
public final class Vitals {
  private final int broker;
  private final Flow total = new Flow();
  private final Map<UUID, Flow> topics = new ConcurrentHashMap<>();
  private final Counts<ErrorCode> refusedBatches = new Counts<>(ErrorCode.class);
  private final Counts<Door> connections = new Counts<>(Door.class);
  private final Counts<Door> refusedConnections = new Counts<>(Door.class);

  private final LongAdder lostSeats = new LongAdder();
  private volatile Timings timings = Timings.NONE;

  // Owned by the cluster's thread.
  private Map<UUID, List<Stored<PartitionNode>>> lastPartitions = Map.of();

  public Vitals(int broker) {
    this.broker = broker;
  }

  public void timeWith(Timings taker) {
    timings = taker;
  }

  public Timings timings() {
    return timings;
  }

  /** Counts a batch that has been acknowledged. */
  public void onReceived(UUID topic, int records, int bytes) {
    total.receive(records, bytes);
    flowOf(topic).receive(records, bytes);
  }

  public void onSent(UUID topic, int bytes) {
    total.sentBytes().add(bytes);
    flowOf(topic).sentBytes().add(bytes);
  }

  /** Counts a connection: as refused, or as open until it closes. */
  public void onConnection(Door door, boolean admitted, Future<?> closed) {
    if (admitted) {
      connections.add(door, 1);
      closed.addListener(done -> connections.add(door, -1));
    } else {
      refusedConnections.add(door, 1);
    }
  }

  /** Forgets deleted topics, and counts the in-sync sets that this broker has dropped out of. */
  public void onCluster(ClusterState state) {
    topics.keySet().retainAll(state.topics().keySet());
    state
        .partitions()
        .forEach((topic, now) -> countLostSeats(lastPartitions.getOrDefault(topic, now), now));
    lastPartitions = state.partitions();
  }

  /** That of all topics, deleted ones included. */
  public Flow total() {
    return total;
  }

  public Flow flowOf(UUID topic) {
    Flow known = topics.get(topic);
    return known != null ? known : topics.computeIfAbsent(topic, unused -> new Flow());
  }

  public Counts<ErrorCode> refusedBatches() {
    return refusedBatches;
  }

  /** Those that are open now. */
  public Counts<Door> connections() {
    return connections;
  }

  public Counts<Door> refusedConnections() {
    return refusedConnections;
  }

  public long lostSeats() {
    return lostSeats.sum();
  }

  /** A replica that has moved away has lost nothing. */
  private void countLostSeats(List<Stored<PartitionNode>> before, List<Stored<PartitionNode>> now) {
    for (int i = 0; i < Math.min(before.size(), now.size()); i++) {
      PartitionNode was = before.get(i).node();
      PartitionNode is = now.get(i).node();
      if (was.index() == is.index()
          && was.seatOf(broker) != null
          && is.seatOf(broker) == null
          && is.replicas().contains(broker)) {
        lostSeats.increment();
      }
    }
  }
}
