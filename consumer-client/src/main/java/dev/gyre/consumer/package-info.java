/**
 * The consumer. Its I/O thread owns the subscriptions, checks what brokers push, and keeps a
 * member's session with its group. The thread that polls owns the positions, gains and gives up
 * partitions, and turns batches into messages. A handler has a polling thread of its own, and
 * workers that share its schedule with that thread under one lock.
 */
@NullMarked
package dev.gyre.consumer;

import org.jspecify.annotations.NullMarked;
