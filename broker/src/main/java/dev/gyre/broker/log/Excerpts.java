package dev.gyre.broker.log;

import dev.gyre.protocol.ErrorCode;
import dev.gyre.protocol.GyreException;
import dev.gyre.protocol.Limits;
import dev.gyre.protocol.batch.RecordBatch;
import dev.gyre.protocol.message.Delivery;
import java.nio.ByteBuffer;
import org.jspecify.annotations.Nullable;

/**
 * Finds the batches in bytes read from a queue's file. Reading the file like this needs no open
 * queue, trusts none of its state after a crash, and gets a disk fault as an exception.
 *
 * <pre>
 * int32  little-endian; bit 31: incomplete, bit 30: Chronicle's own metadata, the rest: length
 * ...    the excerpt, padded to a multiple of 4
 * </pre>
 */
final class Excerpts {
  static final int HEADER_BYTES = 4;

  /** No two places in a segment's index lie further apart. */
  static final int MAX_SPAN_BYTES = Limits.MAX_BATCH_BYTES + 4 * SegmentIndex.INTERVAL_BYTES;

  private static final int METADATA = 1 << 30;

  private Excerpts() {}

  /** What an excerpt of this length takes in the file, whose layout deliveries share. */
  static int footprint(int length) {
    return Delivery.nextBatch(0, length);
  }

  /**
   * The next batch, with the buffer's position moved past it; null if no whole one is left.
   *
   * @param baseOffset the offset that it has to start with, which its checksum does not cover
   */
  static @Nullable RecordBatch next(ByteBuffer bytes, long baseOffset) {
    while (bytes.remaining() >= HEADER_BYTES) {
      int start = bytes.position();
      int header = Integer.reverseBytes(bytes.getInt(start));
      int length = header & ~METADATA;
      if (length <= 0 || length > Limits.MAX_BATCH_BYTES) {
        throw corrupt("an excerpt has the header %08x".formatted(header));
      }
      if (footprint(length) > bytes.remaining()) {
        return null;
      }
      bytes.position(start + footprint(length));
      if ((header & METADATA) == 0) {
        RecordBatch batch = RecordBatch.at(bytes.slice(start + HEADER_BYTES, length), 0);
        if (batch.baseOffset() != baseOffset || batch.sizeInBytes() != length) {
          throw corrupt("a batch is not where it belongs");
        }
        return batch;
      }
    }
    return null;
  }

  static GyreException corrupt(String reason) {
    return new GyreException(ErrorCode.CORRUPT_BATCH, "The segment is corrupt: " + reason + ".");
  }
}
