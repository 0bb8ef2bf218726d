/** What clients and brokers agree on and users see too: errors, limits, headers and compression. */
@NullMarked
package dev.gyre.protocol;

import org.jspecify.annotations.NullMarked;
