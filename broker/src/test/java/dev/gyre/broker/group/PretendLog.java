package dev.gyre.broker.group;

import dev.gyre.broker.replication.Answer;
import dev.gyre.protocol.GyreException;
import dev.gyre.protocol.batch.BatchValidator;
import dev.gyre.protocol.batch.RecordBatch;
import java.nio.ByteBuffer;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;

/** A groups' log in memory, which answers only when it is told to. */
final class PretendLog implements GroupLog {
  private final List<RecordBatch> batches = new ArrayList<>();
  private final ArrayDeque<Answer> unanswered = new ArrayDeque<>();
  private int epoch;

  @Override
  public void append(RecordBatch batch, Answer answer) {
    batches.add(
        new BatchValidator()
            .validate(
                ByteBuffer.allocate(batch.sizeInBytes()).put(batch.bytes()).flip(), 1 << 20, true));
    unanswered.add(answer);
  }

  @Override
  public void confirm(Answer answer) {
    unanswered.add(answer);
  }

  /** A new coordinator, which knows only what is stored. */
  Coordinator takeOver(Catalog catalog) {
    var roster = new Roster();
    batches.forEach(roster::load);
    return new Coordinator(roster, Coordinator.firstSerial(++epoch), catalog, this, () -> 0);
  }

  /** Commits until the coordinator has nothing more to store or to say. */
  void settle(Coordinator coordinator) {
    for (coordinator.flush(); !unanswered.isEmpty(); coordinator.flush()) {
      unanswered.remove().give(0);
    }
  }

  void refuseLastBatch(GyreException cause) {
    batches.remove(batches.size() - 1);
    unanswered.remove().refuse(cause);
  }
}
