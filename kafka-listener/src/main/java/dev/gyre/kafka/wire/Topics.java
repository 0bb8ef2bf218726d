package dev.gyre.kafka.wire;

import dev.gyre.broker.access.Services;
import dev.gyre.broker.cluster.ClusterAdmin;
import dev.gyre.broker.cluster.Topic;
import dev.gyre.broker.replica.Bounds;
import dev.gyre.broker.settings.Text;
import dev.gyre.protocol.ErrorCode;
import dev.gyre.protocol.Groups;
import dev.gyre.protocol.GyreException;
import dev.gyre.protocol.message.PartitionRef;
import dev.gyre.protocol.message.Right;
import java.util.List;
import java.util.Optional;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import org.apache.kafka.common.Uuid;
import org.apache.kafka.common.protocol.Errors;
import org.jspecify.annotations.Nullable;

/** Kafka's names for topics and partitions and Gyre's, and which topics its clients may use. */
public record Topics(Services services, Notices notices) {
  /** Refuses a topic in a reply that has a message. Clients pass that on, and do not retry. */
  public static final Errors REFUSED_WITH_REASON = Errors.INVALID_TOPIC_EXCEPTION;

  /**
   * Refuses it in any other. After any code but this, Java's consumer looks offsets up for ever.
   */
  public static final Errors REFUSED = Errors.TOPIC_AUTHORIZATION_FAILED;

  /** Why the client may not use the topic, which is also logged. Null if it may. */
  public @Nullable String refusal(String name, Call call) {
    if (!isElastic(name)) {
      return null;
    }
    String reason =
        "%s is elastic, and Kafka's clients cannot use it: they compute partitions themselves, and would break the order of keys. Use Gyre's clients, or a topic that is not elastic."
            .formatted(name);
    notices.refuse(call, "topic " + name, reason);
    return reason;
  }

  /** The same for a write or a fetch, which for a while keeps the topic from being made elastic. */
  public @Nullable String use(String name, Call call) {
    String refusal = refusal(name, call);
    if (refusal == null) {
      services.traffic().noteKafkaClient(name);
    }
    return refusal;
  }

  /**
   * Whether the caller has no right to the name. The services treat such a topic as missing, and
   * Kafka's clients have to hear that it is forbidden, whether it exists or not.
   */
  public boolean isHidden(String name) {
    return !services.rights().seesTopic(name);
  }

  /** What to answer where {@link #lookUp} finds nothing. */
  public Errors absenceOf(String name) {
    return isHidden(name) ? Errors.TOPIC_AUTHORIZATION_FAILED : Errors.UNKNOWN_TOPIC_OR_PARTITION;
  }

  /** As this broker last saw it. */
  public Optional<PartitionRef> lookUp(String topic, int index) {
    return services
        .view()
        .topic(topic)
        .filter(known -> index >= 0 && index < known.partitions())
        .map(known -> new PartitionRef(known.id(), index));
  }

  /** The same, but it throws {@link GyreException} if it is hidden or missing. */
  public PartitionRef find(String topic, int index) {
    services.rights().requireSight(topic);
    return lookUp(topic, index)
        .orElseThrow(
            () ->
                new GyreException(
                    ErrorCode.UNKNOWN_PARTITION,
                    "There is no partition %d of %s.".formatted(index, Text.quote(topic))));
  }

  /**
   * Completes once this broker knows all of the topics that exist. Before that, their absence means
   * nothing.
   */
  public CompletableFuture<?> catchUp(List<String> names) {
    List<String> missing =
        names.stream()
            .filter(name -> !isHidden(name))
            .filter(name -> services.view().topic(name).isEmpty() && ClusterAdmin.isTopicName(name))
            .toList();
    return missing.isEmpty()
        ? CompletableFuture.completedFuture(null)
        : services.admin().metadata(missing, false);
  }

  /** Empty for a topic that is gone, or is not listed. */
  public Optional<String> nameOf(PartitionRef partition) {
    return services.view().topic(partition.topicId()).map(Topic::name).filter(this::isListed);
  }

  /** Patterns and tools go on to use all that is listed, and one refusal would fail them whole. */
  public boolean isListed(String name) {
    return !isElastic(name)
        && (!name.equals(Groups.TOPIC) || services.rights().mayTopic(Right.READ, name));
  }

  private boolean isElastic(String name) {
    return services.view().topic(name).filter(topic -> topic.settings().elastic()).isPresent();
  }

  /** What is wrong with the leader epoch that a client believes in. It may name none. */
  public static Errors checkEpoch(int believed, Bounds bounds) {
    if (believed < 0 || believed == bounds.leaderEpoch()) {
      return Errors.NONE;
    }
    return believed < bounds.leaderEpoch()
        ? Errors.FENCED_LEADER_EPOCH
        : Errors.UNKNOWN_LEADER_EPOCH;
  }

  public static Uuid idOf(UUID id) {
    return new Uuid(id.getMostSignificantBits(), id.getLeastSignificantBits());
  }

  public static UUID idOf(Uuid id) {
    return new UUID(id.getMostSignificantBits(), id.getLeastSignificantBits());
  }
}
