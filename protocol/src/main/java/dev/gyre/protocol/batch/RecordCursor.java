package dev.gyre.protocol.batch;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.gyre.protocol.Header;
import java.nio.ByteBuffer;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Walks the records of a batch without allocating, and checks their structure as it goes. One
 * cursor serves any number of batches.
 *
 * <pre>
 * varint   length of the rest
 * int8     attributes, unused
 * varlong  timestamp delta
 * varint   offset delta
 * field    key
 * field    value
 * varint   header count, then a name field and a value field for each
 * </pre>
 *
 * A field is a varint length, -1 for null, and that many bytes.
 */
public final class RecordCursor {
  private final Codecs codecs = new Codecs();

  private ByteBuffer records = ByteBuffer.allocate(0);
  private long baseOffset;
  private long baseTimestamp;
  private int unread;
  private int position;

  private int offsetDelta;
  private long timestampDelta;
  private int keyEnd;
  private int keyLength;
  private int valueEnd;
  private int valueLength;
  private int headerCount;
  private int headerBytes;

  /**
   * Moves to just before the batch's first record.
   *
   * @throws GyreException if the batch does not decompress within the limit
   */
  public void open(RecordBatch batch) {
    records = codecs.recordsOf(batch);
    baseOffset = batch.baseOffset();
    baseTimestamp = batch.baseTimestamp();
    unread = batch.recordCount();
    position = 0;
  }

  /**
   * Moves to the next record, if there is one.
   *
   * @throws GyreException if the record is malformed or the batch's record count is wrong
   */
  public boolean next() {
    if ((unread <= 0) != (position == records.limit())) {
      throw RecordBatch.corrupt(
          "it holds " + (unread > 0 ? "fewer" : "more") + " records than its record count says");
    }
    if (unread <= 0) {
      return false;
    }
    try {
      parseRecord();
    } catch (IndexOutOfBoundsException e) {
      throw RecordBatch.corrupt("its last record is cut short");
    }
    unread--;
    return true;
  }

  private void parseRecord() {
    int length = readVarint();
    int start = position++;
    timestampDelta = readVarlong();
    offsetDelta = readVarint();
    keyLength = skipField(-1);
    keyEnd = position;
    valueLength = skipField(-1);
    valueEnd = position;
    headerCount = readVarint();
    headerBytes = 0;
    for (int i = 0; i < headerCount; i++) {
      headerBytes += skipField(0) + Math.max(0, skipField(-1));
    }
    if (headerCount < 0 || position - start != length) {
      throw RecordBatch.corrupt("a record's fields do not add up to its length");
    }
  }

  public long offset() {
    return baseOffset + offsetDelta;
  }

  public long timestamp() {
    return baseTimestamp + timestampDelta;
  }

  /** A copy of the key. */
  public byte @Nullable [] key() {
    return copy(keyEnd, keyLength);
  }

  /** A copy of the value. */
  public byte @Nullable [] value() {
    return copy(valueEnd, valueLength);
  }

  /** A copy of the headers, unmodifiable. */
  public List<Header> headers() {
    return headerCount == 0 ? List.of() : copyHeaders();
  }

  public int headerCount() {
    return headerCount;
  }

  long expandedBytes() {
    return codecs.expandedBytes();
  }

  /** What counts against {@code max-record-size}: key, value, and header names and values. */
  public int contentBytes() {
    return Math.max(0, keyLength) + Math.max(0, valueLength) + headerBytes;
  }

  /** Walks the headers again, which leaves the position where it was: at the record's end. */
  private List<Header> copyHeaders() {
    position = valueEnd;
    var headers = new Header[readVarint()];
    for (int i = 0; i < headers.length; i++) {
      headers[i] = new Header(new String(requireNonNull(readField()), UTF_8), readField());
    }
    return List.of(headers);
  }

  private byte @Nullable [] readField() {
    int length = skipField(-1);
    return copy(position, length);
  }

  private byte @Nullable [] copy(int end, int length) {
    if (length < 0) {
      return null;
    }
    byte[] copy = new byte[length];
    records.get(end - length, copy);
    return copy;
  }

  private int skipField(int minLength) {
    int length = readVarint();
    if (length < minLength || length > records.limit() - position) {
      throw RecordBatch.corrupt("a record has a field of " + length + " bytes");
    }
    position += Math.max(0, length);
    return length;
  }

  private int readVarint() {
    long value = readVarlong();
    if (value != (int) value) {
      throw RecordBatch.corrupt("a record has a 32-bit field that holds " + value);
    }
    return (int) value;
  }

  private long readVarlong() {
    long zigzag = records.get(position++);
    if (zigzag < 0) {
      long second = records.get(position++);
      zigzag = (zigzag & 0x7F) | (second & 0x7F) << 7;
      if (second < 0) {
        zigzag |= readHighBits();
      }
    }
    return (zigzag >>> 1) ^ -(zigzag & 1);
  }

  private long readHighBits() {
    long bits = 0;
    for (int shift = 14; shift < Long.SIZE; shift += 7) {
      long next = records.get(position++);
      bits |= (next & 0x7F) << shift;
      if (next >= 0) {
        return bits;
      }
    }
    throw RecordBatch.corrupt("a record has a number of more than ten bytes");
  }
}
