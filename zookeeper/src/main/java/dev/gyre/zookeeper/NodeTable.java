package dev.gyre.zookeeper;

import java.util.Collections;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.UUID;
import java.util.function.Function;
import java.util.stream.Stream;

/**
 * The nodes that have been read, by path. Partitions far outnumber the rest, so a topic's list of
 * them is built again only when one has changed. Not thread-safe.
 */
public final class NodeTable {
  private final Map<String, Stored<?>> others = new HashMap<>();
  private final Map<String, PartitionNode> partitionsByPath = new HashMap<>();
  private final Map<UUID, TreeMap<Integer, Stored<PartitionNode>>> partitions = new HashMap<>();
  private final Map<UUID, List<Stored<PartitionNode>>> lists = new HashMap<>();

  public void put(Stored<?> stored) {
    if (stored.node() instanceof PartitionNode partition) {
      partitionsByPath.put(partition.path(), partition);
      partitions
          .computeIfAbsent(partition.topic(), topic -> new TreeMap<>())
          .put(partition.index(), new Stored<>(partition, stored.version()));
      lists.remove(partition.topic());
    } else {
      others.put(stored.node().path(), stored);
    }
  }

  void remove(String path) {
    others.remove(path);
    PartitionNode partition = partitionsByPath.remove(path);
    if (partition != null) {
      partitions.computeIfPresent(
          partition.topic(),
          (topic, byIndex) -> {
            byIndex.remove(partition.index());
            return byIndex.isEmpty() ? null : byIndex;
          });
      lists.remove(partition.topic());
    }
  }

  /** An immutable copy. Throws {@link StoreException} if a node that must exist is missing. */
  public ClusterState state(long generation, long session) {
    Map<Integer, Stored<BindingNode>> bindings = index(BindingNode.class, BindingNode::broker);
    Map<Integer, RegistrationNode> alive = new TreeMap<>();
    for (RegistrationNode broker : all(RegistrationNode.class).map(Stored::node).toList()) {
      Stored<BindingNode> binding = bindings.get(broker.member().id());
      if (binding != null && binding.node().incarnation().equals(broker.incarnation())) {
        alive.merge(broker.member().id(), broker, (a, b) -> b.session() == session ? b : a);
      }
    }

    return new ClusterState(
        generation,
        session,
        only(IdentityNode.class).node().cluster(),
        only(RingNode.class),
        only(SettingsNode.class),
        only(RebalanceNode.class),
        only(ControllerNode.class),
        only(CatalogNode.class),
        bindings,
        Collections.unmodifiableMap(alive),
        index(TopicNode.class, TopicNode::id),
        partitionLists(),
        all(DropNode.class).toList(),
        new Users(
            all(UserCountNode.class).findAny().orElse(null),
            index(UserNode.class, UserNode::name)));
  }

  Snapshot snapshot() {
    return new Snapshot(Map.copyOf(others), partitionLists());
  }

  private Map<UUID, List<Stored<PartitionNode>>> partitionLists() {
    partitions.forEach(
        (topic, byIndex) -> lists.computeIfAbsent(topic, id -> List.copyOf(byIndex.values())));
    return Map.copyOf(lists);
  }

  private <K, T extends Node> Map<K, Stored<T>> index(Class<T> kind, Function<T, K> key) {
    // In an order that is the same in every process, so that plans are too.
    Map<K, Stored<T>> byKey = new LinkedHashMap<>();
    all(kind).forEach(stored -> byKey.put(key.apply(stored.node()), stored));
    return Collections.unmodifiableMap(byKey);
  }

  private <T extends Node> Stream<Stored<T>> all(Class<T> kind) {
    return others.values().stream()
        .filter(stored -> kind.isInstance(stored.node()))
        .map(stored -> new Stored<>(kind.cast(stored.node()), stored.version()));
  }

  private <T extends Node> Stored<T> only(Class<T> kind) {
    return all(kind)
        .findAny()
        .orElseThrow(
            () ->
                StoreException.unusable(
                    "ZooKeeper has lost the cluster's %s. `gyre recover --zookeeper` rebuilds it from the brokers' directories."
                        .formatted(kind.getSimpleName()),
                    null));
  }
}
