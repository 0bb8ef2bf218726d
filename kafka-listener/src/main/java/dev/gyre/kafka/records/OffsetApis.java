package dev.gyre.kafka.records;

import dev.gyre.broker.access.Services;
import dev.gyre.broker.replica.Bounds;
import dev.gyre.kafka.wire.Call;
import dev.gyre.kafka.wire.Codes;
import dev.gyre.kafka.wire.Parts;
import dev.gyre.kafka.wire.Topics;
import dev.gyre.protocol.GyreException;
import dev.gyre.protocol.message.ListOffsets;
import dev.gyre.protocol.message.PartitionRef;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import org.apache.kafka.common.message.ListOffsetsRequestData;
import org.apache.kafka.common.message.ListOffsetsRequestData.ListOffsetsPartition;
import org.apache.kafka.common.message.ListOffsetsResponseData;
import org.apache.kafka.common.message.ListOffsetsResponseData.ListOffsetsPartitionResponse;
import org.apache.kafka.common.message.ListOffsetsResponseData.ListOffsetsTopicResponse;
import org.apache.kafka.common.message.OffsetForLeaderEpochRequestData;
import org.apache.kafka.common.message.OffsetForLeaderEpochRequestData.OffsetForLeaderPartition;
import org.apache.kafka.common.message.OffsetForLeaderEpochResponseData;
import org.apache.kafka.common.message.OffsetForLeaderEpochResponseData.EpochEndOffset;
import org.apache.kafka.common.message.OffsetForLeaderEpochResponseData.OffsetForLeaderTopicResult;
import org.apache.kafka.common.protocol.Errors;

/** Finds offsets by time and by leader epoch. */
public record OffsetApis(Services services, Topics topics) {
  private static final long LATEST = -1;
  private static final long EARLIEST = -2;
  private static final int FIRST_VERSION_WITH_EPOCH = 4;

  public CompletableFuture<ListOffsetsResponseData> listOffsets(
      ListOffsetsRequestData request, Call call) {
    return Parts.answerAll(
            request.topics(),
            topic ->
                Parts.answerAll(topic.partitions(), wanted -> find(topic.name(), wanted, call))
                    .thenApply(
                        answers ->
                            new ListOffsetsTopicResponse()
                                .setName(topic.name())
                                .setPartitions(answers)))
        .thenApply(new ListOffsetsResponseData()::setTopics);
  }

  public CompletableFuture<OffsetForLeaderEpochResponseData> endOfEpoch(
      OffsetForLeaderEpochRequestData request, Call call) {
    var reply = new OffsetForLeaderEpochResponseData();
    request
        .topics()
        .forEach(
            topic ->
                reply
                    .topics()
                    .add(
                        new OffsetForLeaderTopicResult()
                            .setTopic(topic.topic())
                            .setPartitions(
                                topic.partitions().stream()
                                    .map(wanted -> endOf(topic.topic(), wanted, call))
                                    .toList())));
    return CompletableFuture.completedFuture(reply);
  }

  private CompletableFuture<ListOffsetsPartitionResponse> find(
      String topic, ListOffsetsPartition wanted, Call call) {
    var answer = new ListOffsetsPartitionResponse().setPartitionIndex(wanted.partitionIndex());
    if (topics.refusal(topic, call) != null) {
      return CompletableFuture.completedFuture(answer.setErrorCode(Topics.REFUSED.code()));
    }
    long time = wanted.timestamp();
    try {
      PartitionRef partition = topics.find(topic, wanted.partitionIndex());
      Errors error =
          time < EARLIEST
              ? Errors.UNSUPPORTED_VERSION
              : Topics.checkEpoch(wanted.currentLeaderEpoch(), services.reads().bounds(partition));
      if (error != Errors.NONE) {
        return CompletableFuture.completedFuture(answer.setErrorCode(error.code()));
      }
      Executor searchers = call.wire().searchers();
      return services
          .reads()
          .offsets(
              new ListOffsets(
                  List.of(partition),
                  time < 0 ? ListOffsets.NO_TIME : time,
                  time == EARLIEST ? 0 : ListOffsets.TRUE_END),
              searchers)
          .thenApplyAsync(
              found -> fill(answer, partition, time, found.get(0), call.version()),
              time < 0 ? Runnable::run : searchers)
          .exceptionally(failure -> answer.setErrorCode(Codes.of(failure)));
    } catch (GyreException refusal) {
      return CompletableFuture.completedFuture(answer.setErrorCode(Codes.of(refusal)));
    }
  }

  private ListOffsetsPartitionResponse fill(
      ListOffsetsPartitionResponse answer,
      PartitionRef partition,
      long time,
      ListOffsets.Offsets found,
      short version) {
    if (found.failure() != null) {
      throw found.failure().toException();
    }
    if (time >= 0 && found.atTime() == found.end()) {
      return answer;
    }
    long offset = time == EARLIEST ? found.start() : time == LATEST ? found.end() : found.atTime();
    if (version >= FIRST_VERSION_WITH_EPOCH) {
      answer.setLeaderEpoch(services.reads().bounds(partition).epochAt(offset));
    }
    return answer
        .setTimestamp(time < 0 ? -1 : services.reads().timestampAt(partition, offset))
        .setOffset(offset);
  }

  private EpochEndOffset endOf(String topic, OffsetForLeaderPartition wanted, Call call) {
    var answer = new EpochEndOffset().setPartition(wanted.partition());
    if (topics.refusal(topic, call) != null) {
      return answer.setErrorCode(Topics.REFUSED.code());
    }
    try {
      Bounds bounds = services.reads().bounds(topics.find(topic, wanted.partition()));
      int epoch = wanted.leaderEpoch();
      answer.setErrorCode(Topics.checkEpoch(wanted.currentLeaderEpoch(), bounds).code());
      return answer.errorCode() != 0 || epoch < 0 || epoch > bounds.leaderEpoch()
          ? answer
          : answer.setLeaderEpoch(bounds.floor(epoch)).setEndOffset(bounds.endOf(epoch));
    } catch (GyreException refusal) {
      return answer.setErrorCode(Codes.of(refusal));
    }
  }
}
