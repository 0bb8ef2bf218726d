package dev.gyre.protocol.batch;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.gyre.protocol.Compression;
import dev.gyre.protocol.Header;
import java.nio.ByteBuffer;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Builds one batch in the caller's buffer, from index 0 up to its limit. */
public final class BatchWriter {
  /** The most that a record takes beyond its content, not counting its headers' lengths. */
  private static final int MAX_RECORD_OVERHEAD = 36;

  private static final int MAX_HEADER_OVERHEAD = 8;

  /** Leaves room for the other fields within a record length of two bytes. */
  private static final int MAX_SHORT_VALUE_BYTES = Varints.MAX_SHORT - 128;

  private static final byte[][] NO_HEADERS = {};

  private ByteBuffer buffer;
  private int position = RecordBatch.HEADER_BYTES;
  private int count;
  private long baseTimestamp;
  private long maxTimestamp;

  public BatchWriter(ByteBuffer buffer) {
    this.buffer = buffer;
  }

  /**
   * Headers in the form that {@link #append} takes: a name, its value, the next name, and so on.
   */
  public static byte[] @Nullable [] flatten(List<Header> headers) {
    if (headers.isEmpty()) {
      return NO_HEADERS;
    }
    byte[] @Nullable [] fields = new byte[2 * headers.size()][];
    int i = 0;
    for (Header header : headers) {
      fields[i++] = header.name().getBytes(UTF_8);
      fields[i++] = header.value();
    }
    return fields;
  }

  /** What counts against {@code max-record-size}: key, value, and header names and values. */
  public static long contentBytes(
      byte @Nullable [] key, byte @Nullable [] value, byte[] @Nullable [] headers) {
    long bytes = (long) lengthOf(key) + lengthOf(value);
    for (byte[] field : headers) {
      bytes += lengthOf(field);
    }
    return bytes;
  }

  /** The room that {@link #append} needs for a record. */
  public static long roomFor(long contentBytes, int headerCount) {
    return contentBytes + MAX_RECORD_OVERHEAD + (long) MAX_HEADER_OVERHEAD * headerCount;
  }

  public int sizeInBytes() {
    return position;
  }

  public int recordCount() {
    return count;
  }

  /** Goes on in a larger buffer. */
  public void moveTo(ByteBuffer larger) {
    buffer = larger.put(0, buffer, 0, position);
  }

  /** Adds a record. The caller has seen to it that there is {@linkplain #roomFor room}. */
  public void append(
      long timestamp, byte @Nullable [] key, byte @Nullable [] value, byte[] @Nullable [] headers) {
    if (count == 0) {
      baseTimestamp = timestamp;
      maxTimestamp = timestamp;
    }
    long timestampDelta = timestamp - baseTimestamp;
    if (headers.length > 0
        || key == null
        || value == null
        || !tryShort(timestampDelta, key, value)) {
      write(timestampDelta, key, value, headers);
    }
    count++;
    maxTimestamp = Math.max(maxTimestamp, timestamp);
  }

  /** Writes all before the key in one access, if it is as short as it mostly is. */
  private boolean tryShort(long timestampDelta, byte[] key, byte[] value) {
    if (((timestampDelta | key.length) & ~63L) != 0
        || count > Varints.MAX_SHORT
        || value.length > MAX_SHORT_VALUE_BYTES) {
      return false;
    }
    long offset = Varints.shortWord(count);
    int offsetBytes = Varints.shortSize(offset);
    long valueLength = Varints.shortWord(value.length);
    int valueLengthBytes = Varints.shortSize(valueLength);
    long length = Varints.shortWord(4 + offsetBytes + key.length + valueLengthBytes + value.length);
    int lengthBytes = Varints.shortSize(length);
    long prefix = offset | (2L * key.length) << (Byte.SIZE * offsetBytes);
    prefix = timestampDelta << 1 | prefix << Byte.SIZE;
    prefix = length | prefix << (Byte.SIZE * (lengthBytes + 1));
    // The two wide writes may reach past their fields, but not past the room for the record.
    ByteBuffer out = buffer;
    int keyAt = position + lengthBytes + offsetBytes + 3;
    int valueAt = keyAt + key.length + valueLengthBytes;
    out.putLong(position, Long.reverseBytes(prefix));
    out.put(keyAt, key);
    out.putShort(keyAt + key.length, Short.reverseBytes((short) valueLength));
    out.put(valueAt, value);
    out.put(valueAt + value.length, (byte) 0);
    position = valueAt + value.length + 1;
    return true;
  }

  private void write(
      long timestampDelta,
      byte @Nullable [] key,
      byte @Nullable [] value,
      byte[] @Nullable [] headers) {
    int length =
        1
            + Varints.sizeOf(timestampDelta)
            + Varints.sizeOf(count)
            + sizeOf(key)
            + sizeOf(value)
            + Varints.sizeOf(headers.length / 2);
    for (byte[] field : headers) {
      length += sizeOf(field);
    }
    int at = Varints.put(buffer, position, length);
    buffer.put(at++, (byte) 0);
    at = Varints.put(buffer, at, timestampDelta);
    at = Varints.put(buffer, at, count);
    at = put(at, key);
    at = put(at, value);
    at = Varints.put(buffer, at, headers.length / 2);
    for (byte[] field : headers) {
      at = put(at, field);
    }
    position = at;
  }

  /**
   * Ends the batch, compressed in place if that makes it smaller. It has no checksum until {@link
   * RecordBatch#stampProducer} is called.
   */
  public RecordBatch finish(Compression compression) {
    buffer
        .putLong(RecordBatch.BASE_OFFSET, 0)
        .putInt(RecordBatch.LEADER_EPOCH, -1)
        .putInt(RecordBatch.LAST_OFFSET_DELTA, count - 1)
        .putLong(RecordBatch.BASE_TIMESTAMP, baseTimestamp);
    RecordBatch batch = close(buffer, position, compression, count, maxTimestamp);
    position = batch.sizeInBytes();
    return batch;
  }

  /**
   * Compresses the records before {@code end} if that makes them smaller, and writes the fields
   * that describe them.
   */
  static RecordBatch close(
      ByteBuffer buffer, int end, Compression compression, int count, long maxTimestamp) {
    int size = compression == Compression.NONE ? end : shrink(buffer, end, compression);
    buffer
        .putInt(RecordBatch.LENGTH, size - RecordBatch.LEADER_EPOCH)
        .put(RecordBatch.MAGIC, RecordBatch.MAGIC_V2)
        .putShort(
            RecordBatch.ATTRIBUTES,
            (short) Codecs.idOf(size < end ? compression : Compression.NONE))
        .putLong(RecordBatch.MAX_TIMESTAMP, maxTimestamp)
        .putInt(RecordBatch.RECORD_COUNT, count);
    return RecordBatch.at(buffer, 0);
  }

  private static int shrink(ByteBuffer buffer, int end, Compression compression) {
    byte[] records = new byte[end - RecordBatch.HEADER_BYTES];
    buffer.get(RecordBatch.HEADER_BYTES, records);
    byte[] compressed = Codecs.compress(compression, records);
    if (compressed.length >= records.length) {
      return end;
    }
    buffer.put(RecordBatch.HEADER_BYTES, compressed);
    return RecordBatch.HEADER_BYTES + compressed.length;
  }

  private int put(int at, byte @Nullable [] field) {
    if (field == null) {
      return Varints.put(buffer, at, -1);
    }
    int start = Varints.put(buffer, at, field.length);
    buffer.put(start, field);
    return start + field.length;
  }

  private static int sizeOf(byte @Nullable [] field) {
    return field == null ? 1 : Varints.sizeOf(field.length) + field.length;
  }

  private static int lengthOf(byte @Nullable [] field) {
    return field == null ? 0 : field.length;
  }
}
