package dev.gyre.zookeeper;

import dev.gyre.ring.Lineage;
import dev.gyre.ring.Reshape;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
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
    Stored<RebalanceNode> rebalance,
    Stored<ControllerNode> controller,
    Stored<CatalogNode> catalog,
    Map<Integer, Stored<BindingNode>> bindings,
    Map<Integer, RegistrationNode> alive,
    Map<UUID, Stored<TopicNode>> topics,
    Map<UUID, List<Stored<PartitionNode>>> partitions,
    List<Stored<DropNode>> drops,
    Users users) {

  public Stream<Stored<TopicNode>> topicsAt(TopicNode.Stage stage) {
    return topics.values().stream().filter(topic -> topic.node().stage() == stage);
  }

  /** The topic in use that has this name. */
  public Optional<Stored<TopicNode>> topic(String name) {
    return topicsAt(TopicNode.Stage.IN_USE)
        .filter(topic -> topic.node().name().equals(name))
        .findAny();
  }

  /** Of the topics in use other than the named one, one that has the most replicas. */
  public Optional<TopicNode> widestTopicBut(String name) {
    return topicsAt(TopicNode.Stage.IN_USE)
        .map(Stored::node)
        .filter(topic -> !topic.name().equals(name))
        .max(Comparator.comparingInt(TopicNode::replicas));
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
    return placedCount(topic) == topic.partitions();
  }

  /**
   * How many partitions the topic has for its users: the highest count that it has been given whose
   * partitions all have their nodes, or 0. So it rises in whole steps, and never falls.
   */
  public int placedCount(TopicNode topic) {
    List<Stored<PartitionNode>> nodes = partitionsOf(topic);
    return Stream.concat(topic.earlierCounts().stream(), Stream.of(topic.partitions()))
        .filter(count -> count <= nodes.size() && nodes.get(count - 1).node().index() == count - 1)
        .reduce(0, Math::max);
  }

  /**
   * The descent of the partitions that {@link #placedCount} counts, and the ends that their leaders
   * have stored.
   */
  public Lineage lineageOf(TopicNode topic) {
    int placed = placedCount(topic);
    int count = topic.roots();
    if (placed <= count) {
      return Lineage.of(placed);
    }
    List<Stored<PartitionNode>> nodes = partitionsOf(topic);
    var reshapes = new ArrayList<Reshape>();
    var ends = new HashMap<Integer, Long>();
    while (count < placed) {
      Reshape reshape = topic.reshapes().get(reshapes.size());
      reshapes.add(reshape);
      count += reshape.childCount();
      for (int parent : reshape.parents()) {
        Seal seal = nodes.get(parent).node().seal();
        if (seal != null && !seal.equals(Seal.ORDERED)) {
          ends.put(parent, seal.end());
        }
      }
    }
    return Lineage.of(topic.roots(), reshapes, ends);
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
}
