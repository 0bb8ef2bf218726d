package dev.gyre.broker.journal;

import dev.gyre.broker.disk.FileOps;
import java.nio.ByteBuffer;
import java.util.zip.CRC32C;
import org.jspecify.annotations.Nullable;

/**
 * What one sync wrote. A frame starts on a block boundary and is padded to the next, so no write
 * ever touches a block that holds acknowledged bytes.
 *
 * <pre>
 *  0  int32  CRC32C of the next 24 bytes
 *  4  int64  run
 * 12  int64  position in the run's stream of the payload's first byte
 * 20  int32  payload length
 * 24  int32  CRC32C of the payload
 * 28         payload
 * </pre>
 *
 * @param run new at each start, and not guessable. Neither an old frame in a reused file nor a
 *     record that was made to look like a frame can pass for a current one.
 */
record FrameHeader(long run, long position, int payloadBytes, int payloadChecksum) {
  static final int BYTES = 28;
  static final int MAX_FRAME_BYTES = 4 << 20;

  /** Returns null unless the buffer starts with a whole header. */
  static @Nullable FrameHeader read(ByteBuffer bytes) {
    if (bytes.limit() < BYTES || bytes.getInt(0) != checksum(bytes.slice(4, BYTES - 4))) {
      return null;
    }
    var header =
        new FrameHeader(bytes.getLong(4), bytes.getLong(12), bytes.getInt(20), bytes.getInt(24));
    return header.payloadBytes > 0 && header.payloadBytes <= MAX_FRAME_BYTES - BYTES
        ? header
        : null;
  }

  static int checksum(ByteBuffer bytes) {
    var crc = new CRC32C();
    crc.update(bytes.duplicate());
    return (int) crc.getValue();
  }

  void writeTo(ByteBuffer frame) {
    frame
        .putLong(4, run)
        .putLong(12, position)
        .putInt(20, payloadBytes)
        .putInt(24, payloadChecksum);
    frame.putInt(0, checksum(frame.slice(4, BYTES - 4)));
  }

  long endPosition() {
    return position + payloadBytes;
  }

  /** Its size on disk. */
  int frameBytes() {
    return (BYTES + payloadBytes + FileOps.BLOCK_BYTES - 1)
        / FileOps.BLOCK_BYTES
        * FileOps.BLOCK_BYTES;
  }
}
