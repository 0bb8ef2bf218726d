package dev.gyre.client;

import java.util.List;

/**
 * A key's way to its broker.
 *
 * @param clockwise the brokers in the order that the ring prefers them for this partition
 * @param replicas the brokers that hold the partition, the preferred leader first
 * @param leader -1 while there is none
 */
public record KeyOwner(
    int partition, List<Integer> clockwise, List<Integer> replicas, int leader) {}
