/**
 * A partition's log: segments, their indexes, and what it remembers of producers. The store's
 * appender thread makes all changes. Any thread may read, without a lock. Nothing here syncs by
 * itself; the journal and the checkpoints make it durable.
 */
@NullMarked
package dev.gyre.broker.log;

import org.jspecify.annotations.NullMarked;
