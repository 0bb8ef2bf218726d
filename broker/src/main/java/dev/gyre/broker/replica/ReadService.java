package dev.gyre.broker.replica;

import static java.util.concurrent.TimeUnit.SECONDS;

import dev.gyre.broker.log.BatchReader;
import dev.gyre.broker.log.LogState;
import dev.gyre.broker.log.PartitionLog;
import dev.gyre.broker.log.Segment;
import dev.gyre.broker.replication.Answer;
import dev.gyre.broker.replication.Horizon;
import dev.gyre.broker.replication.Replicator;
import dev.gyre.broker.replication.Term;
import dev.gyre.broker.store.LogStore;
import dev.gyre.broker.vitals.Vitals;
import dev.gyre.protocol.ErrorCode;
import dev.gyre.protocol.GyreException;
import dev.gyre.protocol.batch.RecordBatch;
import dev.gyre.protocol.batch.RecordCursor;
import dev.gyre.protocol.message.Failure;
import dev.gyre.protocol.message.FetchCopies;
import dev.gyre.protocol.message.ListOffsets;
import dev.gyre.protocol.message.ListOffsets.Offsets;
import dev.gyre.protocol.message.PartitionRef;
import dev.gyre.protocol.message.Produce.Outcome;
import dev.gyre.protocol.message.ReadCopy;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.OptionalLong;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Consumer;
import java.util.stream.IntStream;

/** Lets consumers at committed records and at nothing else, and other brokers at what they need. */
public final class ReadService {
  /** Bounds the heap that consumers' places take, at some 250 bytes each. */
  private static final int MAX_READERS = 250_000;

  /** Longer than a leader waits for its followers. */
  private static final int PATIENCE_SECONDS = 3;

  private final Semaphore readers = new Semaphore(MAX_READERS);
  private final Replicas replicas;
  private final LogStore store;
  private final DamageReports damage;
  private final Vitals vitals;

  public ReadService(Replicas replicas, LogStore store, DamageReports damage, Vitals vitals) {
    this.replicas = replicas;
    this.store = store;
    this.damage = damage;
    this.vitals = vitals;
  }

  /**
   * Opens a consumer's reader at an offset. It does not block.
   *
   * @param onNews runs, on any thread, when the reader may have become ready; it must not block
   * @throws GyreException if this broker does not lead the partition, or the offset is out of
   *     range. A consumer may be told the latter only after {@link #confirmLeadership}.
   */
  public PartitionReader open(PartitionRef partition, long offset, Runnable onNews) {
    Term term = replicas.term(partition);
    // What an earlier leader showed may not be committed here yet, but it is in the log.
    return openCounted(
            logOf(partition),
            term.committed(),
            offset,
            term.written().offset(),
            true,
            damage,
            onNews)
        .countedBy(bytes -> vitals.onSent(partition.topicId(), bytes));
  }

  /** Opens a reader of what this broker knows to be committed now, whether or not it leads. */
  public PartitionReader openCopy(ReadCopy request, Runnable onNews) {
    PartitionLog log = logOf(request.partition());
    if (!log.state().cleaning().canMend(request.cleanEnd(), request.purgedEnd())) {
      throw new GyreException(
          ErrorCode.CORRUPT_BATCH,
          "A copy is compacted so much more or less than the damaged one that its batches could bring a deleted key back.");
    }
    long commit = log.state().knownCommit();
    // A broker that is itself looking for the batch needs to hear that it is not here.
    DamageReports bluntly =
        (damaged, segment, cause) -> {
          damage.report(damaged, segment, cause);
          return false;
        };
    return openCounted(
        log, Horizon.fixedAt(commit), request.offset(), commit - 1, false, bluntly, onNews);
  }

  /** Opens a follower's reader. Consumers cannot crowd it out. */
  public PartitionReader openForFollower(
      PartitionRef partition, Horizon horizon, long offset, Runnable onNews) {
    return new PartitionReader(logOf(partition), horizon, offset, false, damage, onNews, () -> {});
  }

  /**
   * Hands over the verified batches before a committed offset, each valid during the call. It
   * blocks.
   */
  public void scan(PartitionRef partition, long endOffset, Consumer<RecordBatch> taker) {
    scan(partition, logOf(partition).firstOffset(), endOffset, taker);
  }

  private void scan(
      PartitionRef partition, long offset, long endOffset, Consumer<RecordBatch> taker) {
    PartitionLog log = logOf(partition);
    var batches = new BatchReader(log, offset, endOffset);
    try {
      for (RecordBatch batch; (batch = batches.next()) != null; ) {
        taker.accept(batch);
      }
    } catch (IOException | GyreException fault) {
      Segment unreadable = batches.unreadable();
      throw unreadable == null ? GyreException.from(fault) : damage.explain(log, unreadable, fault);
    }
  }

  /**
   * What this broker knows of a partition that it leads, without asking its followers. It does not
   * block.
   *
   * @throws GyreException if it does not lead it
   */
  public Bounds bounds(PartitionRef partition) {
    Term term = replicas.term(partition);
    LogState state = logOf(partition).state();
    return new Bounds(
        term.epoch(),
        state.startOffset(),
        term.committed().offset(),
        term.written().offset(),
        state.epochs());
  }

  /**
   * The timestamp of the record at a committed offset, or of the next if that is gone; else -1. It
   * blocks.
   */
  public long timestampAt(PartitionRef partition, long offset) {
    var found = new AtomicLong(-1);
    var records = new RecordCursor();
    scan(
        partition,
        offset,
        offset + 1,
        batch -> {
          for (records.open(batch); found.get() < 0 && records.next(); ) {
            found.set(records.offset() >= offset ? records.timestamp() : -1);
          }
        });
    return found.get();
  }

  /** How much of each partition is here, and how much more may come. It blocks. */
  public FetchCopies.Reply copies(List<PartitionRef> partitions) {
    List<Long> sizes = partitions.stream().map(store::sizeOf).toList();
    return new FetchCopies.Reply(sizes, store.spareBytes());
  }

  /** Fails unless this broker still led the partition at some time after the call. */
  public CompletableFuture<Void> confirmLeadership(PartitionRef partition) {
    return ends(List.of(partition), ListOffsets.TRUE_END)
        .thenAccept(
            ends -> {
              Failure failure = ends.get(0).failure();
              if (failure != null) {
                throw failure.toException();
              }
            });
  }

  /** The partitions' committed offsets. A lookup by time blocks, and runs on {@code searchers}. */
  public CompletableFuture<List<Offsets>> offsets(ListOffsets request, Executor searchers) {
    List<PartitionRef> partitions = request.partitions();
    return ends(partitions, request.enoughEnd())
        .thenApplyAsync(
            ends ->
                IntStream.range(0, ends.size())
                    .mapToObj(i -> offsets(partitions.get(i), ends.get(i), request.timestamp()))
                    .toList(),
            request.timestamp() == ListOffsets.NO_TIME ? Runnable::run : searchers);
  }

  /** Each committed end, or a refusal. One below {@code enoughEnd} is confirmed first. */
  public CompletableFuture<List<Outcome>> ends(List<PartitionRef> partitions, long enoughEnd) {
    var ends = new Outcomes(partitions.size());
    var questions = new ArrayList<Consumer<Replicator>>();
    for (int i = 0; i < partitions.size(); i++) {
      PartitionRef partition = partitions.get(i);
      Answer answer = ends.answerTo(i);
      try {
        long known = replicas.term(partition).committed().offset();
        if (known >= enoughEnd) {
          answer.give(known);
        } else if (replicas.isStuck()) {
          throw stuck();
        } else {
          questions.add(replicator -> replicator.confirmEnd(partition, answer));
        }
      } catch (GyreException refusal) {
        answer.refuse(refusal);
      }
    }
    if (questions.isEmpty()) {
      return ends.all();
    }
    return replicas
        .run(replicator -> questions.forEach(question -> question.accept(replicator)))
        .thenCompose(asked -> ends.all())
        .orTimeout(PATIENCE_SECONDS, SECONDS)
        .exceptionally(
            failure ->
                Collections.nCopies(
                    partitions.size(),
                    Outcome.refused(
                        failure instanceof TimeoutException
                            ? stuck()
                            : GyreException.from(failure))));
  }

  private static GyreException stuck() {
    return new GyreException(ErrorCode.UNAVAILABLE, "Its leader waits for its disk.");
  }

  private Offsets offsets(PartitionRef partition, Outcome confirmed, long timestamp) {
    if (confirmed.failure() != null) {
      return Offsets.refused(confirmed.failure().toException());
    }
    try {
      PartitionLog log = logOf(partition);
      long end = confirmed.baseOffset();
      long atTime =
          timestamp == ListOffsets.NO_TIME
              ? end
              : Math.min(end, search(log, timestamp).orElse(end));
      return new Offsets(
          Math.min(end, log.state().startOffset()), end, atTime, log.sizeInBytes(), null);
    } catch (GyreException refusal) {
      return Offsets.refused(refusal);
    }
  }

  private OptionalLong search(PartitionLog log, long timestamp) {
    for (Segment segment : log.segments()) {
      try {
        OptionalLong found = segment.offsetAtTime(timestamp, log.state().startOffset());
        if (found.isPresent()) {
          return found;
        }
      } catch (IOException | GyreException fault) {
        throw damage.explain(log, segment, fault);
      }
    }
    return OptionalLong.empty();
  }

  private PartitionReader openCounted(
      PartitionLog log,
      Horizon horizon,
      long offset,
      long maxOffset,
      boolean isConsumer,
      DamageReports reports,
      Runnable onNews) {
    if (offset < (isConsumer ? log.state().startOffset() : log.firstOffset())
        || offset > maxOffset) {
      throw new GyreException(
          ErrorCode.OFFSET_OUT_OF_RANGE,
          "The partition starts at %d and ends at %d."
              .formatted(log.state().startOffset(), horizon.offset()));
    }
    if (!readers.tryAcquire()) {
      throw new GyreException(
          ErrorCode.UNAVAILABLE,
          "The broker serves "
              + MAX_READERS
              + " pairs of consumer and partition, which is its limit.");
    }
    return new PartitionReader(log, horizon, offset, isConsumer, reports, onNews, readers::release);
  }

  private PartitionLog logOf(PartitionRef partition) {
    PartitionLog log = store.readable(partition);
    if (log == null) {
      throw Term.notLeader();
    }
    return log;
  }
}
