package dev.gyre.kafka.admin;

import dev.gyre.broker.access.GuardedView;
import dev.gyre.broker.access.Services;
import dev.gyre.broker.cluster.ClusterAdmin;
import dev.gyre.broker.cluster.Topic;
import dev.gyre.kafka.wire.Brokers;
import dev.gyre.kafka.wire.Call;
import dev.gyre.kafka.wire.Topics;
import dev.gyre.protocol.ErrorCode;
import dev.gyre.protocol.Groups;
import dev.gyre.protocol.GyreException;
import dev.gyre.protocol.message.PartitionInfo;
import dev.gyre.protocol.message.TopicInfo;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import org.apache.kafka.common.Uuid;
import org.apache.kafka.common.message.MetadataRequestData;
import org.apache.kafka.common.message.MetadataRequestData.MetadataRequestTopic;
import org.apache.kafka.common.message.MetadataResponseData;
import org.apache.kafka.common.message.MetadataResponseData.MetadataResponseBroker;
import org.apache.kafka.common.message.MetadataResponseData.MetadataResponsePartition;
import org.apache.kafka.common.message.MetadataResponseData.MetadataResponseTopic;
import org.apache.kafka.common.protocol.Errors;
import org.jspecify.annotations.Nullable;

/**
 * Says who leads what. An elastic topic is described to whoever names it, so that a producer gets
 * as far as a reply that can say why it is refused.
 */
public record MetadataApi(Services services, Brokers brokers, Topics topics) {
  public CompletableFuture<MetadataResponseData> metadata(MetadataRequestData request, Call call) {
    CompletableFuture<List<MetadataResponseTopic>> described;
    if (request.topics() == null || (call.version() == 0 && request.topics().isEmpty())) {
      Set<Integer> live = brokers.live().keySet();
      described =
          CompletableFuture.completedFuture(
              services.view().metadata(List.of()).topics().stream()
                  .filter(topic -> topics.isListed(topic.name()))
                  .map(topic -> describe(topic, live))
                  .toList());
    } else {
      described =
          find(request.topics().stream().distinct().toList(), request.allowAutoTopicCreation());
    }
    return described.thenApply(
        found -> {
          var reply =
              new MetadataResponseData()
                  .setClusterId(brokers.clusterId())
                  .setControllerId(brokers.controller());
          brokers
              .live()
              .values()
              .forEach(
                  node ->
                      reply
                          .brokers()
                          .add(
                              new MetadataResponseBroker()
                                  .setNodeId(node.id())
                                  .setHost(node.host())
                                  .setPort(node.port())
                                  .setRack(node.rack())));
          reply.topics().addAll(found);
          return reply;
        });
  }

  /**
   * All the names go in one question, since any that this broker does not know costs a trip to
   * ZooKeeper.
   */
  private CompletableFuture<List<MetadataResponseTopic>> find(
      List<MetadataRequestTopic> wanted, boolean create) {
    List<String> names =
        wanted.stream()
            .map(MetadataRequestTopic::name)
            .filter(
                name -> name != null && ClusterAdmin.isTopicName(name) && !topics.isHidden(name))
            .toList();
    CompletableFuture<?> known =
        names.isEmpty()
            ? CompletableFuture.completedFuture(null)
            : services.admin().metadata(names, create);
    return known.handle(
        (metadata, failure) -> {
          GuardedView view = services.view();
          Set<Integer> live = brokers.live().keySet();
          return wanted.stream().map(topic -> describe(topic, view, live, failure)).toList();
        });
  }

  private MetadataResponseTopic describe(
      MetadataRequestTopic wanted,
      GuardedView view,
      Set<Integer> live,
      @Nullable Throwable failure) {
    boolean byId = !Uuid.ZERO_UUID.equals(wanted.topicId()) || wanted.name() == null;
    Optional<Topic> topic =
        byId ? view.topic(Topics.idOf(wanted.topicId())) : view.topic(wanted.name());
    if (topic.isPresent()) {
      return describe(view.describe(topic.get()), live);
    }
    var missing = new MetadataResponseTopic().setName(wanted.name()).setTopicId(wanted.topicId());
    if (byId) {
      return missing.setName(null).setErrorCode(Errors.UNKNOWN_TOPIC_ID.code());
    }
    if (topics.isHidden(wanted.name())) {
      return missing.setErrorCode(Errors.TOPIC_AUTHORIZATION_FAILED.code());
    }
    if (!ClusterAdmin.isTopicName(wanted.name())) {
      return missing.setErrorCode(Errors.INVALID_TOPIC_EXCEPTION.code());
    }
    if (failure == null) {
      return missing.setErrorCode(Errors.UNKNOWN_TOPIC_OR_PARTITION.code());
    }
    return missing.setErrorCode(
        GyreException.from(failure).code() == ErrorCode.LIMIT_EXCEEDED
            ? Errors.INVALID_REPLICATION_FACTOR.code()
            : Errors.LEADER_NOT_AVAILABLE.code());
  }

  private static MetadataResponseTopic describe(TopicInfo topic, Set<Integer> live) {
    var reply =
        new MetadataResponseTopic()
            .setName(topic.name())
            .setTopicId(Topics.idOf(topic.id()))
            .setIsInternal(topic.name().equals(Groups.TOPIC));
    for (PartitionInfo partition : topic.partitions()) {
      boolean led = live.contains(partition.leader());
      reply
          .partitions()
          .add(
              new MetadataResponsePartition()
                  .setErrorCode((led ? Errors.NONE : Errors.LEADER_NOT_AVAILABLE).code())
                  .setPartitionIndex(partition.id())
                  .setLeaderId(led ? partition.leader() : -1)
                  .setLeaderEpoch(partition.leaderEpoch())
                  .setReplicaNodes(partition.replicas())
                  .setIsrNodes(partition.inSync())
                  .setOfflineReplicas(
                      partition.replicas().stream()
                          .filter(broker -> !live.contains(broker))
                          .toList()));
    }
    return reply;
  }
}
