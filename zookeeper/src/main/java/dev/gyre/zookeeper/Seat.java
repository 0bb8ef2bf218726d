package dev.gyre.zookeeper;

/**
 * A place in a partition's in-sync set.
 *
 * @param run the run of the broker that earned it. It lapses if the broker has lost data since.
 */
public record Seat(int broker, long run) {}
