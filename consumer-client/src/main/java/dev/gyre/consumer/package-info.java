/**
 * The consumer. Its I/O thread owns the subscriptions, and checks what brokers push. The thread
 * that polls owns the positions, and turns batches into messages.
 */
@NullMarked
package dev.gyre.consumer;

import org.jspecify.annotations.NullMarked;
