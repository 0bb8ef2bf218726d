package dev.gyre.kafka.admin;

import dev.gyre.broker.access.GuardedAdmin;
import dev.gyre.broker.access.GuardedView;
import dev.gyre.broker.access.Services;
import dev.gyre.broker.cluster.TopicSetup;
import dev.gyre.kafka.wire.Call;
import dev.gyre.kafka.wire.Topics;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.apache.kafka.common.Uuid;
import org.apache.kafka.common.message.CreateTopicsRequestData;
import org.apache.kafka.common.message.CreateTopicsRequestData.CreatableTopic;
import org.apache.kafka.common.message.CreateTopicsResponseData;
import org.apache.kafka.common.message.CreateTopicsResponseData.CreatableTopicConfigs;
import org.apache.kafka.common.message.CreateTopicsResponseData.CreatableTopicResult;
import org.apache.kafka.common.message.DeleteTopicsRequestData;
import org.apache.kafka.common.message.DeleteTopicsRequestData.DeleteTopicState;
import org.apache.kafka.common.message.DeleteTopicsResponseData;
import org.apache.kafka.common.message.DeleteTopicsResponseData.DeletableTopicResult;
import org.apache.kafka.common.protocol.Errors;

/** Creates and deletes topics. */
public record TopicApis(Services services) {
  private static final int DEFAULT_COUNT = -1;

  public CompletableFuture<CreateTopicsResponseData> create(
      CreateTopicsRequestData request, Call call) {
    GuardedAdmin admin = services.admin().rehearsing(request.validateOnly());
    return Changes.make(
            call,
            request.topics(),
            CreatableTopic::name,
            topic -> create(topic, admin),
            (topic, verdict) -> created(topic, verdict, request.validateOnly()))
        .thenApply(
            results -> {
              var reply = new CreateTopicsResponseData();
              reply.topics().addAll(results);
              return reply;
            });
  }

  public CompletableFuture<DeleteTopicsResponseData> delete(
      DeleteTopicsRequestData request, Call call) {
    List<DeleteTopicState> wanted = new ArrayList<>(request.topics());
    request.topicNames().forEach(name -> wanted.add(new DeleteTopicState().setName(name)));
    GuardedView before = services.view();
    return Changes.make(
            call,
            wanted,
            topic -> topic,
            this::delete,
            (topic, verdict) -> deleted(topic, verdict, before))
        .thenApply(
            results -> {
              var reply = new DeleteTopicsResponseData();
              reply.responses().addAll(results);
              return reply;
            });
  }

  private static CompletableFuture<Verdict> create(CreatableTopic topic, GuardedAdmin admin) {
    if (!topic.assignments().isEmpty()) {
      return Verdict.refuseAssignment();
    }
    int partitions = topic.numPartitions();
    int replicas = topic.replicationFactor();
    if (replicas < 1 && replicas != DEFAULT_COUNT) {
      return refuseCount(Errors.INVALID_REPLICATION_FACTOR, replicas, "replicas");
    }
    if (partitions < 1 && partitions != DEFAULT_COUNT) {
      return refuseCount(Errors.INVALID_PARTITIONS, partitions, "partitions");
    }
    return Verdict.on(
        admin.createTopic(
            topic.name(), Math.max(partitions, 0), Math.max(replicas, 0), setupOf(topic)));
  }

  private static CompletableFuture<Verdict> refuseCount(Errors error, int count, String noun) {
    return Verdict.refuse(
        error,
        "A topic cannot have %d %s. Use 1 or more, or -1 for the default.".formatted(count, noun));
  }

  private static TopicSetup setupOf(CreatableTopic topic) {
    return Change.replace(
        TopicSetup.NONE,
        topic.configs().stream().map(config -> Change.set(config.name(), config.value())).toList());
  }

  private CreatableTopicResult created(CreatableTopic topic, Verdict verdict, boolean rehearsed) {
    var result =
        new CreatableTopicResult()
            .setName(topic.name())
            .setErrorCode(verdict.code())
            .setErrorMessage(verdict.message());
    if (!verdict.isDone()) {
      return result;
    }
    GuardedView view = services.view();
    if (!rehearsed) {
      view.topic(topic.name()).ifPresent(made -> result.setTopicId(Topics.idOf(made.id())));
    }
    int replicas =
        topic.replicationFactor() > 0
            ? topic.replicationFactor()
            : view.settings().defaultReplicas();
    return result
        .setNumPartitions(
            topic.numPartitions() > 0 ? topic.numPartitions() : view.settings().defaultPartitions())
        .setReplicationFactor((short) replicas)
        .setConfigs(
            Described.topic(setupOf(topic), replicas).stream()
                .map(
                    config ->
                        new CreatableTopicConfigs()
                            .setName(config.name())
                            .setValue(config.value())
                            .setConfigSource(config.source().id()))
                .toList());
  }

  private CompletableFuture<Verdict> delete(DeleteTopicState topic) {
    boolean byName = topic.name() != null;
    if (byName != topic.topicId().equals(Uuid.ZERO_UUID)) {
      return Verdict.refuse(Errors.INVALID_REQUEST, "Give either a topic's name or its id.");
    }
    return byName
        ? Verdict.on(services.admin().deleteTopic(topic.name())).thenApply(Verdict::ofExistingTopic)
        : Verdict.on(services.admin().deleteTopic(Topics.idOf(topic.topicId())))
            .thenApply(
                verdict ->
                    verdict.recode(Errors.UNKNOWN_TOPIC_OR_PARTITION, Errors.UNKNOWN_TOPIC_ID));
  }

  private static DeletableTopicResult deleted(
      DeleteTopicState topic, Verdict verdict, GuardedView before) {
    var result =
        new DeletableTopicResult()
            .setName(topic.name())
            .setTopicId(topic.topicId())
            .setErrorCode(verdict.code())
            .setErrorMessage(verdict.message());
    if (verdict.isDone()) {
      (topic.name() == null
              ? before.topic(Topics.idOf(topic.topicId()))
              : before.topic(topic.name()))
          .ifPresent(gone -> result.setName(gone.name()).setTopicId(Topics.idOf(gone.id())));
    }
    return result;
  }
}
