package dev.gyre.kafka.admin;

import dev.gyre.broker.access.GuardedAdmin;
import dev.gyre.broker.access.Services;
import dev.gyre.kafka.wire.Call;
import dev.gyre.kafka.wire.Topics;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.apache.kafka.common.message.CreatePartitionsRequestData;
import org.apache.kafka.common.message.CreatePartitionsRequestData.CreatePartitionsTopic;
import org.apache.kafka.common.message.CreatePartitionsResponseData;
import org.apache.kafka.common.message.CreatePartitionsResponseData.CreatePartitionsTopicResult;
import org.apache.kafka.common.protocol.Errors;

/** Adds partitions to topics. */
public record CreatePartitionsApi(Services services, Topics topics) {
  public CompletableFuture<CreatePartitionsResponseData> create(
      CreatePartitionsRequestData request, Call call) {
    GuardedAdmin admin = services.admin().rehearsing(request.validateOnly());
    return Changes.make(
            call,
            request.topics(),
            CreatePartitionsTopic::name,
            topic ->
                topics
                    .catchUp(List.of(topic.name()))
                    .thenCompose(known -> grow(topic, admin, call)),
            (topic, verdict) ->
                new CreatePartitionsTopicResult()
                    .setName(topic.name())
                    .setErrorCode(verdict.code())
                    .setErrorMessage(verdict.message()))
        .thenApply(new CreatePartitionsResponseData()::setResults);
  }

  private CompletableFuture<Verdict> grow(
      CreatePartitionsTopic topic, GuardedAdmin admin, Call call) {
    String refusal = topics.refusal(topic.name(), call);
    if (refusal != null) {
      return Verdict.refuse(Topics.REFUSED_WITH_REASON, refusal);
    }
    // The broker takes the present count for a repeated request. Kafka refuses it.
    if (services
        .view()
        .topic(topic.name())
        .filter(known -> known.partitions() == topic.count())
        .isPresent()) {
      return Verdict.refuse(
          Errors.INVALID_PARTITIONS,
          "%s already has %d partitions.".formatted(topic.name(), topic.count()));
    }
    if (topic.assignments() != null && !topic.assignments().isEmpty()) {
      return Verdict.refuseAssignment();
    }
    return Verdict.on(admin.addPartitions(topic.name(), topic.count()))
        .thenApply(
            verdict ->
                verdict
                    .ofExistingTopic()
                    .recode(Errors.INVALID_REQUEST, Errors.INVALID_PARTITIONS));
  }
}
