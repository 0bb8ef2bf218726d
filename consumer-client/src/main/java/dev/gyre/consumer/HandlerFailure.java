package dev.gyre.consumer;

/**
 * A failed attempt at a record.
 *
 * @param raw the record's position and bytes
 * @param attempt counted from 1, anew by each member that gains the partition
 * @param cause what the function threw, or an {@link UnreadableRecordException}. If the dead-letter
 *     topic did not take the record, a {@link dev.gyre.protocol.GyreException} that says why.
 * @param deadLettered whether the record is now in the dead-letter topic. If not, it is retried.
 */
public record HandlerFailure(
    Message<byte[], byte[]> raw, int attempt, Throwable cause, boolean deadLettered) {}
