package dev.gyre.kafka.records;

import dev.gyre.broker.replica.AppendService;
import dev.gyre.broker.server.Services;
import dev.gyre.kafka.wire.Call;
import dev.gyre.kafka.wire.Codes;
import dev.gyre.kafka.wire.Topics;
import dev.gyre.protocol.ErrorCode;
import dev.gyre.protocol.GyreException;
import dev.gyre.protocol.batch.RecordBatch;
import dev.gyre.protocol.message.Failure;
import dev.gyre.protocol.message.PartitionRef;
import dev.gyre.protocol.message.Produce.Outcome;
import java.nio.ByteBuffer;
import java.security.SecureRandom;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashSet;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import org.apache.kafka.common.message.InitProducerIdRequestData;
import org.apache.kafka.common.message.InitProducerIdResponseData;
import org.apache.kafka.common.message.ProduceRequestData;
import org.apache.kafka.common.message.ProduceRequestData.PartitionProduceData;
import org.apache.kafka.common.message.ProduceResponseData;
import org.apache.kafka.common.message.ProduceResponseData.PartitionProduceResponse;
import org.apache.kafka.common.message.ProduceResponseData.TopicProduceResponse;
import org.apache.kafka.common.protocol.Errors;
import org.apache.kafka.common.record.internal.MemoryRecords;
import org.jspecify.annotations.Nullable;

/**
 * One connection's writes. Whatever {@code acks} asks for, a record gets its topic's durability.
 */
public final class ProduceApi {
  private static final SecureRandom RANDOM = new SecureRandom();

  private final Services services;
  private final Topics topics;

  /** The partitions whose last batch on this connection was refused for a reason that may pass. */
  private final Set<PartitionRef> interrupted = new HashSet<>();

  private CompletableFuture<?> previous = CompletableFuture.completedFuture(null);

  public ProduceApi(Services services, Topics topics) {
    this.services = services;
    this.topics = topics;
  }

  /** Ids are random, as those of Gyre's own producers are, so nothing has to hand them out. */
  public static CompletableFuture<InitProducerIdResponseData> initProducerId(
      InitProducerIdRequestData request, Call call) {
    var reply = new InitProducerIdResponseData();
    return CompletableFuture.completedFuture(
        request.transactionalId() == null
            ? reply.setProducerId(RANDOM.nextLong() & Long.MAX_VALUE)
            : reply
                .setProducerEpoch((short) -1)
                .setErrorCode(Errors.TRANSACTIONAL_ID_AUTHORIZATION_FAILED.code()));
  }

  public CompletableFuture<ProduceResponseData> produce(ProduceRequestData request, Call call) {
    var reply = new ProduceResponseData();
    var writes = new ArrayList<AppendService.Write>();
    var answers = new ArrayList<PartitionProduceResponse>();
    for (ProduceRequestData.TopicProduceData topic : request.topicData()) {
      var topicReply = new TopicProduceResponse().setName(topic.name());
      reply.responses().add(topicReply);
      for (PartitionProduceData part : topic.partitionData()) {
        var answer = new PartitionProduceResponse().setIndex(part.index()).setBaseOffset(-1);
        topicReply.partitionResponses().add(answer);
        AppendService.Write write = toWrite(request, topic.name(), part, answer);
        if (write != null) {
          writes.add(write);
          answers.add(answer);
        }
      }
    }
    if (request.acks() == 0) {
      call.answerNothing();
    }
    // In order, since what a refusal means depends on the one before.
    CompletableFuture<ProduceResponseData> answered =
        services
            .appends()
            .append(writes)
            .exceptionally(
                stopped ->
                    Collections.nCopies(
                        writes.size(),
                        Outcome.refused(
                            new GyreException(
                                ErrorCode.UNCOMMITTED, String.valueOf(Codes.messageOf(stopped))))))
            .thenCombineAsync(
                previous.exceptionally(closing -> null),
                (outcomes, earlier) -> {
                  for (int i = 0; i < writes.size(); i++) {
                    fill(answers.get(i), writes.get(i), outcomes.get(i));
                  }
                  return request.acks() == 0 ? requireSuccess(reply) : reply;
                },
                call.wire().channel().eventLoop());
    previous = answered;
    return answered;
  }

  /** Null if it has put a refusal in the answer instead. */
  private AppendService.@Nullable Write toWrite(
      ProduceRequestData request,
      String topic,
      PartitionProduceData part,
      PartitionProduceResponse answer) {
    if (request.acks() < -1 || request.acks() > 1) {
      answer.setErrorCode(Errors.INVALID_REQUIRED_ACKS.code());
      return null;
    }
    try {
      return new AppendService.Write(
          topics.find(topic, part.index()),
          part.records() instanceof MemoryRecords records
              ? records.buffer()
              : ByteBuffer.allocate(0));
    } catch (GyreException unknown) {
      answer.setErrorCode(Codes.of(unknown)).setErrorMessage(unknown.getMessage());
      return null;
    }
  }

  private void fill(PartitionProduceResponse answer, AppendService.Write write, Outcome outcome) {
    PartitionRef partition = write.partition();
    Failure failure = outcome.failure();
    answer.setBaseOffset(outcome.baseOffset()).setLogStartOffset(startOf(partition));
    if (failure == null) {
      interrupted.remove(partition);
      return;
    }
    Errors error =
        switch (failure.code()) {
          // A client that is told "unknown" starts its sequence afresh, and one that is told "out
          // of order" first sends the batch before again.
          case UNKNOWN_PRODUCER ->
              interrupted.contains(partition)
                  ? Errors.OUT_OF_ORDER_SEQUENCE_NUMBER
                  : Errors.UNKNOWN_PRODUCER_ID;
          case INVALID_REQUEST -> Errors.INVALID_RECORD;
          case CORRUPT_BATCH -> faultOf(write.batch());
          default -> Codes.of(failure.code());
        };
    if (failure.code().isPassing()) {
      interrupted.add(partition);
    }
    answer.setErrorCode(error.code()).setErrorMessage(failure.message());
  }

  /** Clients send a batch again that was damaged on its way, and not one that was made wrong. */
  private static Errors faultOf(ByteBuffer refused) {
    Errors fault = Errors.INVALID_RECORD;
    try {
      RecordBatch batch = RecordBatch.at(refused, refused.position());
      fault = Errors.CORRUPT_MESSAGE;
      batch.verifyChecksum();
      return Errors.INVALID_RECORD;
    } catch (GyreException e) {
      return fault;
    }
  }

  private long startOf(PartitionRef partition) {
    try {
      return services.reads().bounds(partition).start();
    } catch (GyreException notLeader) {
      return -1;
    }
  }

  /** Closing the connection is the only way to tell a client that expects no reply. */
  private static ProduceResponseData requireSuccess(ProduceResponseData reply) {
    reply.responses().stream()
        .flatMap(topic -> topic.partitionResponses().stream())
        .filter(answer -> answer.errorCode() != 0)
        .findFirst()
        .ifPresent(
            refused -> {
              throw new GyreException(
                  ErrorCode.INVALID_REQUEST,
                  "A write with acks=0 was refused. " + refused.errorMessage());
            });
    return reply;
  }
}
