package dev.gyre.broker.access;

import dev.gyre.broker.cluster.ClusterView;
import dev.gyre.broker.cluster.Topic;
import dev.gyre.broker.cluster.TopicSetup;
import dev.gyre.broker.controller.Standing;
import dev.gyre.broker.settings.ClusterSettings;
import dev.gyre.protocol.message.ListTopics;
import dev.gyre.protocol.message.Metadata;
import dev.gyre.protocol.message.Right;
import dev.gyre.protocol.message.RingInfo;
import dev.gyre.protocol.message.TopicInfo;
import dev.gyre.zookeeper.RegistrationNode;
import java.util.List;
import java.util.Optional;
import java.util.UUID;

/**
 * A {@link ClusterView} in which the topics that the caller may not see do not exist. Brokers, the
 * ring and the cluster's settings name no topic, and are for every user. Immutable.
 */
public final class GuardedView {
  private final Rights rights;
  private final ClusterView view;

  GuardedView(Rights rights, ClusterView view) {
    this.rights = rights;
    this.view = view;
  }

  public Optional<Topic> topic(String name) {
    return view.topic(name).filter(this::sees);
  }

  public Optional<Topic> topic(UUID id) {
    return view.topic(id).filter(this::sees);
  }

  public TopicInfo describe(Topic topic) {
    return view.describe(seen(topic));
  }

  public TopicSetup setupOf(Topic topic) {
    return view.setupOf(seen(topic));
  }

  public int replicasOf(Topic topic) {
    return view.replicasOf(seen(topic));
  }

  /** As {@link ClusterView#epochSum}. */
  public long epochSum(UUID topic) {
    return topic(topic).isPresent() ? view.epochSum(topic) : -1;
  }

  /** As {@link ClusterView#metadata}. */
  public Metadata metadata(List<String> names) {
    return filter(rights, view.metadata(names));
  }

  /**
   * The topics that a pattern can match, which are those that the caller may read. The digest is of
   * those alone, so it changes with the caller's rights, and tells nothing of other topics.
   */
  public ListTopics.Reply topicNames(long knownDigest) {
    return rights.isUnlimited()
        ? view.topicNames(knownDigest)
        : view.topicNames(knownDigest, name -> rights.mayTopic(Right.READ, name));
  }

  /** The live brokers, and no topics. */
  public Metadata brokers() {
    return view.brokers();
  }

  /** The brokers that are registered, less those whose ports refuse connections. */
  public List<RegistrationNode> reachableBrokers() {
    Standing standing = view.standing();
    return standing.state().alive().values().stream()
        .filter(broker -> !standing.isRefusing(broker.member().id()))
        .toList();
  }

  public RingInfo ring() {
    return view.ring();
  }

  public ClusterSettings settings() {
    return view.settings();
  }

  public UUID clusterId() {
    return view.standing().state().clusterId();
  }

  static Metadata filter(Rights rights, Metadata all) {
    return rights.seesCluster()
        ? all
        : new Metadata(
            all.clusterId(),
            all.controllerId(),
            all.brokers(),
            all.topics().stream().filter(topic -> rights.seesTopic(topic.name())).toList());
  }

  /** Whether the topic is there, and is not for the caller to see. */
  boolean hides(UUID topic) {
    return view.topic(topic).isPresent() && topic(topic).isEmpty();
  }

  private boolean sees(Topic topic) {
    return rights.seesTopic(topic.name());
  }

  private Topic seen(Topic topic) {
    rights.requireSight(topic.name());
    return topic;
  }
}
