package dev.gyre.protocol.batch;

import com.github.luben.zstd.RecyclingBufferPool;
import com.github.luben.zstd.Zstd;
import com.github.luben.zstd.ZstdInputStreamNoFinalizer;
import dev.gyre.protocol.Compression;
import dev.gyre.protocol.ErrorCode;
import dev.gyre.protocol.GyreException;
import dev.gyre.protocol.Limits;
import io.netty.buffer.ByteBufInputStream;
import io.netty.buffer.Unpooled;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.util.Arrays;
import net.jpountz.lz4.LZ4FrameInputStream;
import net.jpountz.lz4.LZ4FrameOutputStream;

/** Compresses a batch's records, and expands them within the batch limit. */
final class Codecs {
  private static final int MAX_BODY_BYTES = Limits.MAX_BATCH_BYTES - RecordBatch.HEADER_BYTES;
  private static final int NONE_ID = 0;
  private static final int LZ4_ID = 3;
  private static final int ZSTD_ID = 4;

  private byte[] expanded = new byte[0];
  private long expandedBytes;

  static int idOf(Compression compression) {
    return switch (compression) {
      case NONE -> NONE_ID;
      case LZ4 -> LZ4_ID;
      case ZSTD -> ZSTD_ID;
    };
  }

  static Compression compressionOf(int id) {
    return switch (id) {
      case NONE_ID -> Compression.NONE;
      case LZ4_ID -> Compression.LZ4;
      case ZSTD_ID -> Compression.ZSTD;
      default ->
          throw new GyreException(
              ErrorCode.INVALID_REQUEST, "Compression " + id + " is not served. Use lz4 or zstd.");
    };
  }

  static byte[] compress(Compression compression, byte[] records) {
    return switch (compression) {
      case NONE -> records;
      case LZ4 -> lz4(records);
      case ZSTD -> Zstd.compress(records);
    };
  }

  private static byte[] lz4(byte[] records) {
    var compressed = new ByteArrayOutputStream(records.length / 2);
    try (var out = new LZ4FrameOutputStream(compressed, LZ4FrameOutputStream.BLOCKSIZE.SIZE_64KB)) {
      out.write(records);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    return compressed.toByteArray();
  }

  /** The batch's records, uncompressed. They are valid until the next call. */
  ByteBuffer recordsOf(RecordBatch batch) {
    Compression compression = batch.compression();
    if (compression == Compression.NONE) {
      return batch.body();
    }
    int length;
    try (InputStream in = open(compression, batch.body())) {
      length = readAtMost(in, MAX_BODY_BYTES + 1);
    } catch (IOException | RuntimeException e) {
      // lz4-java reports a bad frame descriptor with a plain RuntimeException.
      throw RecordBatch.corrupt("it does not decompress (" + e.getMessage() + ")");
    }
    if (length > MAX_BODY_BYTES) {
      throw new GyreException(
          ErrorCode.RECORD_TOO_LARGE,
          "The batch decompresses past the limit of "
              + Limits.MAX_BATCH_BYTES
              + " bytes. Send smaller batches.");
    }
    return ByteBuffer.wrap(expanded, 0, length);
  }

  long expandedBytes() {
    return expandedBytes;
  }

  private static InputStream open(Compression compression, ByteBuffer body) throws IOException {
    var in = new ByteBufInputStream(Unpooled.wrappedBuffer(body));
    // Each LZ4 frame makes the reader allocate up to 8 MB, so only one is read, as in Kafka.
    return compression == Compression.LZ4
        ? new LZ4FrameInputStream(in, /* readSingleFrame= */ true)
        : new ZstdInputStreamNoFinalizer(in, RecyclingBufferPool.INSTANCE);
  }

  private int readAtMost(InputStream in, int limit) throws IOException {
    int length = readInto(in, 0);
    while (length == expanded.length && length < limit) {
      expanded = Arrays.copyOf(expanded, Math.min(limit, Math.max(64 << 10, 2 * length)));
      length += readInto(in, length);
    }
    return length;
  }

  private int readInto(InputStream in, int from) throws IOException {
    int room = expanded.length - from;
    // A read that throws counts in full.
    expandedBytes += room;
    int count = in.readNBytes(expanded, from, room);
    expandedBytes -= room - count;
    return count;
  }
}
