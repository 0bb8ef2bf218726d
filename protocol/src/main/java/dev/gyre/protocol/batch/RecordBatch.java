package dev.gyre.protocol.batch;

import dev.gyre.protocol.Compression;
import dev.gyre.protocol.ErrorCode;
import dev.gyre.protocol.GyreException;
import java.nio.ByteBuffer;
import java.util.zip.CRC32C;

/**
 * A view of one batch. All fields are big-endian.
 *
 * <pre>
 *  0  int64  base offset       stamped by the leader
 *  8  int32  length of the rest
 * 12  int32  leader epoch      stamped by the leader
 * 16  int8   magic, 2
 * 17  int32  CRC32C of the rest
 * 21  int16  attributes        bits 0-2: compression
 * 23  int32  last offset delta
 * 27  int64  base timestamp
 * 35  int64  max timestamp
 * 43  int64  producer id       -1 for none
 * 51  int16  producer epoch
 * 53  int32  base sequence
 * 57  int32  record count
 * 61         records, perhaps compressed; see {@link RecordCursor}
 * </pre>
 */
public final class RecordBatch {
  public static final int HEADER_BYTES = 61;
  public static final long NO_PRODUCER = -1;

  static final byte MAGIC_V2 = 2;
  static final int COMPRESSION_MASK = 0x07;

  static final int BASE_OFFSET = 0;
  static final int LENGTH = 8;
  static final int LEADER_EPOCH = 12;
  static final int MAGIC = 16;
  static final int CRC = 17;
  static final int ATTRIBUTES = 21;
  static final int LAST_OFFSET_DELTA = 23;
  static final int BASE_TIMESTAMP = 27;
  static final int MAX_TIMESTAMP = 35;
  static final int PRODUCER_ID = 43;
  static final int PRODUCER_EPOCH = 51;
  static final int BASE_SEQUENCE = 53;
  static final int RECORD_COUNT = 57;

  private final ByteBuffer bytes;

  private RecordBatch(ByteBuffer bytes) {
    this.bytes = bytes;
  }

  /**
   * The batch that starts at {@code position}, sharing the buffer's memory.
   *
   * @throws GyreException if it is not of this format or does not end within the buffer's limit
   */
  public static RecordBatch at(ByteBuffer buffer, int position) {
    int available = buffer.limit() - position;
    if (available < HEADER_BYTES) {
      throw corrupt("it has " + available + " bytes, and a header alone takes " + HEADER_BYTES);
    }
    if (buffer.get(position + MAGIC) != MAGIC_V2) {
      throw corrupt("its format is " + buffer.get(position + MAGIC) + ", not " + MAGIC_V2);
    }
    long size = LEADER_EPOCH + (long) buffer.getInt(position + LENGTH);
    if (size < HEADER_BYTES || size > available) {
      throw corrupt("it claims " + size + " bytes, and " + available + " are there");
    }
    return new RecordBatch(buffer.slice(position, (int) size));
  }

  /** The whole batch. The memory is shared; position and limit are the caller's own. */
  public ByteBuffer bytes() {
    return bytes.duplicate();
  }

  public int sizeInBytes() {
    return bytes.limit();
  }

  public long baseOffset() {
    return bytes.getLong(BASE_OFFSET);
  }

  /** The offset after this batch. */
  public long endOffset() {
    return baseOffset() + lastOffsetDelta() + 1;
  }

  public int leaderEpoch() {
    return bytes.getInt(LEADER_EPOCH);
  }

  public long maxTimestamp() {
    return bytes.getLong(MAX_TIMESTAMP);
  }

  public long producerId() {
    return bytes.getLong(PRODUCER_ID);
  }

  public short producerEpoch() {
    return bytes.getShort(PRODUCER_EPOCH);
  }

  public int baseSequence() {
    return bytes.getInt(BASE_SEQUENCE);
  }

  /** The sequence that the producer's next batch starts with. It wraps to 0, as Kafka's does. */
  public int endSequence() {
    return (baseSequence() + lastOffsetDelta() + 1) & Integer.MAX_VALUE;
  }

  public int recordCount() {
    return bytes.getInt(RECORD_COUNT);
  }

  /** Whether compaction has taken records out of it. */
  public boolean isThinned() {
    return recordCount() <= lastOffsetDelta();
  }

  public Compression compression() {
    return Codecs.compressionOf(attributes() & COMPRESSION_MASK);
  }

  /** Gives the batch its place in a partition. Both fields lie outside the checksum. */
  public void stampOffset(long baseOffset, int leaderEpoch) {
    bytes.putLong(BASE_OFFSET, baseOffset).putInt(LEADER_EPOCH, leaderEpoch);
  }

  /** Gives the batch its place in a producer's sequence, and the checksum that completes it. */
  public void stampProducer(long producerId, short epoch, int baseSequence) {
    bytes.putLong(PRODUCER_ID, producerId);
    bytes.putShort(PRODUCER_EPOCH, epoch);
    bytes.putInt(BASE_SEQUENCE, baseSequence);
    bytes.putInt(CRC, computeChecksum());
  }

  /** Throws {@link GyreException} if the bytes are not the ones that the producer wrote. */
  public void verifyChecksum() {
    int computed = computeChecksum();
    int stored = bytes.getInt(CRC);
    if (computed != stored) {
      throw corrupt("its checksum is %08x, and its bytes give %08x".formatted(stored, computed));
    }
  }

  /** Only for a batch whose checksum has been verified, since it gets a new one. */
  void stampMaxTimestamp(long timestamp) {
    bytes.putLong(MAX_TIMESTAMP, timestamp);
    bytes.putInt(CRC, computeChecksum());
  }

  short attributes() {
    return bytes.getShort(ATTRIBUTES);
  }

  int lastOffsetDelta() {
    return bytes.getInt(LAST_OFFSET_DELTA);
  }

  long baseTimestamp() {
    return bytes.getLong(BASE_TIMESTAMP);
  }

  ByteBuffer body() {
    return bytes.slice(HEADER_BYTES, sizeInBytes() - HEADER_BYTES);
  }

  private int computeChecksum() {
    var crc = new CRC32C();
    crc.update(bytes.duplicate().position(ATTRIBUTES));
    return (int) crc.getValue();
  }

  static GyreException corrupt(String reason) {
    return new GyreException(ErrorCode.CORRUPT_BATCH, "The batch is corrupt: " + reason + ".");
  }
}
