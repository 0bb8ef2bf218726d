package dev.gyre.protocol.batch;

import java.nio.ByteBuffer;

/** Zigzag variable-length integers. */
final class Varints {
  static final int MAX_SHORT = (1 << 13) - 1;

  private Varints() {}

  static int sizeOf(long value) {
    int bits = Long.SIZE - Long.numberOfLeadingZeros(zigzag(value) | 1);
    return (bits + 6) / 7;
  }

  /** Returns the position after the value. */
  static int put(ByteBuffer buffer, int position, long value) {
    long rest = zigzag(value);
    if (rest >>> 14 == 0 && rest >>> 7 != 0) {
      buffer.putShort(position, (short) ((rest | 0x80) << 8 | rest >>> 7));
      return position + 2;
    }
    while ((rest & ~0x7FL) != 0) {
      buffer.put(position++, (byte) (rest | 0x80));
      rest >>>= 7;
    }
    buffer.put(position, (byte) rest);
    return position + 1;
  }

  /**
   * Reads a 32-bit value. The result packs {@link #intOf} and {@link #endOf}, to save an object.
   */
  static long varintAt(ByteBuffer buffer, int position) {
    int first = buffer.get(position);
    if (first >= 0) {
      return pack(first, position + 1);
    }
    int second = buffer.get(position + 1);
    if (second >= 0) {
      return pack((first & 0x7F) | second << 7, position + 2);
    }
    return longerVarintAt(buffer, position + 2, (first & 0x7F) | (second & 0x7F) << 7);
  }

  /** Whether the varint that starts in the word's lowest byte is short: one byte or two. */
  static boolean isShort(long word) {
    return (word & 0x8080) != 0x8080;
  }

  static int shortSize(long word) {
    return 1 + ((int) word >>> 7 & 1);
  }

  static int shortValue(long word) {
    int bits = (int) word;
    return unzigzag((bits & 0x7F) | (bits >>> 1 & 0x3F80 & -(bits >>> 7 & 1)));
  }

  /** The inverse of {@link #shortValue}, for a value from 0 to {@link #MAX_SHORT}. */
  static long shortWord(int value) {
    int zigzag = value << 1;
    return zigzag < 0x80 ? zigzag : (zigzag & 0x7F) | 0x80 | (zigzag >>> 7) << Byte.SIZE;
  }

  static int intOf(long read) {
    return (int) (read >> Integer.SIZE);
  }

  /** The position after the value. */
  static int endOf(long read) {
    return (int) read;
  }

  private static long longerVarintAt(ByteBuffer buffer, int from, long lowBits) {
    long zigzag = lowBits;
    for (int at = from, shift = 14; shift < Integer.SIZE; shift += 7) {
      long next = buffer.get(at++);
      zigzag |= (next & 0x7F) << shift;
      if (next >= 0 && zigzag >>> Integer.SIZE == 0) {
        return pack((int) zigzag, at);
      }
    }
    throw RecordBatch.corrupt("a record has a number that does not fit in 32 bits");
  }

  private static long pack(int zigzag, int end) {
    return (long) unzigzag(zigzag) << Integer.SIZE | end;
  }

  private static int unzigzag(int zigzag) {
    return (zigzag >>> 1) ^ -(zigzag & 1);
  }

  private static long zigzag(long value) {
    return (value << 1) ^ (value >> 63);
  }
}
