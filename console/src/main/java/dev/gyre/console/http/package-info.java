/**
 * A small read-only HTTP server, which knows nothing of what it serves. One thread, gyre-http, owns
 * all connections and never blocks. Logins, probes and the other routes each have threads and a
 * bounded queue of their own, so that none of them can hold up another.
 */
@NullMarked
package dev.gyre.console.http;

import org.jspecify.annotations.NullMarked;
