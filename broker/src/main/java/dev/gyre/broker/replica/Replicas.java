package dev.gyre.broker.replica;

import static java.util.Objects.requireNonNull;

import dev.gyre.broker.cluster.Led;
import dev.gyre.broker.store.LogStore;
import dev.gyre.protocol.message.PartitionRef;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Keeps this broker's replicas in step with what the cluster says of them. */
public final class Replicas {
  private static final Logger LOG = LoggerFactory.getLogger(Replicas.class);

  private final LogStore store;
  private final Consumer<UUID> confirmDrop;
  private final Map<PartitionRef, Replica> replicas = new ConcurrentHashMap<>();

  /** Drop orders that have been passed to the store, and that the cluster still lists. */
  private final Set<UUID> dropping = new HashSet<>();

  /** {@code confirmDrop} is told of each topic whose files are gone. */
  public Replicas(LogStore store, Consumer<UUID> confirmDrop) {
    this.store = store;
    this.confirmDrop = confirmDrop;
  }

  /**
   * Leads exactly these partitions from now on, and carries the drop orders out. A copy that is in
   * neither stays on disk. One thread calls it, and waits for one sync if there are new partitions.
   */
  public void apply(List<Led> led, Set<UUID> dropOrders) {
    var leading = new HashMap<PartitionRef, Led>();
    led.forEach(one -> leading.put(new PartitionRef(one.topic().id(), one.partition()), one));
    replicas.forEach(
        (partition, replica) -> {
          if (!leading.containsKey(partition)) {
            replica.resign();
          }
        });
    drop(dropOrders);
    if (createMissing(leading)) {
      leading.forEach(this::lead);
    }
  }

  /** Throws {@link GyreException} unless this broker leads the partition. */
  Replica leader(PartitionRef partition) {
    Replica replica = replicas.get(partition);
    if (replica == null || !replica.isLeader()) {
      throw Replica.notLeader();
    }
    return replica;
  }

  /** Returns false if the store has stopped, which stops the broker too. */
  private boolean createMissing(Map<PartitionRef, Led> leading) {
    var missing = new HashMap<PartitionRef, String>();
    leading.forEach(
        (partition, led) -> {
          if (store.find(partition) == null) {
            missing.put(partition, led.topic().name());
          }
        });
    return missing.isEmpty()
        || store.create(missing).handle((done, failure) -> failure == null).join();
  }

  private void lead(PartitionRef partition, Led led) {
    Replica replica =
        replicas.computeIfAbsent(
            partition, unused -> new Replica(requireNonNull(store.find(partition))));
    if (led.leaderEpoch() >= replica.log().lastEpoch()) {
      replica.lead(led);
      return;
    }
    replica.resign();
    LOG.error(
        "{} stays offline: its log has epoch {}, and ZooKeeper is at {}. Was ZooKeeper restored from an old backup?",
        replica.log().name(),
        replica.log().lastEpoch(),
        led.leaderEpoch());
  }

  private void drop(Set<UUID> orders) {
    dropping.retainAll(orders);
    Set<UUID> fresh =
        orders.stream().filter(id -> !dropping.contains(id)).collect(Collectors.toSet());
    if (!fresh.isEmpty()) {
      dropping.addAll(fresh);
      replicas.keySet().removeIf(partition -> fresh.contains(partition.topicId()));
      store.drop(fresh).thenRun(() -> fresh.forEach(confirmDrop));
    }
  }
}
