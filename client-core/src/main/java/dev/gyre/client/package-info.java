/**
 * The public types that the producer and the consumer share: serdes, headers and the admin client.
 * Any thread may use them.
 */
@NullMarked
package dev.gyre.client;

import org.jspecify.annotations.NullMarked;
