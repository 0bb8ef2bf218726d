/**
 * The APIs that write, read and find records. Files are read on the listener's pools, and all else
 * runs on a connection's event loop.
 */
@NullMarked
package dev.gyre.kafka.records;

import org.jspecify.annotations.NullMarked;
