package dev.gyre.kafka.groups;

import dev.gyre.broker.access.GuardedAssemblies;
import dev.gyre.broker.group.Assemblies.Mark;
import dev.gyre.kafka.wire.Call;
import dev.gyre.kafka.wire.Codes;
import dev.gyre.kafka.wire.Parts;
import dev.gyre.kafka.wire.Topics;
import dev.gyre.protocol.Groups;
import dev.gyre.protocol.message.PartitionRef;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;
import org.apache.kafka.common.message.OffsetFetchRequestData;
import org.apache.kafka.common.message.OffsetFetchRequestData.OffsetFetchRequestGroup;
import org.apache.kafka.common.message.OffsetFetchRequestData.OffsetFetchRequestTopics;
import org.apache.kafka.common.message.OffsetFetchResponseData;
import org.apache.kafka.common.message.OffsetFetchResponseData.OffsetFetchResponseGroup;
import org.apache.kafka.common.message.OffsetFetchResponseData.OffsetFetchResponsePartition;
import org.apache.kafka.common.message.OffsetFetchResponseData.OffsetFetchResponsePartitions;
import org.apache.kafka.common.message.OffsetFetchResponseData.OffsetFetchResponseTopic;
import org.apache.kafka.common.message.OffsetFetchResponseData.OffsetFetchResponseTopics;
import org.apache.kafka.common.protocol.Errors;

/** Reads groups' offsets. */
public record OffsetFetchApi(GuardedAssemblies groups, Topics topics) {
  private static final int FIRST_FETCH_WITH_ERROR = 2;
  private static final int FIRST_FETCH_WITH_GROUPS = 8;

  public CompletableFuture<OffsetFetchResponseData> fetch(
      OffsetFetchRequestData request, Call call) {
    if (call.version() >= FIRST_FETCH_WITH_GROUPS) {
      return Parts.answerAll(request.groups(), this::fetch)
          .thenApply(new OffsetFetchResponseData()::setGroups);
    }
    var group =
        new OffsetFetchRequestGroup()
            .setGroupId(request.groupId())
            .setTopics(
                request.topics() == null
                    ? null
                    : request.topics().stream()
                        .map(
                            topic ->
                                new OffsetFetchRequestTopics()
                                    .setName(topic.name())
                                    .setPartitionIndexes(topic.partitionIndexes()))
                        .toList());
    return fetch(group).thenApply(answer -> toOldForm(group, answer, call.version()));
  }

  private CompletableFuture<OffsetFetchResponseGroup> fetch(OffsetFetchRequestGroup group) {
    var reply = new OffsetFetchResponseGroup().setGroupId(group.groupId());
    return groups
        .offsets(group.groupId())
        .thenCombine(
            topics.catchUp(
                group.topics() == null
                    ? List.of()
                    : group.topics().stream().map(OffsetFetchRequestTopics::name).toList()),
            (marks, known) ->
                reply.setTopics(
                    (group.topics() == null ? topicsOf(marks.keySet()) : group.topics())
                        .stream().map(topic -> answer(topic, marks)).toList()))
        .exceptionally(failure -> reply.setErrorCode(Codes.ofGroup(failure)));
  }

  private List<OffsetFetchRequestTopics> topicsOf(Set<PartitionRef> partitions) {
    var byName = new TreeMap<String, OffsetFetchRequestTopics>();
    partitions.stream()
        .sorted(Comparator.comparingInt(PartitionRef::partition))
        .forEach(
            partition ->
                topics
                    .nameOf(partition)
                    .ifPresent(
                        name ->
                            byName
                                .computeIfAbsent(
                                    name, unused -> new OffsetFetchRequestTopics().setName(name))
                                .partitionIndexes()
                                .add(partition.partition())));
    return List.copyOf(byName.values());
  }

  private OffsetFetchResponseTopics answer(
      OffsetFetchRequestTopics topic, Map<PartitionRef, Mark> marks) {
    var reply = new OffsetFetchResponseTopics().setName(topic.name());
    Errors error = topics.isHidden(topic.name()) ? Errors.TOPIC_AUTHORIZATION_FAILED : Errors.NONE;
    for (int index : topic.partitionIndexes()) {
      var answer =
          new OffsetFetchResponsePartitions()
              .setPartitionIndex(index)
              .setCommittedOffset(Groups.NO_OFFSET)
              .setErrorCode(error.code());
      topics
          .lookUp(topic.name(), index)
          .map(marks::get)
          .ifPresent(
              mark ->
                  answer
                      .setCommittedOffset(mark.offset())
                      .setCommittedLeaderEpoch(mark.leaderEpoch())
                      .setMetadata(mark.note()));
      reply.partitions().add(answer);
    }
    return reply;
  }

  /** The oldest version has no error but each partition's. */
  private OffsetFetchResponseData toOldForm(
      OffsetFetchRequestGroup asked, OffsetFetchResponseGroup answer, short version) {
    boolean spread = version < FIRST_FETCH_WITH_ERROR && answer.errorCode() != 0;
    List<OffsetFetchResponseTopics> answered =
        spread
            ? asked.topics().stream().map(topic -> answer(topic, Map.of())).toList()
            : answer.topics();
    return new OffsetFetchResponseData()
        .setErrorCode(answer.errorCode())
        .setTopics(
            answered.stream()
                .map(
                    topic ->
                        new OffsetFetchResponseTopic()
                            .setName(topic.name())
                            .setPartitions(
                                topic.partitions().stream()
                                    .map(
                                        part ->
                                            new OffsetFetchResponsePartition()
                                                .setPartitionIndex(part.partitionIndex())
                                                .setCommittedOffset(part.committedOffset())
                                                .setCommittedLeaderEpoch(
                                                    part.committedLeaderEpoch())
                                                .setMetadata(part.metadata())
                                                .setErrorCode(
                                                    spread ? answer.errorCode() : part.errorCode()))
                                    .toList()))
                .toList());
  }
}
