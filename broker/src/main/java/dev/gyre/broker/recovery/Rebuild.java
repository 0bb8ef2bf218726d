package dev.gyre.broker.recovery;

import dev.gyre.protocol.message.PartitionRef;
import dev.gyre.zookeeper.BindingNode;
import dev.gyre.zookeeper.CatalogNode;
import dev.gyre.zookeeper.ControllerNode;
import dev.gyre.zookeeper.DropNode;
import dev.gyre.zookeeper.KeptNode;
import dev.gyre.zookeeper.NameNode;
import dev.gyre.zookeeper.Node;
import dev.gyre.zookeeper.PartitionNode;
import dev.gyre.zookeeper.Rewrite;
import dev.gyre.zookeeper.RingNode;
import dev.gyre.zookeeper.Snapshot;
import dev.gyre.zookeeper.TopicNode;
import dev.gyre.zookeeper.UserNode;
import dev.gyre.zookeeper.Vacancy;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.SortedSet;
import java.util.TreeSet;
import java.util.UUID;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The state that ZooKeeper should have, worked out from the directories and from what it has. */
public final class Rebuild {
  private final Evidence evidence;
  private final Roll roll;
  private final List<String> warnings = new ArrayList<>();
  private final List<TopicNode> topics;
  private final List<Node> declarations;
  private final SortedSet<Integer> missing = new TreeSet<>();
  private final List<Partition> partitions = new ArrayList<>();

  /** Those of deleted topics, which tell the controller whom to order to drop them. */
  private final List<PartitionNode> doomed = new ArrayList<>();

  /**
   * One partition's outcome.
   *
   * @param endOffset that of the longest log
   * @param lacking if it stays offline, the brokers that may have had records beyond that
   */
  public record Partition(String topic, PartitionNode node, long endOffset, List<Integer> lacking) {
    /** Whether a copy is known to have every acknowledged record. */
    public boolean isWhole() {
      return Vacancy.PLAIN.equals(node.vacancy());
    }
  }

  /**
   * Plans, and changes nothing.
   *
   * @param found what ZooKeeper holds
   * @param reports at least one
   * @param adopted names under which data that no topic claims is to become a topic
   * @throws GyreException if they do not belong together
   */
  public Rebuild(Snapshot found, List<Report> reports, Set<String> adopted) {
    evidence = new Evidence(found, reports);
    roll = new Roll(evidence);
    topics = Topics.of(evidence, adopted, warnings);
    declarations = Declarations.of(evidence, warnings);
    var succession = new Succession(evidence, roll);
    evidence
        .latest
        .only(RingNode.class)
        .orElseThrow()
        .members()
        .forEach(member -> missing.add(member.id()));
    topics().stream()
        .flatMap(succession::lastKnown)
        .forEach(node -> missing.addAll(node.replicas()));
    missing.removeIf(roll::isPresent);
    for (TopicNode topic : topics) {
      if (Topics.isInUse(topic)) {
        partitions.addAll(succession.of(topic, missing));
      } else {
        succession.lastKnown(topic).forEach(doomed::add);
      }
    }
    warnOfGaps();
  }

  public UUID cluster() {
    return evidence.cluster;
  }

  /** The topics in use, by name. */
  public List<TopicNode> topics() {
    return topics.stream().filter(Topics::isInUse).toList();
  }

  public List<Partition> partitions() {
    return partitions;
  }

  /** The brokers that are on the ring or hold replicas, and whose directories were not given. */
  public SortedSet<Integer> missing() {
    return missing;
  }

  /** The users' names, in order. */
  public List<String> users() {
    return evidence.latest.all(UserNode.class).map(UserNode::name).sorted().toList();
  }

  /** What an operator has to know, in sentences. */
  public List<String> warnings() {
    return warnings;
  }

  /** Whether ZooKeeper lacks anything that the directories know. */
  public boolean isNeeded() {
    Snapshot found = evidence.zookeeper;
    Map<String, PartitionNode> stored =
        found.all(PartitionNode.class).collect(Collectors.toMap(Node::path, node -> node));
    return !found.rebuildingFrom().isEmpty()
        || !evidence.snapshots().allMatch(found::includes)
        || !found.declared().keySet().containsAll(evidence.latest.declared().keySet())
        || !found.all(TopicNode.class).collect(Collectors.toSet()).containsAll(topics)
        || partitions.stream()
            .anyMatch(planned -> isBehind(stored.get(planned.node.path()), planned));
  }

  /**
   * Stores it.
   *
   * @param rewrite the one that found the state that this was planned from
   */
  public void store(Rewrite rewrite, Runnable onProgress) {
    long rebuilds =
        1
            + evidence
                .snapshots()
                .mapToLong(snapshot -> snapshot.stamp().rebuilds())
                .max()
                .orElseThrow();
    rewrite.finish(
        cluster(), nodes(), rebuilds, List.copyOf(evidence.reports.keySet()), onProgress);
  }

  List<Node> nodes() {
    var nodes = new ArrayList<>(declarations);
    nodes.addAll(topics);
    topics().stream().map(NameNode::of).forEach(nodes::add);
    nodes.add(
        new CatalogNode(topics().size(), topics().stream().mapToInt(TopicNode::partitions).sum()));
    partitions.forEach(partition -> nodes.add(partition.node));
    nodes.addAll(doomed);
    evidence.latest.all(DropNode.class).forEach(nodes::add);
    nodes.addAll(roll.bindings());
    long epoch =
        evidence
            .snapshots()
            .flatMap(snapshot -> snapshot.all(ControllerNode.class))
            .mapToLong(ControllerNode::epoch)
            .max()
            .orElse(0);
    nodes.add(new ControllerNode(epoch + PartitionNode.FORGOTTEN_CHANGES, -1, null));
    nodes.addAll(marks());
    return nodes;
  }

  /**
   * Every directory that has been heard may join. One that is missing may join later only if it
   * knows of nothing beyond them.
   */
  private List<KeptNode> marks() {
    return Stream.concat(
            roll.bindings().stream().map(BindingNode::broker),
            evidence
                .snapshots()
                .flatMap(snapshot -> snapshot.all(KeptNode.class))
                .map(KeptNode::broker))
        .distinct()
        .map(broker -> new KeptNode(broker, evidence.latest.stamp()))
        .toList();
  }

  private boolean isBehind(@Nullable PartitionNode stored, Partition planned) {
    if (stored == null) {
      return true;
    }
    Vacancy vacancy = stored.vacancy();
    if (vacancy != null && vacancy.outdated()) {
      return planned.isWhole();
    }
    return evidence.copiesOf(new PartitionRef(stored.topic(), stored.index())).values().stream()
        .anyMatch(
            copy ->
                copy.witness().revision() > stored.revision()
                    || copy.witness().epoch() > stored.leaderEpoch());
  }

  private void warnOfGaps() {
    for (int broker : missing) {
      warnings.add(
          "Broker %d is missing. Any change to topics, settings, users or rights that only it has seen is lost, so check those. If it ran for long after the others had stopped, records may be too."
              .formatted(broker));
    }
    for (int broker : roll.outdated()) {
      warnings.add(
          "The directory of broker %d is not the one that it last ran on, or is an old copy of that. It may lack records."
              .formatted(broker));
    }
  }
}
