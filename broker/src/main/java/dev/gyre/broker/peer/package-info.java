/**
 * The connections that a broker opens to other brokers: one to each, to follow it and to notice its
 * death, and others to repair segments. One event loop owns the connections, and repairs run one at
 * a time on a thread of their own.
 */
@NullMarked
package dev.gyre.broker.peer;

import org.jspecify.annotations.NullMarked;
