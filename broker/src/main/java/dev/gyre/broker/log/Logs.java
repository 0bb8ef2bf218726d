package dev.gyre.broker.log;

import dev.gyre.protocol.message.PartitionRef;
import org.jspecify.annotations.Nullable;

/** A broker's logs, for the one thread that changes them. */
public interface Logs {
  @Nullable ReplicaLog find(PartitionRef partition);

  /** Makes an empty log for a partition that has none. */
  ReplicaLog create(PartitionRef partition, String topic);

  /** Removes a log that is there. Its files stay until the next {@link #reclaim} at the latest. */
  void drop(PartitionRef partition);

  /** Like {@link #sync}, and the files of all dropped logs are gone by then. */
  void reclaim(Runnable onDone);

  /** How much moves may still put on the disk. It can be negative. */
  long spareBytes();

  /** Runs the task later, on this thread and in order, once every change so far is durable. */
  void sync(Runnable onDurable);
}
