package dev.gyre.protocol.batch;

import com.github.luben.zstd.Zstd;
import com.github.luben.zstd.ZstdException;
import dev.gyre.protocol.Compression;
import dev.gyre.protocol.ErrorCode;
import dev.gyre.protocol.GyreException;
import dev.gyre.protocol.Limits;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.zip.GZIPInputStream;
import net.jpountz.lz4.LZ4FrameInputStream;
import org.xerial.snappy.Snappy;

/** Expands batches' records within the batch limit, whatever lengths their bytes claim. */
final class Expander {
  static final int GZIP_BUFFER_BYTES = 8 << 10;

  private static final int MAX_BODY_BYTES = Limits.MAX_BATCH_BYTES - RecordBatch.HEADER_BYTES;
  private static final int FIRST_BYTES = 64 << 10;
  private static final long XERIAL_MAGIC = 0x82534e4150505900L;
  private static final int XERIAL_HEADER_BYTES = 16;

  // Snappy's densest element takes 3 bytes and copies 64.
  private static final int MAX_SNAPPY_RATIO = 22;

  private byte[] packed = new byte[0];
  private byte[] expanded = new byte[0];
  private long expandedBytes;

  /** The batch's records, uncompressed. They are valid until the next call. */
  ByteBuffer recordsOf(RecordBatch batch) {
    Compression compression = batch.compression();
    try {
      return switch (compression) {
        case NONE -> batch.body();
        case GZIP -> drain(new OneGzipMember(streamOf(batch)));
        case SNAPPY -> snappy(copyOf(batch));
        // Each LZ4 frame makes the reader allocate up to 8 MB, so only one is read, as in Kafka.
        case LZ4 -> drain(new LZ4FrameInputStream(streamOf(batch), /* readSingleFrame= */ true));
        case ZSTD -> zstd(copyOf(batch));
      };
    } catch (GyreException e) {
      throw e;
    } catch (IOException | RuntimeException e) {
      // lz4-java reports a bad frame descriptor with a plain RuntimeException.
      throw RecordBatch.corrupt("it does not decompress (" + e.getMessage() + ")");
    }
  }

  /** The bytes expanded so far. An attempt that fails counts with all the room that it had. */
  long expandedBytes() {
    return expandedBytes;
  }

  /** Copies the body into {@link #packed}, from its start. */
  private ByteBuffer copyOf(RecordBatch batch) {
    ByteBuffer body = batch.body();
    int length = body.remaining();
    if (packed.length < length) {
      packed = new byte[Math.max(length, Math.min(MAX_BODY_BYTES, 2 * packed.length))];
    }
    body.get(body.position(), packed, 0, length);
    return ByteBuffer.wrap(packed, 0, length);
  }

  private InputStream streamOf(RecordBatch batch) {
    int length = copyOf(batch).limit();
    return new ByteArrayInputStream(packed, 0, length);
  }

  private ByteBuffer drain(InputStream stream) throws IOException {
    try (InputStream in = stream) {
      int length = 0;
      while (true) {
        int room = expanded.length - length;
        expandedBytes += room;
        int count = in.readNBytes(expanded, length, room);
        expandedBytes -= room - count;
        length += count;
        int next = count < room ? -1 : in.read();
        if (next < 0) {
          return ByteBuffer.wrap(expanded, 0, length);
        }
        reserve(length + 1L);
        expanded[length++] = (byte) next;
        expandedBytes++;
      }
    }
  }

  /** In one call, since zstd's stream allocates the window that a frame claims, up to 128 MB. */
  private ByteBuffer zstd(ByteBuffer body) {
    reserve(1);
    while (true) {
      int room = expanded.length;
      expandedBytes += room;
      try {
        int length = (int) Zstd.decompressByteArray(expanded, 0, room, packed, 0, body.limit());
        expandedBytes -= room - length;
        return ByteBuffer.wrap(expanded, 0, length);
      } catch (ZstdException e) {
        if (e.getErrorCode() != Zstd.errDstSizeTooSmall()) {
          throw e;
        }
        reserve(room + 1L);
        // The buffer grows only a few times in its life, so that is no batch's doing.
        expandedBytes -= room;
      }
    }
  }

  /**
   * librdkafka writes one bare block. Java and Python write xerial's framing, whose own reader
   * allocates whatever a block claims:
   *
   * <pre>
   * magic (8) | version (4) | oldest reader (4) | { length (4) | block }...
   * </pre>
   */
  private ByteBuffer snappy(ByteBuffer body) throws IOException {
    int length = 0;
    if (body.limit() < XERIAL_HEADER_BYTES || body.getLong(0) != XERIAL_MAGIC) {
      length = snappyBlock(body, body.limit(), 0);
    } else {
      body.position(XERIAL_HEADER_BYTES);
      while (body.hasRemaining()) {
        length += snappyBlock(body, body.remaining() < Integer.BYTES ? 0 : body.getInt(), length);
      }
    }
    return ByteBuffer.wrap(expanded, 0, length);
  }

  /** The native calls check no array's bounds. */
  private int snappyBlock(ByteBuffer body, int size, int at) throws IOException {
    if (size <= 0 || size > body.remaining()) {
      throw new IOException("a block is cut short");
    }
    int from = body.position();
    body.position(from + size);
    long claimed = Integer.toUnsignedLong(Snappy.uncompressedLength(packed, from, size));
    if (claimed > (long) MAX_SNAPPY_RATIO * size) {
      throw new IOException("a block of " + size + " bytes claims to hold " + claimed);
    }
    reserve(at + claimed);
    expandedBytes += claimed;
    return Snappy.uncompress(packed, from, size, expanded, at);
  }

  private void reserve(long bytes) {
    if (bytes > MAX_BODY_BYTES) {
      throw new GyreException(
          ErrorCode.RECORD_TOO_LARGE,
          "The batch decompresses past the limit of "
              + Limits.MAX_BATCH_BYTES
              + " bytes. Send smaller batches.");
    }
    if (bytes > expanded.length) {
      int doubled = Math.min(MAX_BODY_BYTES, Math.max(FIRST_BYTES, 2 * expanded.length));
      expanded = Arrays.copyOf(expanded, Math.max(doubled, (int) bytes));
    }
  }

  /** The JDK goes on to a next member by calling itself, so empty ones can overflow the stack. */
  private static final class OneGzipMember extends GZIPInputStream {
    private boolean reading;

    OneGzipMember(InputStream in) throws IOException {
      super(in, GZIP_BUFFER_BYTES);
    }

    @Override
    public int read(byte[] into, int from, int length) throws IOException {
      if (reading) {
        throw new IOException("it has more than one gzip member");
      }
      reading = true;
      int count = super.read(into, from, length);
      reading = false;
      return count;
    }
  }
}
