package dev.gyre.broker.replica;

import dev.gyre.broker.replication.Answer;
import dev.gyre.broker.replication.Replicator;
import dev.gyre.protocol.ErrorCode;
import dev.gyre.protocol.GyreException;
import dev.gyre.protocol.message.ListOffsets;
import dev.gyre.protocol.message.PartitionOffset;
import dev.gyre.protocol.message.Produce.Outcome;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;

/** Deletes records on a user's order. */
public final class TrimService {
  private final Replicas replicas;
  private final ReadService reads;

  public TrimService(Replicas replicas, ReadService reads) {
    this.replicas = replicas;
    this.reads = reads;
  }

  /** For each partition, its new start or a refusal. It does not block. */
  public CompletableFuture<List<Outcome>> deleteBefore(List<PartitionOffset> starts) {
    return reads
        .ends(starts.stream().map(PartitionOffset::partition).toList(), ListOffsets.TRUE_END)
        .thenCompose(
            ends -> {
              var outcomes = new Outcomes(starts.size());
              var orders = new ArrayList<Consumer<Replicator>>();
              for (int i = 0; i < starts.size(); i++) {
                PartitionOffset start = starts.get(i);
                Answer answer = outcomes.answerTo(i);
                try {
                  check(start, ends.get(i));
                  orders.add(
                      replicator ->
                          replicator.deleteBefore(start.partition(), start.offset(), answer));
                } catch (GyreException refusal) {
                  answer.refuse(refusal);
                }
              }
              return orders.isEmpty()
                  ? outcomes.all()
                  : replicas
                      .run(replicator -> orders.forEach(order -> order.accept(replicator)))
                      .thenCompose(given -> outcomes.all());
            });
  }

  private void check(PartitionOffset start, Outcome end) {
    if (end.failure() != null) {
      throw end.failure().toException();
    }
    replicas.userTerm(start.partition());
    if (start.offset() < 0 || start.offset() > end.baseOffset()) {
      throw new GyreException(
          ErrorCode.OFFSET_OUT_OF_RANGE,
          "It has no offset %d: it ends at %d. Nothing was deleted from it."
              .formatted(start.offset(), end.baseOffset()));
    }
  }
}
