package dev.gyre.client;

import dev.gyre.ring.KeyRange;
import java.util.List;

/**
 * A key's way to its broker.
 *
 * @param clockwise the brokers in the order that the ring prefers them for this partition
 * @param replicas the brokers that hold the partition, the preferred leader first
 * @param leader -1 while there is none
 * @param range the partition's keys
 */
public record KeyOwner(
    int partition, List<Integer> clockwise, List<Integer> replicas, int leader, KeyRange range) {}
