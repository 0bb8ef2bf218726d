package dev.gyre.client;

import java.util.List;

/**
 * A partition that changes its leader or loses a replica, and needs no copy. Both lists of replicas
 * begin with the preferred leader.
 *
 * @param problem why it cannot go on, with the remedy; else empty
 */
public record Adjustment(
    String topic, int partition, List<Integer> from, List<Integer> to, String problem) {}
