package dev.gyre.broker.replication;

import dev.gyre.protocol.batch.RecordBatch;
import dev.gyre.protocol.message.PartitionRef;

/**
 * A validated batch for a partition.
 *
 * @param batch which the leader stamps, and copies before the call returns
 * @param mayResume whether its producer, if the partition does not remember it, may start at this
 *     batch's sequence. The caller vouches that no batch before it is still to come.
 * @param answer gets the batch's first offset, once it is committed
 */
public record Append(PartitionRef partition, RecordBatch batch, boolean mayResume, Answer answer) {
  public Append(PartitionRef partition, RecordBatch batch, Answer answer) {
    this(partition, batch, false, answer);
  }
}
