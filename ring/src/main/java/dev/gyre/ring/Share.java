package dev.gyre.ring;

/**
 * A broker's fair part of a cluster. It is balanced when it has these, rounded down or up.
 *
 * @param broker the broker's id
 */
public record Share(int broker, double replicas, double leaders) {}
