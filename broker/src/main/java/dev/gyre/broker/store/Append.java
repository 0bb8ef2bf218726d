package dev.gyre.broker.store;

import dev.gyre.broker.log.PartitionLog;
import dev.gyre.protocol.batch.RecordBatch;

/**
 * A validated batch, and the log that it is for.
 *
 * @param batch in direct memory, which the store may change and read until it has answered
 */
public record Append(PartitionLog log, RecordBatch batch, int leaderEpoch, int segmentBytes) {}
