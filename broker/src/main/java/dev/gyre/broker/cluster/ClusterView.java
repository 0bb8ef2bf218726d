package dev.gyre.broker.cluster;

import dev.gyre.broker.controller.Inquest;
import dev.gyre.broker.controller.Standing;
import dev.gyre.broker.settings.ClusterSettings;
import dev.gyre.broker.settings.Scope;
import dev.gyre.broker.settings.TopicSettings;
import dev.gyre.protocol.Groups;
import dev.gyre.protocol.message.BrokerInfo;
import dev.gyre.protocol.message.FetchEpochs;
import dev.gyre.protocol.message.ListTopics;
import dev.gyre.protocol.message.Metadata;
import dev.gyre.protocol.message.PartitionInfo;
import dev.gyre.protocol.message.PartitionRef;
import dev.gyre.protocol.message.RingInfo;
import dev.gyre.protocol.message.TopicInfo;
import dev.gyre.ring.Lineage;
import dev.gyre.zookeeper.BindingNode;
import dev.gyre.zookeeper.ClusterState;
import dev.gyre.zookeeper.ControllerNode;
import dev.gyre.zookeeper.PartitionNode;
import dev.gyre.zookeeper.Stored;
import dev.gyre.zookeeper.TopicNode;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.UUID;
import java.util.function.Predicate;
import java.util.stream.Stream;

/**
 * The cluster as this broker last saw it. Immutable. A topic shows once all its partitions are
 * placed, and so do the partitions that are added to it. A topic's absence is no order to delete
 * its data: only {@link #dropOrders()} is.
 */
public final class ClusterView {
  private final Standing standing;
  private final ClusterState state;
  private final ClusterSettings settings;
  private final Map<UUID, Topic> byId = new HashMap<>();
  private final Map<String, Topic> byName = new TreeMap<>();
  private final Map<UUID, Long> epochSums = new HashMap<>();
  private final Set<UUID> dropOrders;
  private final long topicDigest;

  ClusterView(Standing standing, Set<UUID> dropOrders) {
    this.standing = standing;
    this.state = standing.state();
    this.settings = standing.settings();
    this.dropOrders = dropOrders;
    Map<Map<String, String>, TopicSettings> parsed = new HashMap<>();
    for (TopicNode node : state.topicsAt(TopicNode.Stage.IN_USE).map(Stored::node).toList()) {
      Lineage lineage = state.lineageOf(node);
      if (lineage.size() == 0) {
        continue;
      }
      Topic topic =
          new Topic(
              node.name(),
              node.id(),
              lineage,
              parsed.computeIfAbsent(node.settings(), TopicSettings::stored));
      byId.put(topic.id(), topic);
      byName.put(topic.name(), topic);
      epochSums.put(
          topic.id(),
          partitionsOf(topic).mapToLong(PartitionNode::leaderEpoch).sum()
              + lineage.size()
              + lineage.ends().size());
    }
    topicDigest = digestOf(byId.values());
  }

  public Standing standing() {
    return standing;
  }

  public Optional<Topic> topic(UUID id) {
    return Optional.ofNullable(byId.get(id));
  }

  public Optional<Topic> topic(String name) {
    return Optional.ofNullable(byName.get(name));
  }

  /** What {@link FetchEpochs} asks for, or -1 if there is no such topic. */
  public long epochSum(UUID topic) {
    return epochSums.getOrDefault(topic, -1L);
  }

  /** The brokers besides this one that hold a partition. */
  public List<BindingNode> otherReplicas(PartitionRef partition, int self) {
    return state.partitions().getOrDefault(partition.topicId(), List.of()).stream()
        .map(Stored::node)
        .filter(node -> node.index() == partition.partition())
        .flatMap(node -> node.replicas().stream())
        .filter(broker -> broker != self)
        .map(standing::binding)
        .toList();
  }

  /** The deleted topics whose data this broker must remove, and then confirm. */
  public Set<UUID> dropOrders() {
    return dropOrders;
  }

  public ClusterSettings settings() {
    return settings;
  }

  /** The live brokers, and those of the named topics that exist; with no names, every topic. */
  public Metadata metadata(List<String> names) {
    Stream<Topic> topics =
        names.isEmpty()
            ? byName.values().stream()
            : names.stream().distinct().flatMap(name -> topic(name).stream());
    return metadataOf(topics);
  }

  /** The names of the users' topics, unless the asker has them. */
  public ListTopics.Reply topicNames(long knownDigest) {
    return listing(byName.values(), topicDigest, knownDigest);
  }

  /** The same for the topics that pass a test. */
  public ListTopics.Reply topicNames(long knownDigest, Predicate<String> test) {
    List<Topic> some = byName.values().stream().filter(topic -> test.test(topic.name())).toList();
    return listing(some, digestOf(some), knownDigest);
  }

  private static ListTopics.Reply listing(Collection<Topic> topics, long digest, long knownDigest) {
    return new ListTopics.Reply(
        digest,
        digest == knownDigest
            ? List.of()
            : topics.stream().map(Topic::name).filter(name -> !name.equals(Groups.TOPIC)).toList());
  }

  /** Ids are random, and none is used twice. */
  private static long digestOf(Collection<Topic> topics) {
    return 1 + topics.stream().mapToLong(topic -> topic.id().getLeastSignificantBits()).sum();
  }

  /** The live brokers, and no topics. */
  public Metadata brokers() {
    return metadataOf(Stream.empty());
  }

  private Metadata metadataOf(Stream<Topic> topics) {
    ControllerNode controller = state.controller().node();
    return new Metadata(
        state.clusterId(),
        state.isAlive(controller.broker(), controller.incarnation()) ? controller.broker() : -1,
        state.alive().values().stream()
            .map(broker -> new BrokerInfo(broker.member().id(), broker.host(), broker.port()))
            .toList(),
        topics.map(this::describe).toList());
  }

  /** The ring, and what each member holds. */
  public RingInfo ring() {
    return RingReport.now(standing);
  }

  ClusterState state() {
    return state;
  }

  /** Whether the topic is stored, but does not show yet with all its partitions. */
  boolean isPlacing(UUID topic) {
    Stored<TopicNode> stored = state.topics().get(topic);
    return stored != null
        && stored.node().stage() == TopicNode.Stage.IN_USE
        && !state.isPlaced(stored.node());
  }

  public TopicSetup setupOf(Topic topic) {
    return TopicSetup.of(nodeOf(topic).settings());
  }

  /** The count that was asked for, which moves may not have reached yet. */
  public int replicasOf(Topic topic) {
    return nodeOf(topic).replicas();
  }

  private TopicNode nodeOf(Topic topic) {
    return Objects.requireNonNull(state.topics().get(topic.id())).node();
  }

  public TopicInfo describe(Topic topic) {
    TopicNode node = nodeOf(topic);
    return new TopicInfo(
        topic.name(),
        topic.id(),
        topic.settings().maxRecordBytes(),
        Scope.TOPIC.withDefaults(node.settings()),
        partitionsOf(topic).map(this::describe).toList(),
        topic.lineage());
  }

  private Stream<PartitionNode> partitionsOf(Topic topic) {
    return state.partitions().getOrDefault(topic.id(), List.of()).stream()
        .limit(topic.partitions())
        .map(Stored::node);
  }

  private PartitionInfo describe(PartitionNode partition) {
    // A copy that is still being made is not missing.
    List<Integer> replicas =
        partition.replicas().stream().filter(broker -> !partition.isCopiedTo(broker)).toList();
    return new PartitionInfo(
        partition.index(),
        standing.servingLeader(partition),
        partition.leaderEpoch(),
        replicas,
        standing.wholeMembers(partition),
        problemOf(partition));
  }

  private String problemOf(PartitionNode partition) {
    if (standing.servingLeader(partition) == PartitionNode.NO_LEADER) {
      return Inquest.of(standing, partition).explain();
    }
    return partition.inSync().size() >= partition.minInSync()
        ? ""
        : "It takes no writes until %d replicas are in sync. Start its brokers, with empty directories if need be, or lower the topic's min-in-sync."
            .formatted(partition.minInSync());
  }
}
