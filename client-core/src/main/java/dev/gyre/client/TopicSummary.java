package dev.gyre.client;

/** A topic's name and shape. */
public record TopicSummary(String name, int partitions, int replicas) {}
