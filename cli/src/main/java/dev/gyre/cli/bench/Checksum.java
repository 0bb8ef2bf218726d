package dev.gyre.cli.bench;

import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteOrder;

/**
 * Sums up records in any order. It runs inside the timed part, where even CRC32C would be a fifth
 * of what a small record costs, so it is Fletcher's sum over words: two additions for eight bytes.
 */
final class Checksum {
  private static final VarHandle WORD =
      MethodHandles.byteArrayViewVarHandle(long[].class, ByteOrder.LITTLE_ENDIAN);
  private static final long ODD = 0x9E3779B97F4A7C15L;

  private Checksum() {}

  static long ofBytes(byte[] bytes) {
    long sum = bytes.length;
    long sumOfSums = 0;
    int at = 0;
    for (; at <= bytes.length - Long.BYTES; at += Long.BYTES) {
      sum += (long) WORD.get(bytes, at);
      sumOfSums += sum;
    }
    long tail = 0;
    for (; at < bytes.length; at++) {
      tail = tail << Byte.SIZE | (bytes[at] & 0xFF);
    }
    return mix(sum + tail) + sumOfSums;
  }

  /** A record's term in the total. It is not linear, so a value under another's key shows. */
  static long ofRecord(long ofKey, long ofValue) {
    return mix(ofKey * ODD + ofValue);
  }

  private static long mix(long value) {
    long product = (value ^ (value >>> 32)) * ODD;
    return product ^ (product >>> 29);
  }
}
