package dev.gyre.kafka.records;

import static java.util.Objects.requireNonNull;

import dev.gyre.broker.access.GuardedReads;
import dev.gyre.broker.replica.PartitionReader;
import dev.gyre.kafka.wire.Call;
import dev.gyre.kafka.wire.Codes;
import dev.gyre.kafka.wire.Parts;
import dev.gyre.kafka.wire.Topics;
import dev.gyre.protocol.ErrorCode;
import dev.gyre.protocol.GyreException;
import dev.gyre.protocol.message.PartitionRef;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import org.apache.kafka.common.message.FetchRequestData;
import org.apache.kafka.common.message.FetchRequestData.FetchPartition;
import org.apache.kafka.common.message.FetchResponseData;
import org.apache.kafka.common.message.FetchResponseData.FetchableTopicResponse;
import org.apache.kafka.common.message.FetchResponseData.PartitionData;
import org.apache.kafka.common.protocol.Errors;
import org.apache.kafka.common.record.internal.MemoryRecords;
import org.jspecify.annotations.Nullable;

/**
 * One connection's fetches, of which one runs at a time. Readers are kept from each to the next, so
 * a client that reads straight on is never looked up in an index.
 */
public final class FetchApi {
  private final GuardedReads reads;
  private final Topics topics;
  private Map<PartitionRef, PartitionReader> readers = new HashMap<>();
  private Gaps earlierGaps = new Gaps();
  private Gaps gaps = new Gaps();
  private volatile @Nullable Fetch current;

  public FetchApi(GuardedReads reads, Topics topics) {
    this.reads = reads;
    this.topics = topics;
  }

  public CompletableFuture<FetchResponseData> fetch(FetchRequestData request, Call call) {
    var reply = new FetchResponseData();
    if (request.sessionEpoch() > 0) {
      return CompletableFuture.completedFuture(
          reply.setErrorCode(Errors.FETCH_SESSION_ID_NOT_FOUND.code()));
    }
    Map<PartitionRef, PartitionReader> earlier = readers;
    readers = new HashMap<>();
    earlierGaps = gaps;
    gaps = new Gaps();
    var portions = new ArrayList<Portion>();
    var doubts = new ArrayList<CompletableFuture<?>>();
    try {
      for (FetchRequestData.FetchTopic topic : request.topics()) {
        var topicReply = new FetchableTopicResponse().setTopic(topic.topic());
        reply.responses().add(topicReply);
        boolean refused = topics.use(topic.topic(), call) != null;
        for (FetchPartition wanted : topic.partitions()) {
          PartitionData answer =
              new PartitionData()
                  .setPartitionIndex(wanted.partition())
                  .setHighWatermark(-1)
                  .setRecords(MemoryRecords.EMPTY);
          topicReply.partitions().add(answer);
          if (refused) {
            answer.setErrorCode(Topics.REFUSED.code());
          } else {
            open(topic.topic(), wanted, answer, earlier, doubts).ifPresent(portions::add);
          }
        }
      }
    } finally {
      earlier.values().forEach(PartitionReader::close);
    }
    boolean refusedSome =
        portions.size()
            < reply.responses().stream().mapToInt(topic -> topic.partitions().size()).sum();
    var fetch = new Fetch(call, portions, refusedSome ? 0 : request.minBytes(), request.maxBytes());
    current = fetch;
    return fetch
        .start(request.maxWaitMs())
        .thenCombine(
            Parts.allOf(doubts),
            (read, confirmed) -> {
              portions.forEach(portion -> portion.finish(reads));
              if (Gaps.areKeptFrom(call)) {
                gaps.withhold();
              }
              return reply;
            });
  }

  public void close() {
    readers.values().forEach(PartitionReader::close);
    Fetch waiting = current;
    if (waiting != null) {
      waiting.stopWaiting();
    }
  }

  /** Empty if it has put a refusal in the answer instead, or will once a doubt is settled. */
  private Optional<Portion> open(
      String topic,
      FetchPartition wanted,
      PartitionData answer,
      Map<PartitionRef, PartitionReader> earlier,
      List<CompletableFuture<?>> doubts) {
    PartitionRef partition = null;
    try {
      partition = topics.find(topic, wanted.partition());
      Errors epoch =
          readers.containsKey(partition)
              ? Errors.INVALID_REQUEST
              : Topics.checkEpoch(wanted.currentLeaderEpoch(), reads.bounds(partition));
      if (epoch != Errors.NONE) {
        answer.setErrorCode(epoch.code());
        return Optional.empty();
      }
      PartitionReader kept = earlier.get(partition);
      boolean isSameTerm = kept != null && !kept.isDeposed();
      long asked = wanted.fetchOffset();
      long offset = isSameTerm ? earlierGaps.skip(partition, asked) : asked;
      PartitionReader reader =
          kept != null && isSameTerm && kept.offset() == offset
              ? requireNonNull(earlier.remove(partition))
              : reads.open(partition, offset, newListener());
      readers.put(partition, reader);
      gaps.watch(partition, asked, offset, answer);
      return Optional.of(new Portion(partition, reader, wanted.partitionMaxBytes(), answer));
    } catch (GyreException refusal) {
      answer.setErrorCode(Codes.of(refusal));
      if (partition != null && refusal.code() == ErrorCode.OFFSET_OUT_OF_RANGE) {
        // The client would give its position up, on the word of a leader that may be deposed.
        doubts.add(
            reads
                .confirmLeadership(partition)
                .handle(
                    (leads, doubt) ->
                        doubt == null ? answer : answer.setErrorCode(Codes.of(doubt))));
      }
      return Optional.empty();
    }
  }

  /** A log tells its readers apart by their listeners, so each needs its own. */
  private Runnable newListener() {
    return new Runnable() {
      @Override
      public void run() {
        Fetch fetch = current;
        if (fetch != null) {
          fetch.onNews();
        }
      }
    };
  }
}
