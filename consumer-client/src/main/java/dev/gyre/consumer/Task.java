package dev.gyre.consumer;

import dev.gyre.protocol.Header;
import java.nio.ByteBuffer;
import org.jspecify.annotations.Nullable;

/** A record that a handler has yet to finish. It belongs to its {@link Schedule}. */
final class Task {
  /** The heap that a record, and a header, takes besides its bytes. */
  private static final long RECORD_BYTES = 256;

  private static final long HEADER_BYTES = 96;

  final Lane lane;
  final Message<byte[], byte[]> raw;
  final @Nullable ByteBuffer key;
  final long bytes;

  /** The next record of its key, if that is in the window. */
  @Nullable Task successor;

  /** Those that have begun. */
  int attempts;

  long dueNanos;

  Task(Lane lane, Message<byte[], byte[]> raw) {
    this.lane = lane;
    this.raw = raw;
    key = raw.key() == null ? null : ByteBuffer.wrap(raw.key());
    long total = RECORD_BYTES + lengthOf(raw.key()) + lengthOf(raw.value());
    for (Header header : raw.headers()) {
      total += HEADER_BYTES + header.name().length() + lengthOf(header.value());
    }
    bytes = total;
  }

  private static int lengthOf(byte @Nullable [] field) {
    return field == null ? 0 : field.length;
  }
}
