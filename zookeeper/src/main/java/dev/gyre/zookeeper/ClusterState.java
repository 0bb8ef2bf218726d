package dev.gyre.zookeeper;

import java.util.Collection;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.UUID;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Everything that one session has read. It is not an atomic snapshot: it may hold part of a
 * transaction that was in flight. Acting on it is safe because every write is conditional.
 *
 * @param generation rises whenever the mirror returns a different state
 * @param session the session that read it
 * @param alive by broker id, the registration of each broker's current incarnation; that of the
 *     reading session where there are two
 * @param partitions by topic, those that have a node, in order of index
 */
public record ClusterState(
    long generation,
    long session,
    UUID clusterId,
    Stored<RingNode> ring,
    Stored<SettingsNode> settings,
    Stored<ControllerNode> controller,
    Stored<CatalogNode> catalog,
    Map<Integer, Stored<BindingNode>> bindings,
    Map<Integer, RegistrationNode> alive,
    Map<UUID, Stored<TopicNode>> topics,
    Map<UUID, List<Stored<PartitionNode>>> partitions,
    List<Stored<DropNode>> drops) {

  /** Sorts nodes into a state. Throws {@link StoreException} if one that must exist is missing. */
  public static ClusterState of(long generation, long session, Collection<Stored<?>> nodes) {
    Map<Integer, Stored<BindingNode>> bindings = new HashMap<>();
    all(nodes, BindingNode.class).forEach(stored -> bindings.put(stored.node().broker(), stored));

    Map<Integer, RegistrationNode> alive = new TreeMap<>();
    for (Stored<RegistrationNode> stored : all(nodes, RegistrationNode.class).toList()) {
      RegistrationNode broker = stored.node();
      Stored<BindingNode> binding = bindings.get(broker.member().id());
      if (binding != null && binding.node().incarnation().equals(broker.incarnation())) {
        alive.merge(broker.member().id(), broker, (a, b) -> b.session() == session ? b : a);
      }
    }

    Map<UUID, Stored<TopicNode>> topics = new HashMap<>();
    all(nodes, TopicNode.class).forEach(stored -> topics.put(stored.node().id(), stored));
    Map<UUID, List<Stored<PartitionNode>>> partitions =
        all(nodes, PartitionNode.class)
            .sorted(Comparator.comparingInt(stored -> stored.node().index()))
            .collect(
                Collectors.groupingBy(
                    stored -> stored.node().topic(), Collectors.toUnmodifiableList()));

    return new ClusterState(
        generation,
        session,
        only(nodes, IdentityNode.class).node().cluster(),
        only(nodes, RingNode.class),
        only(nodes, SettingsNode.class),
        only(nodes, ControllerNode.class),
        only(nodes, CatalogNode.class),
        Collections.unmodifiableMap(bindings),
        Collections.unmodifiableMap(alive),
        Collections.unmodifiableMap(topics),
        Collections.unmodifiableMap(partitions),
        all(nodes, DropNode.class).toList());
  }

  public Stream<Stored<TopicNode>> topicsAt(TopicNode.Stage stage) {
    return topics.values().stream().filter(topic -> topic.node().stage() == stage);
  }

  /** The topic in use that has this name. */
  public Optional<Stored<TopicNode>> topic(String name) {
    return topicsAt(TopicNode.Stage.IN_USE)
        .filter(topic -> topic.node().name().equals(name))
        .findAny();
  }

  public List<Stored<PartitionNode>> partitionsOf(TopicNode topic) {
    return partitions.getOrDefault(topic.id(), List.of());
  }

  /** The partitions of the topics at this stage. */
  public Stream<Stored<PartitionNode>> partitionsAt(TopicNode.Stage stage) {
    return topicsAt(stage).flatMap(topic -> partitionsOf(topic.node()).stream());
  }

  /** Whether every partition of the topic has its node. */
  public boolean isPlaced(TopicNode topic) {
    return partitionsOf(topic).size() == topic.partitions();
  }

  /** Whether this incarnation of the broker is its current one, and is registered. */
  public boolean isAlive(int broker, @Nullable UUID incarnation) {
    RegistrationNode registration = alive.get(broker);
    return registration != null && registration.incarnation().equals(incarnation);
  }

  /** Whether the broker's binding names this incarnation, registered or not. */
  public boolean isCurrent(int broker, UUID incarnation) {
    Stored<BindingNode> binding = bindings.get(broker);
    return binding != null && binding.node().incarnation().equals(incarnation);
  }

  /**
   * Whether the broker is on the ring, and this incarnation leads every partition that it should.
   */
  public boolean isAdmitted(int broker, UUID incarnation) {
    return isAlive(broker, incarnation)
        && ring.node().has(broker)
        && partitionsAt(TopicNode.Stage.IN_USE)
            .map(Stored::node)
            .filter(partition -> partition.inSync().contains(broker))
            .allMatch(partition -> isAlive(partition.leader(), partition.leaderIncarnation()));
  }

  private static <T extends Node> Stream<Stored<T>> all(
      Collection<Stored<?>> nodes, Class<T> kind) {
    return nodes.stream()
        .filter(stored -> kind.isInstance(stored.node()))
        .map(stored -> new Stored<>(kind.cast(stored.node()), stored.version()));
  }

  private static <T extends Node> Stored<T> only(Collection<Stored<?>> nodes, Class<T> kind) {
    return all(nodes, kind)
        .findAny()
        .orElseThrow(
            () ->
                StoreException.unusable(
                    "ZooKeeper has lost the cluster's %s. Restore ZooKeeper's data."
                        .formatted(kind.getSimpleName()),
                    null));
  }
}
