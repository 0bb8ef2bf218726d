package dev.gyre.protocol.batch;

import java.nio.ByteBuffer;

/** Zigzag variable-length integers. Reading is in {@link RecordCursor}, which owns a position. */
final class Varints {
  private Varints() {}

  static int sizeOf(long value) {
    int bits = Long.SIZE - Long.numberOfLeadingZeros(zigzag(value) | 1);
    return (bits + 6) / 7;
  }

  /** Returns the position after the value. */
  static int put(ByteBuffer buffer, int position, long value) {
    long rest = zigzag(value);
    while ((rest & ~0x7FL) != 0) {
      buffer.put(position++, (byte) (rest | 0x80));
      rest >>>= 7;
    }
    buffer.put(position, (byte) rest);
    return position + 1;
  }

  private static long zigzag(long value) {
    return (value << 1) ^ (value >> 63);
  }
}
