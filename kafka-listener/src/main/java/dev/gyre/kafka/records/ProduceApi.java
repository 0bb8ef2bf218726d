package dev.gyre.kafka.records;

import dev.gyre.broker.access.Services;
import dev.gyre.broker.replica.AppendService;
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
import java.time.InstantSource;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.regex.Pattern;
import org.apache.kafka.common.errors.RetriableException;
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
  /**
   * The clients that are known to have one leader at a time. Others, such as Java's, write to a new
   * one while batches are still on their way to the old, so no connection sees all of their
   * backlog.
   */
  private static final Pattern LIBRDKAFKA = Pattern.compile("librdkafka|confluent-kafka-.*");

  private final Services services;
  private final Topics topics;
  private final InstantSource clock;
  private final Backlogs backlogs = new Backlogs();

  private CompletableFuture<?> previous = CompletableFuture.completedFuture(null);

  /** A batch on its way to the log. It has no place if it has no producer. */
  private record Part(
      AppendService.Write write, Backlogs.@Nullable Place place, PartitionProduceResponse answer) {}

  public ProduceApi(Services services, Topics topics, InstantSource clock) {
    this.services = services;
    this.topics = topics;
    this.clock = clock;
  }

  public CompletableFuture<InitProducerIdResponseData> initProducerId(
      InitProducerIdRequestData request) {
    var reply = new InitProducerIdResponseData();
    return CompletableFuture.completedFuture(
        request.transactionalId() == null
            ? reply.setProducerId(ProducerIds.issue(clock.millis()))
            : reply
                .setProducerEpoch((short) -1)
                .setErrorCode(Errors.TRANSACTIONAL_ID_AUTHORIZATION_FAILED.code()));
  }

  public CompletableFuture<ProduceResponseData> produce(ProduceRequestData request, Call call) {
    var reply = new ProduceResponseData();
    var parts = new ArrayList<Part>();
    for (ProduceRequestData.TopicProduceData topic : request.topicData()) {
      var topicReply = new TopicProduceResponse().setName(topic.name());
      reply.responses().add(topicReply);
      String refusal = topics.use(topic.name(), call);
      for (PartitionProduceData data : topic.partitionData()) {
        var answer = new PartitionProduceResponse().setIndex(data.index()).setBaseOffset(-1);
        topicReply.partitionResponses().add(answer);
        if (request.acks() < -1 || request.acks() > 1) {
          answer.setErrorCode(Errors.INVALID_REQUIRED_ACKS.code());
        } else if (refusal != null) {
          backlogs.doubt(clock.millis());
          answer.setErrorCode(Topics.REFUSED_WITH_REASON.code()).setErrorMessage(refusal);
        } else {
          admit(topic.name(), data, answer, call).ifPresent(parts::add);
        }
      }
    }
    if (request.acks() == 0) {
      call.answerNothing();
    }
    // In order, since what a refusal means depends on the one before.
    CompletableFuture<ProduceResponseData> answered =
        services
            .writes()
            .append(parts.stream().map(Part::write).toList())
            .exceptionally(
                stopped ->
                    Collections.nCopies(
                        parts.size(),
                        Outcome.refused(
                            new GyreException(
                                ErrorCode.UNCOMMITTED, String.valueOf(Codes.messageOf(stopped))))))
            .thenCombineAsync(
                previous.exceptionally(closing -> null),
                (outcomes, earlier) -> {
                  for (int i = 0; i < parts.size(); i++) {
                    fill(parts.get(i), outcomes.get(i));
                  }
                  // A client that is told to wait does not take the wait for a dead broker.
                  reply.setThrottleTimeMs(
                      (int) Math.min(Integer.MAX_VALUE, services.intake().delay().toMillis()));
                  return request.acks() == 0 ? requireSuccess(reply) : reply;
                },
                call.wire().channel().eventLoop());
    previous = answered;
    return answered;
  }

  /** Empty if it has put a refusal in the answer instead. */
  private Optional<Part> admit(
      String topic, PartitionProduceData data, PartitionProduceResponse answer, Call call) {
    long nowMillis = clock.millis();
    ByteBuffer bytes =
        data.records() instanceof MemoryRecords records ? records.buffer() : ByteBuffer.allocate(0);
    try {
      PartitionRef partition = topics.find(topic, data.index());
      Backlogs.Place place = placeOf(partition, bytes, nowMillis);
      boolean mayResume =
          place != null && place.mayResume() && LIBRDKAFKA.matcher(call.software()).matches();
      return Optional.of(
          new Part(new AppendService.Write(partition, bytes, mayResume), place, answer));
    } catch (GyreException unknown) {
      backlogs.doubt(nowMillis);
      answer.setErrorCode(Codes.of(unknown)).setErrorMessage(unknown.getMessage());
      return Optional.empty();
    }
  }

  private Backlogs.@Nullable Place placeOf(
      PartitionRef partition, ByteBuffer bytes, long nowMillis) {
    try {
      RecordBatch batch = RecordBatch.at(bytes, bytes.position());
      return batch.producerId() == RecordBatch.NO_PRODUCER
          ? null
          : backlogs.add(partition, batch, nowMillis);
    } catch (GyreException malformed) {
      backlogs.doubt(nowMillis);
      return null;
    }
  }

  private void fill(Part part, Outcome outcome) {
    Backlogs.Place place = part.place;
    Failure failure = outcome.failure();
    part.answer
        .setBaseOffset(outcome.baseOffset())
        .setLogStartOffset(startOf(part.write.partition()));
    if (failure == null) {
      if (place != null) {
        place.onStored();
      }
      return;
    }
    Errors error =
        switch (failure.code()) {
          // A client that is told "unknown" starts its sequence afresh, and one that is told "out
          // of order" first sends the batch before again.
          case UNKNOWN_PRODUCER ->
              place != null && place.awaitsRetry()
                  ? Errors.OUT_OF_ORDER_SEQUENCE_NUMBER
                  : Errors.UNKNOWN_PRODUCER_ID;
          case INVALID_REQUEST -> Errors.INVALID_RECORD;
          case CORRUPT_BATCH -> faultOf(part.write.batch());
          default -> Codes.of(failure.code());
        };
    if (place != null && error.exception() instanceof RetriableException) {
      place.onPassingRefusal();
    }
    part.answer.setErrorCode(error.code()).setErrorMessage(failure.message());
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
