package dev.gyre.broker.coordination;

import dev.gyre.broker.group.GroupLog;
import dev.gyre.broker.group.Roster;
import dev.gyre.broker.replica.ReadService;
import dev.gyre.broker.replica.Replicas;
import dev.gyre.broker.replication.Answer;
import dev.gyre.broker.replication.Append;
import dev.gyre.broker.replication.Replicator;
import dev.gyre.broker.replication.Term;
import dev.gyre.protocol.ErrorCode;
import dev.gyre.protocol.GyreException;
import dev.gyre.protocol.batch.RecordBatch;
import dev.gyre.protocol.message.PartitionRef;
import java.util.List;
import java.util.concurrent.Executor;
import java.util.function.BiConsumer;

/**
 * A partition of the groups' topic, for as long as this broker leads it in one epoch.
 *
 * @param groupsThread where answers are given
 */
record LedLog(
    Replicas replicas, ReadService reads, PartitionRef partition, Term term, Executor groupsThread)
    implements GroupLog {
  @Override
  public void append(RecordBatch batch, Answer answer) {
    // Commits do not queue behind producers' backlog. One batch for each partition is all that can
    // pass it.
    ask(
        answer,
        (replicator, relay) -> replicator.append(List.of(new Append(partition, batch, relay))));
  }

  @Override
  public void confirm(Answer answer) {
    ask(answer, (replicator, relay) -> replicator.confirmEnd(partition, relay));
  }

  /** Reads the groups from all before a committed offset. It blocks. */
  Roster read(long endOffset) {
    if (endOffset < term.written().offset()) {
      throw new GyreException(
          ErrorCode.UNAVAILABLE, "The last coordinator's last write is not committed yet.");
    }
    var roster = new Roster();
    reads.scan(partition, endOffset, roster::load);
    return roster;
  }

  private void ask(Answer answer, BiConsumer<Replicator, Answer> question) {
    var relay =
        new Answer() {
          @Override
          public void give(long offset) {
            groupsThread.execute(() -> answer.give(offset));
          }

          @Override
          public void refuse(GyreException cause) {
            groupsThread.execute(() -> answer.refuse(cause));
          }
        };
    replicas.run(
        replicator -> {
          if (term.committed().hasEnded()) {
            relay.refuse(Term.notLeader());
          } else {
            question.accept(replicator, relay);
          }
        });
  }
}
