/**
 * The control messages, as immutable records. Each writes and reads its own fields, and {@link
 * dev.gyre.protocol.message.MessageCodec} gives it its id. Batches travel beside them, as raw
 * bytes.
 */
@NullMarked
package dev.gyre.protocol.message;

import org.jspecify.annotations.NullMarked;
