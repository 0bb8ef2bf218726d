/**
 * A broker's data directory as a whole. Each change goes to a partition's log and to the journal,
 * and counts once the journal is synced. Checkpoints sync the logs in the background. The appender
 * thread owns all state, and the checkpoint thread works from a snapshot.
 */
@NullMarked
package dev.gyre.broker.store;

import org.jspecify.annotations.NullMarked;
