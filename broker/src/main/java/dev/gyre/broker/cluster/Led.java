package dev.gyre.broker.cluster;

/** A partition that this run of this broker leads. */
public record Led(Topic topic, int partition, int leaderEpoch) {}
