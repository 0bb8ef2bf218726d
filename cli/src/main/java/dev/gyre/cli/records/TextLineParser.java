package dev.gyre.cli.records;

import dev.gyre.producer.Outgoing;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/** Takes a line's bytes as they are: the value, or with a separator the key and the value. */
final class TextLineParser implements LineParser {
  private final String topic;
  private final byte[] separator;
  private final byte @Nullable [] nullValue;

  // By length, arrays that each record uses again. A send copies them before it returns.
  private final byte[] @Nullable [] keys = new byte[128][];
  private final byte[] @Nullable [] values = new byte[1024][];

  TextLineParser(String topic, byte[] separator, byte @Nullable [] nullValue) {
    this.topic = topic;
    this.separator = separator;
    this.nullValue = nullValue;
  }

  @Override
  public int maxLineBytes(int maxRecordBytes) {
    return maxRecordBytes + separator.length;
  }

  @Override
  public Outgoing<byte[], byte[]> parse(byte[] bytes, int start, int end) throws BadLine {
    if (separator.length == 0 || start == end) {
      return Outgoing.of(topic, null, copy(values, bytes, start, end));
    }
    for (int at = start; at + separator.length <= end; at++) {
      if (bytes[at] == separator[0]
          && Arrays.equals(bytes, at, at + separator.length, separator, 0, separator.length)) {
        byte[] value = copy(values, bytes, at + separator.length, end);
        return Outgoing.of(
            topic, copy(keys, bytes, start, at), Arrays.equals(value, nullValue) ? null : value);
      }
    }
    throw new BadLine(
        "It has no key separator. Check --key-separator, or use --format json to mix records with and without keys.");
  }

  private static byte[] copy(byte[] @Nullable [] spares, byte[] bytes, int start, int end) {
    int length = end - start;
    byte[] copy = length < spares.length ? spares[length] : null;
    if (copy == null) {
      copy = new byte[length];
      if (length < spares.length) {
        spares[length] = copy;
      }
    }
    System.arraycopy(bytes, start, copy, 0, length);
    return copy;
  }
}
