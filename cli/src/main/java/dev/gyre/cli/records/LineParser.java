package dev.gyre.cli.records;

import dev.gyre.producer.Outgoing;
import org.jspecify.annotations.Nullable;

/** Makes a record of a line. */
interface LineParser {
  /** The length past which a line cannot be a record of this size. */
  int maxLineBytes(int maxRecordBytes);

  /** Returns null for a line that stands for no record. The result is valid until the next call. */
  @Nullable Outgoing<byte[], byte[]> parse(byte[] bytes, int start, int end) throws BadLine;
}
