package dev.gyre.broker.simulation;

import dev.gyre.broker.replication.Term;
import dev.gyre.protocol.batch.RecordBatch;
import java.util.List;
import java.util.function.Consumer;

/** Reads a partition from its start, from whichever broker it takes for the leader. */
class FakeConsumer extends Client {
  long position;

  private int lossEpoch = -1;

  FakeConsumer(World world, History history, int host) {
    super(world, history, host);
  }

  /** It is given batches, from its position on. */
  void onBatches(List<RecordBatch> batches) {}

  @Override
  boolean isDone() {
    return position == history.end() && lossEpoch == history.lossEpoch();
  }

  @Override
  void act() {
    if (unanswered() == 0) {
      if (lossEpoch != history.lossEpoch()) {
        lossEpoch = history.lossEpoch();
        position = 0;
      }
      long from = position;
      send((broker, reply) -> read(from, broker, reply));
    }
  }

  private void read(long from, FakeBroker broker, Consumer<Runnable> reply) {
    Term term = broker.replicator.term(partition);
    if (term == null) {
      reply.accept(this::disconnect);
    } else if (from < broker.logs.copy(partition).state.startOffset()) {
      long start = broker.logs.copy(partition).state.startOffset();
      reply.accept(() -> position = start);
    } else if (from > term.written().offset()) {
      // A consumer is told that its offset is out of range only by a leader that is confirmed.
      confirmEnd(
          broker, end -> reply.accept(() -> position = 0), () -> reply.accept(this::disconnect));
    } else {
      List<RecordBatch> batches = broker.read(partition, from, term.committed().offset());
      if (batches.isEmpty()) {
        if (term.committed().isComplete()) {
          history.descent.onReadToTheEnd(from);
        }
        reply.accept(this::disconnect);
      } else {
        history.onRead(broker, batches);
        reply.accept(
            () -> {
              onBatches(batches);
              position = batches.get(batches.size() - 1).endOffset();
            });
      }
    }
  }
}
