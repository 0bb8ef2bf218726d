/**
 * Measures what is written to the partitions that this broker leads, and by which keys. The threads
 * that validate batches feed {@code Traffic}, and any thread may ask it.
 */
@NullMarked
package dev.gyre.broker.traffic;

import org.jspecify.annotations.NullMarked;
