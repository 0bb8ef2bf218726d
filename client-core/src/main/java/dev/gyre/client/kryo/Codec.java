package dev.gyre.client.kryo;

import org.jspecify.annotations.Nullable;

/**
 * Writes and reads the values of one declared type. Every value takes at least one byte, so the
 * work of reading a record is bounded by its length.
 */
interface Codec {
  WireType type();

  void write(Encoder out, @Nullable Object value);

  @Nullable Object read(Decoder in);

  /** The value of a field that the writer's class did not have. */
  default @Nullable Object absent() {
    return null;
  }
}
