/**
 * The journal: a durable stream of bytes with group commit, in preallocated files that are used
 * again and again. It does not know what the bytes mean. One thread writes to it, its own thread
 * syncs, and a third prepares files.
 */
@NullMarked
package dev.gyre.broker.journal;

import org.jspecify.annotations.NullMarked;
