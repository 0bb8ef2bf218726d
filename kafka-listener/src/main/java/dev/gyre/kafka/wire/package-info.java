/**
 * Frames, their order, and what all of the APIs share. A connection's state belongs to its event
 * loop.
 */
@NullMarked
package dev.gyre.kafka.wire;

import org.jspecify.annotations.NullMarked;
