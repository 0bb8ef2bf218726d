/**
 * The listener for Gyre's own protocol. It turns frames into calls on the services, and bounds what
 * a connection can make the broker hold. A connection's state belongs to its event loop, and file
 * reads run on a pool of reader threads.
 */
@NullMarked
package dev.gyre.broker.server;

import org.jspecify.annotations.NullMarked;
