/**
 * The partitions that this broker leads, and the services on them: append, read and offsets. They
 * know nothing of any wire protocol, and every check and limit on records lives here. Thread-safe.
 */
@NullMarked
package dev.gyre.broker.replica;

import org.jspecify.annotations.NullMarked;
