/**
 * Looks after elastic topics while this broker is the controller: splits and merges them by load,
 * and empties sealed partitions by size. {@code Reshaper} and {@code SizeRetention} decide without
 * I/O, on the one thread of the {@code Steward}, which measures and acts.
 */
@NullMarked
package dev.gyre.broker.elastic;

import org.jspecify.annotations.NullMarked;
