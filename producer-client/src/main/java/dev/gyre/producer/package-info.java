/**
 * The producer. Application threads write records into a partition's open batch, under that
 * partition's lock. One I/O thread owns everything that sends and retries, and a third thread
 * completes the futures.
 */
@NullMarked
package dev.gyre.producer;

import org.jspecify.annotations.NullMarked;
