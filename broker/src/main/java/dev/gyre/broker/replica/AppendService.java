package dev.gyre.broker.replica;

import dev.gyre.broker.cluster.Led;
import dev.gyre.broker.settings.TopicSettings;
import dev.gyre.broker.store.Append;
import dev.gyre.broker.store.LogStore;
import dev.gyre.protocol.ErrorCode;
import dev.gyre.protocol.GyreException;
import dev.gyre.protocol.batch.BatchValidator;
import dev.gyre.protocol.batch.RecordBatch;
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

  private final Replicas replicas;
  private final LogStore store;
  private final ThreadLocal<BatchValidator> validators =
      ThreadLocal.withInitial(BatchValidator::new);

  /**
   * A batch as it came.
   *
   * @param batch direct memory, which the caller leaves alone until it has the answer
   */
  public record Write(PartitionRef partition, ByteBuffer batch) {}

  private record Accepted(int index, Replica replica, int recordCount) {}

  public AppendService(Replicas replicas, LogStore store) {
    this.replicas = replicas;
    this.store = store;
  }

  /**
   * An outcome for each write. Batches are stored in the order of the calls. If the future fails,
   * any of them may have been stored.
   */
  public CompletableFuture<List<Outcome>> append(List<Write> writes) {
    var outcomes = new Outcome[writes.size()];
    var appends = new ArrayList<Append>(writes.size());
    var accepted = new ArrayList<Accepted>(writes.size());
    BatchValidator validator = validators.get();
    long expansionLimit = validator.expandedBytes() + MAX_EXPANDED_BYTES;
    for (int i = 0; i < outcomes.length; i++) {
      try {
        if (validator.expandedBytes() > expansionLimit) {
          throw new GyreException(
              ErrorCode.UNAVAILABLE,
              "The batches before it in the request decompress to all that one request may. Send it again.");
        }
        Replica replica = replicas.leader(writes.get(i).partition());
        Led led = replica.leadership();
        TopicSettings settings = led.topic().settings();
        RecordBatch batch = validator.validate(writes.get(i).batch(), settings.maxRecordBytes());
        appends.add(
            new Append(
                replica.log(), batch, led.leaderEpoch(), Math.toIntExact(settings.segmentBytes())));
        accepted.add(new Accepted(i, replica, batch.recordCount()));
      } catch (GyreException refusal) {
        outcomes[i] = Outcome.refused(refusal);
      }
    }
    if (appends.isEmpty()) {
      return CompletableFuture.completedFuture(List.of(outcomes));
    }
    return store.append(appends).thenApply(stored -> commit(accepted, stored, outcomes));
  }

  /** Commits before it answers, so that whoever has a receipt can read the record. */
  private static List<Outcome> commit(
      List<Accepted> accepted, List<Outcome> stored, Outcome[] outcomes) {
    for (int i = 0; i < stored.size(); i++) {
      Accepted one = accepted.get(i);
      Outcome outcome = stored.get(i);
      outcomes[one.index] = outcome;
      if (outcome.failure() == null) {
        one.replica.onSynced(outcome.baseOffset() + one.recordCount);
      }
    }
    return List.of(outcomes);
  }
}
