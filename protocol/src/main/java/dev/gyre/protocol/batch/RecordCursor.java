package dev.gyre.protocol.batch;

import static dev.gyre.protocol.batch.Varints.endOf;
import static dev.gyre.protocol.batch.Varints.intOf;
import static dev.gyre.protocol.batch.Varints.varintAt;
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
  private final Expander expander = new Expander();

  private ByteBuffer records = ByteBuffer.allocate(0);
  private long baseOffset;
  private long baseTimestamp;
  private int unread;
  private int recordStart;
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
   * @throws dev.gyre.protocol.GyreException if the batch does not decompress within the limit
   */
  public void open(RecordBatch batch) {
    records = expander.recordsOf(batch);
    rewind(batch);
  }

  /** Goes back to before the first record of the batch that it has open. */
  void rewind(RecordBatch batch) {
    baseOffset = batch.baseOffset();
    baseTimestamp = batch.baseTimestamp();
    unread = batch.recordCount();
    position = 0;
  }

  /**
   * Moves to the next record, if there is one.
   *
   * @throws dev.gyre.protocol.GyreException if the record is malformed or the batch's record count
   *     is wrong
   */
  public boolean next() {
    if ((unread <= 0) != (position == records.limit())) {
      throw RecordBatch.corrupt(
          "it holds " + (unread > 0 ? "fewer" : "more") + " records than its record count says");
    }
    if (unread <= 0) {
      return false;
    }
    recordStart = position;
    try {
      parseRecord();
    } catch (IndexOutOfBoundsException e) {
      throw RecordBatch.corrupt("its last record is cut short");
    }
    unread--;
    return true;
  }

  /** The hottest code in broker and consumer. It keeps its position in a register. */
  private void parseRecord() {
    ByteBuffer bytes = records;
    long field = varintAt(bytes, position);
    int start = endOf(field);
    int end = start + intOf(field);

    int at = start + 1;
    long first = bytes.get(at);
    if (first >= 0) {
      timestampDelta = (first >>> 1) ^ -(first & 1);
      at++;
    } else {
      at = readTimestampDelta(at);
    }
    field = varintAt(bytes, at);
    offsetDelta = intOf(field);
    field = varintAt(bytes, endOf(field));
    keyLength = intOf(field);
    keyEnd = at = skip(field, -1, end);
    field = varintAt(bytes, at);
    valueLength = intOf(field);
    valueEnd = at = skip(field, -1, end);
    field = varintAt(bytes, at);
    headerCount = intOf(field);
    headerBytes = 0;
    if ((headerCount == 0 ? endOf(field) : skipHeaders(endOf(field), end)) != end
        || end > bytes.limit()) {
      throw RecordBatch.corrupt("a record's fields do not add up to its length");
    }
    position = end;
  }

  public long offset() {
    return baseOffset + offsetDelta;
  }

  public long timestamp() {
    return baseTimestamp + timestampDelta;
  }

  public boolean hasKey() {
    return keyLength >= 0;
  }

  public boolean hasValue() {
    return valueLength >= 0;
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

  int sizeInBytes() {
    return position - recordStart;
  }

  /** Adds the record, as it is, at the buffer's position. */
  void copyTo(ByteBuffer out) {
    out.put(out.position(), records, recordStart, sizeInBytes())
        .position(out.position() + sizeInBytes());
  }

  long expandedBytes() {
    return expander.expandedBytes();
  }

  /** What counts against {@code max-record-size}: key, value, and header names and values. */
  public int contentBytes() {
    return Math.max(0, keyLength) + Math.max(0, valueLength) + headerBytes;
  }

  private List<Header> copyHeaders() {
    var headers = new Header[headerCount];
    int at = endOf(varintAt(records, valueEnd));
    for (int i = 0; i < headers.length; i++) {
      long name = varintAt(records, at);
      int nameEnd = skip(name, 0, position);
      long value = varintAt(records, nameEnd);
      at = skip(value, -1, position);
      headers[i] =
          new Header(
              new String(requireNonNull(copy(nameEnd, intOf(name))), UTF_8),
              copy(at, intOf(value)));
    }
    return List.of(headers);
  }

  private byte @Nullable [] copy(int end, int length) {
    if (length < 0) {
      return null;
    }
    byte[] copy = new byte[length];
    records.get(end - length, copy);
    return copy;
  }

  private int skipHeaders(int from, int end) {
    if (headerCount < 0) {
      throw RecordBatch.corrupt("a record has " + headerCount + " headers");
    }
    int at = from;
    for (int i = 0; i < headerCount; i++) {
      long name = varintAt(records, at);
      long value = varintAt(records, skip(name, 0, end));
      at = skip(value, -1, end);
      headerBytes += intOf(name) + Math.max(0, intOf(value));
    }
    return at;
  }

  /** The position after the bytes whose length is the given field. */
  private static int skip(long field, int minLength, int end) {
    int length = intOf(field);
    if (length < minLength || length > (long) end - endOf(field)) {
      throw RecordBatch.corrupt("a record has a field of " + length + " bytes");
    }
    return endOf(field) + Math.max(0, length);
  }

  private int readTimestampDelta(int from) {
    long zigzag = 0;
    for (int at = from, shift = 0; shift < Long.SIZE; shift += 7) {
      long next = records.get(at++);
      zigzag |= (next & 0x7F) << shift;
      if (next >= 0) {
        timestampDelta = (zigzag >>> 1) ^ -(zigzag & 1);
        return at;
      }
    }
    throw RecordBatch.corrupt("a record has a timestamp of more than ten bytes");
  }
}
