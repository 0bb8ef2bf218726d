package dev.gyre.client;

/**
 * A topic's name and shape.
 *
 * @param partitions those that take records, so not the sealed ones
 */
public record TopicSummary(String name, int partitions, int replicas) {}
