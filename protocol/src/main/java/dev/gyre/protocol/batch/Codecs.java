package dev.gyre.protocol.batch;

import com.github.luben.zstd.Zstd;
import dev.gyre.protocol.Compression;
import dev.gyre.protocol.ErrorCode;
import dev.gyre.protocol.GyreException;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.util.zip.GZIPOutputStream;
import net.jpountz.lz4.LZ4FrameOutputStream;
import org.xerial.snappy.SnappyOutputStream;

/**
 * Numbers the codecs, and compresses a batch's records in the framing that Kafka's Java producer
 * uses. A codec's native library is loaded when the codec is first used.
 */
final class Codecs {
  private static final int NONE_ID = 0;
  private static final int GZIP_ID = 1;
  private static final int SNAPPY_ID = 2;
  private static final int LZ4_ID = 3;
  private static final int ZSTD_ID = 4;

  private Codecs() {}

  static int idOf(Compression compression) {
    return switch (compression) {
      case NONE -> NONE_ID;
      case GZIP -> GZIP_ID;
      case SNAPPY -> SNAPPY_ID;
      case LZ4 -> LZ4_ID;
      case ZSTD -> ZSTD_ID;
    };
  }

  static Compression compressionOf(int id) {
    return switch (id) {
      case NONE_ID -> Compression.NONE;
      case GZIP_ID -> Compression.GZIP;
      case SNAPPY_ID -> Compression.SNAPPY;
      case LZ4_ID -> Compression.LZ4;
      case ZSTD_ID -> Compression.ZSTD;
      default ->
          throw new GyreException(
              ErrorCode.INVALID_REQUEST,
              "Compression " + id + " is not served. Use gzip, snappy, lz4 or zstd.");
    };
  }

  static byte[] compress(Compression compression, byte[] records) {
    return switch (compression) {
      case NONE -> records;
      case GZIP -> through(out -> new GZIPOutputStream(out, Expander.GZIP_BUFFER_BYTES), records);
      case SNAPPY -> through(SnappyOutputStream::new, records);
      case LZ4 ->
          through(
              out -> new LZ4FrameOutputStream(out, LZ4FrameOutputStream.BLOCKSIZE.SIZE_64KB),
              records);
      case ZSTD -> Zstd.compress(records);
    };
  }

  private static byte[] through(Encoder encoder, byte[] records) {
    var compressed = new ByteArrayOutputStream(records.length / 2);
    try (OutputStream out = encoder.onto(compressed)) {
      out.write(records);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    return compressed.toByteArray();
  }

  private interface Encoder {
    OutputStream onto(OutputStream out) throws IOException;
  }
}
