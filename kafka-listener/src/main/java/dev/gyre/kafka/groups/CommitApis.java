package dev.gyre.kafka.groups;

import dev.gyre.broker.access.GuardedAssemblies;
import dev.gyre.broker.group.Assemblies;
import dev.gyre.broker.group.Assemblies.Mark;
import dev.gyre.broker.group.Generation;
import dev.gyre.kafka.wire.Call;
import dev.gyre.kafka.wire.Codes;
import dev.gyre.kafka.wire.Notices;
import dev.gyre.kafka.wire.Topics;
import dev.gyre.protocol.ErrorCode;
import dev.gyre.protocol.Groups;
import dev.gyre.protocol.GyreException;
import dev.gyre.protocol.message.PartitionRef;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import org.apache.kafka.clients.consumer.internals.ConsumerProtocol;
import org.apache.kafka.common.message.OffsetCommitRequestData;
import org.apache.kafka.common.message.OffsetCommitResponseData;
import org.apache.kafka.common.message.OffsetCommitResponseData.OffsetCommitResponsePartition;
import org.apache.kafka.common.message.OffsetCommitResponseData.OffsetCommitResponseTopic;
import org.apache.kafka.common.message.OffsetDeleteRequestData;
import org.apache.kafka.common.message.OffsetDeleteResponseData;
import org.apache.kafka.common.message.OffsetDeleteResponseData.OffsetDeleteResponsePartition;
import org.apache.kafka.common.message.OffsetDeleteResponseData.OffsetDeleteResponseTopic;
import org.apache.kafka.common.protocol.Errors;
import org.apache.kafka.common.protocol.types.SchemaException;

/** Stores and deletes groups' offsets. */
public record CommitApis(GuardedAssemblies groups, Topics topics, Notices notices) {
  private static final int MAX_NOTE_CHARS = 4096;

  public CompletableFuture<OffsetCommitResponseData> commit(
      OffsetCommitRequestData request, Call call) {
    var caller =
        new Assemblies.Caller(
            request.memberId(),
            MemberApis.instanceOf(request.groupInstanceId()),
            request.generationIdOrMemberEpoch());
    var reply = new OffsetCommitResponseData();
    var marks = new ArrayList<Mark>();
    var answers = new ArrayList<OffsetCommitResponsePartition>();
    for (var topic : request.topics()) {
      var topicReply = new OffsetCommitResponseTopic().setName(topic.name());
      reply.topics().add(topicReply);
      boolean refused =
          !groups.mayCommit(request.groupId(), caller, topic.name())
              || topics.refusal(topic.name(), call) != null;
      for (var part : topic.partitions()) {
        var answer = new OffsetCommitResponsePartition().setPartitionIndex(part.partitionIndex());
        topicReply.partitions().add(answer);
        String note = Objects.requireNonNullElse(part.committedMetadata(), "");
        Optional<PartitionRef> partition = topics.lookUp(topic.name(), part.partitionIndex());
        if (refused) {
          answer.setErrorCode(Topics.REFUSED.code());
        } else if (partition.isEmpty() || note.length() > MAX_NOTE_CHARS) {
          answer.setErrorCode(
              (partition.isEmpty()
                      ? Errors.UNKNOWN_TOPIC_OR_PARTITION
                      : Errors.OFFSET_METADATA_TOO_LARGE)
                  .code());
        } else {
          marks.add(
              new Mark(partition.get(), part.committedOffset(), part.committedLeaderEpoch(), note));
          answers.add(answer);
        }
      }
    }
    return groups
        .commit(request.groupId(), caller, marks)
        .handle(
            (done, failure) -> {
              short error = notices.ofGroup(call, request.groupId(), failure);
              // A refusal of the group comes before any of a topic.
              (error == Errors.GROUP_AUTHORIZATION_FAILED.code()
                      ? reply.topics().stream().flatMap(topic -> topic.partitions().stream())
                      : answers.stream())
                  .forEach(
                      answer ->
                          answer.setErrorCode(
                              error == Errors.GROUP_MAX_SIZE_REACHED.code()
                                  ? Errors.INVALID_COMMIT_OFFSET_SIZE.code()
                                  : error));
              return reply;
            });
  }

  public CompletableFuture<OffsetDeleteResponseData> delete(
      OffsetDeleteRequestData request, Call call) {
    String group = request.groupId();
    return groups
        .describe(group)
        .thenApply(
            summary -> {
              Groups.checkName(group);
              return summary;
            })
        .thenCompose(
            summary ->
                summary.isEmpty()
                    ? CompletableFuture.completedFuture(
                        new OffsetDeleteResponseData()
                            .setErrorCode(Errors.GROUP_ID_NOT_FOUND.code()))
                    : delete(request, subscribedTopics(summary.get().generation())))
        .exceptionally(
            failure -> new OffsetDeleteResponseData().setErrorCode(Codes.ofGroup(failure)));
  }

  private CompletableFuture<OffsetDeleteResponseData> delete(
      OffsetDeleteRequestData request, Predicate<String> subscribed) {
    var reply = new OffsetDeleteResponseData();
    var marks = new ArrayList<Mark>();
    for (var topic : request.topics()) {
      var topicReply = new OffsetDeleteResponseTopic().setName(topic.name());
      reply.topics().add(topicReply);
      for (var part : topic.partitions()) {
        Optional<PartitionRef> partition = topics.lookUp(topic.name(), part.partitionIndex());
        Errors error =
            partition.isEmpty()
                ? topics.absenceOf(topic.name())
                : subscribed.test(topic.name()) ? Errors.GROUP_SUBSCRIBED_TO_TOPIC : Errors.NONE;
        topicReply
            .partitions()
            .add(
                new OffsetDeleteResponsePartition()
                    .setPartitionIndex(part.partitionIndex())
                    .setErrorCode(error.code()));
        partition.filter(known -> error == Errors.NONE).ifPresent(known -> marks.add(none(known)));
      }
    }
    return groups.forceOffsets(request.groupId(), marks).thenApply(done -> reply);
  }

  /** A member whose subscription cannot be read may be reading any topic. */
  private static Predicate<String> subscribedTopics(Generation generation) {
    if (!generation.members().isEmpty()
        && !generation.kind().equals(ConsumerProtocol.PROTOCOL_TYPE)) {
      throw new GyreException(
          ErrorCode.GROUP_ACTIVE, "The group has members that are not consumers.");
    }
    try {
      return generation.members().stream()
              .map(member -> ByteBuffer.wrap(member.methods().get(0).wishes().array()))
              .flatMap(wishes -> ConsumerProtocol.deserializeSubscription(wishes).topics().stream())
              .collect(Collectors.toSet())
          ::contains;
    } catch (SchemaException unreadable) {
      return topic -> true;
    }
  }

  private static Mark none(PartitionRef partition) {
    return new Mark(partition, Groups.NO_OFFSET, -1, "");
  }
}
