/**
 * The logic of replication, with no thread, clock, socket or file of its own. Events go into the
 * {@code Replicator}, and its effects go out through {@code Logs}, {@code Uplink}, {@code Downlink}
 * and its proposals for ZooKeeper. A broker runs it on the appender thread, and the simulation on
 * fakes. Only {@code Term} and {@code Horizon} are for other threads.
 */
@NullMarked
package dev.gyre.broker.replication;

import org.jspecify.annotations.NullMarked;
