package dev.gyre.broker.replica;

import dev.gyre.broker.replication.Append;
import dev.gyre.broker.settings.TopicSettings;
import dev.gyre.broker.traffic.Traffic;
import dev.gyre.broker.vitals.Vitals;
import dev.gyre.protocol.ErrorCode;
import dev.gyre.protocol.GyreException;
import dev.gyre.protocol.batch.BatchValidator;
import dev.gyre.protocol.batch.RecordBatch;
import dev.gyre.protocol.message.Failure;
import dev.gyre.protocol.message.PartitionRef;
import dev.gyre.protocol.message.Produce.Outcome;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;

/** Validates producers' batches, stores them, and answers once they are committed. */
public final class AppendService {
  /** Bounds how long a small request can keep the caller's thread decompressing. */
  private static final int MAX_EXPANDED_BYTES = 16 << 20;

  /**
   * Each may open a segment, which takes milliseconds. Ticks and acknowledgements come in between.
   */
  private static final int MAX_TASK_PARTS = 64;

  /** What Kafka's format has for none. */
  private static final long NO_TIMESTAMP = -1;

  private final Replicas replicas;
  private final Traffic traffic;
  private final Vitals vitals;

  private final ThreadLocal<BatchValidator> validators =
      ThreadLocal.withInitial(BatchValidator::new);

  /**
   * A batch as it came.
   *
   * @param batch direct memory, which the caller leaves alone until it has the answer
   * @param mayResume as in {@link Append}
   */
  public record Write(PartitionRef partition, ByteBuffer batch, boolean mayResume) {
    public Write(PartitionRef partition, ByteBuffer batch) {
      this(partition, batch, false);
    }
  }

  public AppendService(Replicas replicas, Traffic traffic, Vitals vitals) {
    this.replicas = replicas;
    this.traffic = traffic;
    this.vitals = vitals;
  }

  /**
   * An outcome for each write. Batches are stored in the order of the calls. If the future fails,
   * any of them may have been stored.
   */
  public CompletableFuture<List<Outcome>> append(List<Write> writes) {
    var outcomes = new Outcomes(writes.size());
    var appends = new ArrayList<Append>(writes.size());

    var accepted = new RecordBatch[writes.size()];
    BatchValidator validator = validators.get();
    long expansionLimit = validator.expandedBytes() + MAX_EXPANDED_BYTES;
    for (int i = 0; i < writes.size(); i++) {
      try {
        if (validator.expandedBytes() > expansionLimit) {
          throw new GyreException(
              ErrorCode.UNAVAILABLE,
              "The batches before it in the request decompress to all that one request may. Send it again.");
        }
        Write write = writes.get(i);
        TopicSettings settings = replicas.userTerm(write.partition()).settings();
        RecordBatch batch =
            validator.validate(
                write.batch(), settings.maxRecordBytes(), settings.upkeep().compact());
        if (batch.maxTimestamp() == NO_TIMESTAMP && settings.upkeep().retention().isPresent()) {
          throw new GyreException(
              ErrorCode.INVALID_REQUEST,
              "The records have no timestamp, so the topic's retention would delete them at once.");
        }
        traffic.add(write.partition(), batch);
        appends.add(new Append(write.partition(), batch, write.mayResume(), outcomes.answerTo(i)));
        accepted[i] = batch;
      } catch (GyreException refusal) {
        outcomes.answerTo(i).refuse(refusal);
      }
    }
    CompletableFuture<?> stored = CompletableFuture.completedFuture(null);
    for (int from = 0; from < appends.size(); from += MAX_TASK_PARTS) {
      List<Append> some = appends.subList(from, Math.min(appends.size(), from + MAX_TASK_PARTS));
      stored = replicas.runBulky(replicator -> replicator.append(some));
    }
    return stored
        .thenCompose(last -> outcomes.all())
        .thenApply(all -> count(writes, accepted, all));
  }

  private List<Outcome> count(List<Write> writes, RecordBatch[] accepted, List<Outcome> outcomes) {
    for (int i = 0; i < outcomes.size(); i++) {
      Failure failure = outcomes.get(i).failure();
      if (failure == null) {
        vitals.onReceived(
            writes.get(i).partition().topicId(),
            accepted[i].recordCount(),
            accepted[i].sizeInBytes());
      } else {
        vitals.refusedBatches().add(failure.code(), 1);
      }
    }
    return outcomes;
  }
}
