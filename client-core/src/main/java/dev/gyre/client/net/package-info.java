/**
 * How the clients reach a cluster: connections, owner lookup and retries. This is not for
 * applications, and changes between releases. Each client has one I/O thread, which owns its
 * connections and completes the futures here.
 */
@NullMarked
package dev.gyre.client.net;

import org.jspecify.annotations.NullMarked;
