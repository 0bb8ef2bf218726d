package dev.gyre.consumer;

import dev.gyre.client.TopicPartition;

/**
 * Records that were removed, by retention or on an order, before the consumer came to them.
 *
 * @param position the first offset that was missed
 * @param start the first offset that the partition still has
 * @param count the offsets between the two that the group had not finished. In a compacted topic,
 *     some of them may have held no record any more.
 */
public record MissedRecords(TopicPartition partition, long position, long start, long count) {}
