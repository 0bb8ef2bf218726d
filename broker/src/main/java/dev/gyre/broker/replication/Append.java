package dev.gyre.broker.replication;

import dev.gyre.protocol.batch.RecordBatch;
import dev.gyre.protocol.message.PartitionRef;

/**
 * A validated batch for a partition.
 *
 * @param batch which the leader stamps, and copies before the call returns
 * @param answer gets the batch's first offset, once it is committed
 */
public record Append(PartitionRef partition, RecordBatch batch, Answer answer) {}
