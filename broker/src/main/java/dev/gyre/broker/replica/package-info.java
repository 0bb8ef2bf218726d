/**
 * The services on this broker's replicas: append, read and offsets. They know nothing of any wire
 * protocol, and every check and limit on records lives here. {@code Replicas} runs the logic of
 * replication on the store's appender thread. Thread-safe.
 */
@NullMarked
package dev.gyre.broker.replica;

import org.jspecify.annotations.NullMarked;
