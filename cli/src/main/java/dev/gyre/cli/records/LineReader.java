package dev.gyre.cli.records;

import dev.gyre.broker.settings.Units;
import java.io.IOException;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteOrder;
import java.util.Arrays;
import java.util.stream.IntStream;

/**
 * Splits bytes into lines, in place. A line ends at LF, CRLF or the end of the input, and is handed
 * out as soon as it has arrived. The buffer grows to the longest line allowed, and no further.
 */
final class LineReader {
  private static final int FIRST_BUFFER_BYTES = 256 << 10;
  private static final byte[] UTF_8_MARK = {(byte) 0xEF, (byte) 0xBB, (byte) 0xBF};

  /** What the buffer may hold of a line beside its content: the mark, CR and LF. */
  private static final int FRAMING_BYTES = UTF_8_MARK.length + 2;

  private static final VarHandle WORD =
      MethodHandles.byteArrayViewVarHandle(long[].class, ByteOrder.LITTLE_ENDIAN);
  private static final long ONES = 0x0101010101010101L;

  /** Reads as {@link java.io.InputStream} does. */
  interface Source {
    int read(byte[] into, int offset, int length) throws IOException;
  }

  private final Source source;
  private final int maxLineBytes;
  private byte[] buffer = new byte[FIRST_BUFFER_BYTES];
  private long number;
  private boolean ended;

  // start <= end <= next <= filled: the current line, its line break, and the bytes after them.
  private int start;
  private int end;
  private int next;
  private int filled;

  LineReader(Source source, int maxLineBytes) {
    this.source = source;
    this.maxLineBytes = maxLineBytes;
  }

  /** Moves to the next line, or returns false at the end of the input. */
  boolean advance() throws IOException, BadLine {
    number++;
    start = next;
    int newline = find(start);
    while (newline < 0 && !ended && filled - start < maxLineBytes + FRAMING_BYTES) {
      int searched = filled - start;
      fill();
      newline = find(start + searched);
    }
    next = newline < 0 ? filled : newline + 1;
    end = newline < 0 ? filled : newline;
    if (number == 1) {
      checkEncoding();
      if (newline < 0 && IntStream.range(0, end).filter(at -> buffer[at] == '\r').count() > 1) {
        throw new BadLine(
            "The input's lines end in CR alone, so it would all be one record. Convert it, as with `tr '\\r' '\\n'`.");
      }
    }
    if (newline > start && buffer[newline - 1] == '\r') {
      end--;
    }
    if (end - start > maxLineBytes) {
      throw new BadLine(
          "It is longer than %s, too long for the topic's max-record-size. `gyre topic alter` can raise that to 15MB."
              .formatted(Units.formatBytes(maxLineBytes)));
    }
    return start < next;
  }

  /** The number, from 1, of the line that is current or being read. */
  long number() {
    return number;
  }

  /** Holds the current line from {@link #start} to {@link #end}, until the next advance. */
  byte[] buffer() {
    return buffer;
  }

  int start() {
    return start;
  }

  int end() {
    return end;
  }

  private int find(int from) {
    byte[] bytes = buffer;
    int at = from;
    for (int last = filled - Long.BYTES; at <= last; at += Long.BYTES) {
      // Subtracting borrows from the top bit of a byte that is zero, and of none before it.
      long word = (long) WORD.get(bytes, at) ^ (ONES * '\n');
      long zeros = (word - ONES) & ~word & (ONES << 7);
      if (zeros != 0) {
        return at + Long.numberOfTrailingZeros(zeros) / Byte.SIZE;
      }
    }
    for (; at < filled; at++) {
      if (bytes[at] == '\n') {
        return at;
      }
    }
    return -1;
  }

  private void fill() throws IOException {
    if (start > 0) {
      System.arraycopy(buffer, start, buffer, 0, filled - start);
      filled -= start;
      start = 0;
    } else if (filled == buffer.length) {
      buffer = Arrays.copyOf(buffer, Math.min(2 * filled, maxLineBytes + FRAMING_BYTES));
    }
    int count = source.read(buffer, filled, buffer.length - filled);
    ended = count < 0;
    filled += Math.max(count, 0);
  }

  /** Skips UTF-8's byte order mark, which would else become part of the first key. */
  private void checkEncoding() throws BadLine {
    if (Arrays.equals(
        buffer, 0, Math.min(end, UTF_8_MARK.length), UTF_8_MARK, 0, UTF_8_MARK.length)) {
      start = UTF_8_MARK.length;
    } else if (WideText.starts(buffer, filled)) {
      throw new BadLine(
          "The input is UTF-16 or UTF-32, whose lines would be cut inside a character. Convert it, as with `iconv -f UTF-16 -t UTF-8`.");
    }
  }
}
