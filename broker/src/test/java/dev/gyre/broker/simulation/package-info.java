/**
 * Runs the real logic of replication, the controller, groups and compaction on a fake clock,
 * network, disk and ZooKeeper. One thread owns a {@code World}, and its seed decides all that
 * happens in it.
 */
package dev.gyre.broker.simulation;
