package dev.gyre.protocol.batch;

import java.nio.ByteBuffer;

/**
 * Recognizes the commonest batch, sooner than a {@link RecordCursor} can walk it: records under 8
 * KB, with a short key, a value and no headers, written within 64 ms. It accepts nothing that the
 * validator's full check would refuse.
 */
final class PlainRecords {
  private PlainRecords() {}

  /** Whether the uncompressed batch is certainly valid. False says nothing. */
  static boolean areValid(RecordBatch batch, int maxRecordBytes) {
    ByteBuffer bytes = batch.body();
    int limit = bytes.limit();
    int count = batch.recordCount();
    int at = 0;
    int latest = 0;
    for (int index = 0; index < count; index++) {
      if (at > limit - Long.BYTES) {
        return false;
      }
      // One access gets the length, the attributes, both deltas and the key's length.
      long length = Long.reverseBytes(bytes.getLong(at));
      int lengthBytes = Varints.shortSize(length);
      long time = length >>> (Byte.SIZE * (lengthBytes + 1));
      long offset = time >>> Byte.SIZE;
      int offsetBytes = Varints.shortSize(offset);
      long key = offset >>> (Byte.SIZE * offsetBytes);
      int keyEnd = at + lengthBytes + offsetBytes + 3 + Varints.shortValue(key & 0x7F);
      int end = at + lengthBytes + Varints.shortValue(length);
      // 0x80 marks a longer varint, and 0x01 a negative one.
      if (!Varints.isShort(length)
          || !Varints.isShort(offset)
          || ((time | key) & 0x81) != 0
          || Varints.shortValue(offset) != index
          || keyEnd + Short.BYTES > end
          || end > limit
          || end - at > maxRecordBytes) {
        return false;
      }
      long value = Short.reverseBytes(bytes.getShort(keyEnd));
      int valueEnd = keyEnd + Varints.shortSize(value) + Varints.shortValue(value);
      if (!Varints.isShort(value)
          || (value & 1) != 0
          || valueEnd != end - 1
          || bytes.get(valueEnd) != 0) {
        return false;
      }
      latest = Math.max(latest, Varints.shortValue(time & 0x7F));
      at = end;
    }
    return at == limit
        && batch.baseTimestamp() >= 0
        && batch.maxTimestamp() >= 0
        && batch.baseTimestamp() + latest == batch.maxTimestamp();
  }
}
