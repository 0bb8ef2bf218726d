package dev.gyre.cli.records;

import dev.gyre.producer.Outgoing;
import java.util.Arrays;

/** Takes a line's bytes as they are: the value, or with a separator the key and the value. */
final class TextLineParser implements LineParser {
  private final String topic;
  private final byte[] separator;

  TextLineParser(String topic, byte[] separator) {
    this.topic = topic;
    this.separator = separator;
  }

  @Override
  public int maxLineBytes(int maxRecordBytes) {
    return maxRecordBytes + separator.length;
  }

  @Override
  public Outgoing<byte[], byte[]> parse(byte[] bytes, int start, int end) throws BadLine {
    if (separator.length == 0 || start == end) {
      return Outgoing.of(topic, null, Arrays.copyOfRange(bytes, start, end));
    }
    for (int at = start; at + separator.length <= end; at++) {
      if (bytes[at] == separator[0]
          && Arrays.equals(bytes, at, at + separator.length, separator, 0, separator.length)) {
        return Outgoing.of(
            topic,
            Arrays.copyOfRange(bytes, start, at),
            Arrays.copyOfRange(bytes, at + separator.length, end));
      }
    }
    throw new BadLine(
        "It has no key separator. Check --key-separator, or use --format json to mix records with and without keys.");
  }
}
