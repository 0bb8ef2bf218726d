package dev.gyre.broker.log;

import dev.gyre.protocol.message.PartitionRef;
import org.jspecify.annotations.Nullable;

/** A broker's logs, for the one thread that changes them. */
public interface Logs {
  @Nullable ReplicaLog find(PartitionRef partition);

  /** Makes an empty log for a partition that has none. */
  ReplicaLog create(PartitionRef partition, String topic);

  /** Runs the task later, on this thread and in order, once every change so far is durable. */
  void sync(Runnable onDurable);
}
