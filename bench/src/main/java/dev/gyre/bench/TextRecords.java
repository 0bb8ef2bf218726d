package dev.gyre.bench;

import java.io.BufferedOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.SplittableRandom;

/** Keys and values of random letters, which can be sent as they are or as lines of text. */
final class TextRecords {
  static final int VALUE_BYTES = 100;
  static final char SEPARATOR = '\t';

  private static final int KEYS = 4096;
  private static final int KEY_BYTES = 8;

  /** A prime, so that keys and values pair up differently on each turn. */
  private static final int VALUES = 4093;

  private final SplittableRandom random = new SplittableRandom(1);
  private final byte[][] keys = letters(KEYS, KEY_BYTES);
  private final byte[][] values = letters(VALUES, VALUE_BYTES);

  byte[] key(long record) {
    return keys[(int) (record % KEYS)];
  }

  byte[] value(long record) {
    return values[(int) (record % VALUES)];
  }

  void write(Path file, long count) throws IOException {
    try (OutputStream out = new BufferedOutputStream(Files.newOutputStream(file), 1 << 20)) {
      for (long record = 0; record < count; record++) {
        out.write(key(record));
        out.write(SEPARATOR);
        out.write(value(record));
        out.write('\n');
      }
    }
  }

  private byte[][] letters(int count, int length) {
    byte[][] words = new byte[count][length];
    for (byte[] word : words) {
      for (int at = 0; at < length; at++) {
        word[at] = (byte) random.nextInt('a', 'z' + 1);
      }
    }
    return words;
  }
}
