package dev.gyre.broker.group;

import dev.gyre.broker.replication.Answer;
import dev.gyre.protocol.batch.RecordBatch;

/**
 * A coordinator's partition. Answers come later, on the coordinator's thread, and none comes from a
 * later epoch.
 */
public interface GroupLog {
  /** Answers once the batch is committed. It may be stamped, and is read only until then. */
  void append(RecordBatch batch, Answer answer);

  /** Answers once it is known that this broker still led after the call. */
  void confirm(Answer answer);
}
