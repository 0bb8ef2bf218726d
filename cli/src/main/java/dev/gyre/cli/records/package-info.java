/**
 * {@code gyre produce} and {@code gyre consume}: records as lines of bytes. Everything runs on the
 * main thread, except a read that has to wait and the producer's reports of failure.
 */
@NullMarked
package dev.gyre.cli.records;

import org.jspecify.annotations.NullMarked;
