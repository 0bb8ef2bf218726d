/**
 * Retention and compaction. One thread finds where the partitions that this broker leads should
 * start, and replication carries that out. Another rewrites sealed segments beside each log, and
 * the appender puts them in place. {@code KeyMap} and {@code Sieve} do no I/O, and run in the
 * simulation too.
 */
@NullMarked
package dev.gyre.broker.upkeep;

import org.jspecify.annotations.NullMarked;
