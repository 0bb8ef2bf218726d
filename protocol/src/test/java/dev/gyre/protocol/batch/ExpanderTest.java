package dev.gyre.protocol.batch;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.github.luben.zstd.ZstdOutputStream;
import dev.gyre.protocol.Compression;
import dev.gyre.protocol.ErrorCode;
import dev.gyre.protocol.GyreException;
import dev.gyre.protocol.Limits;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.Random;
import net.jpountz.lz4.LZ4FrameOutputStream;
import net.jpountz.lz4.LZ4FrameOutputStream.BLOCKSIZE;
import net.jpountz.lz4.LZ4FrameOutputStream.FLG.Bits;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.xerial.snappy.Snappy;

/** The framings of clients other than Kafka's Java one, and bytes that lie. */
class ExpanderTest {
  private static final String XERIAL = "82534e41505059000000000100000001";

  private final Expander expander = new Expander();
  private final byte[] plain = new byte[200_000];

  ExpanderTest() {
    var random = new Random(1);
    for (int i = 0; i < plain.length; i += 7) {
      plain[i] = (byte) random.nextInt();
    }
  }

  @Test
  void readsSnappyWithoutFraming() throws IOException {
    assertThat(expand(Compression.SNAPPY, Snappy.compress(plain)))
        .isEqualTo(ByteBuffer.wrap(plain));
  }

  @Test
  void readsAnLz4FrameThatStatesItsSizeAndChecksum() throws IOException {
    var frame = new ByteArrayOutputStream();
    try (var out =
        new LZ4FrameOutputStream(
            frame,
            BLOCKSIZE.SIZE_4MB,
            plain.length,
            Bits.BLOCK_INDEPENDENCE,
            Bits.CONTENT_SIZE,
            Bits.CONTENT_CHECKSUM)) {
      out.write(plain);
    }
    assertThat(expand(Compression.LZ4, frame.toByteArray())).isEqualTo(ByteBuffer.wrap(plain));
  }

  @Test
  void readsAZstdFrameOfUnstatedSizeWhateverWindowItClaims() throws IOException {
    var frame = new ByteArrayOutputStream();
    try (var out = new ZstdOutputStream(frame)) {
      out.write(plain);
    }
    byte[] bytes = frame.toByteArray();
    bytes[5] = (byte) ((30 - 10) << 3); // The window descriptor: 1 GB.
    assertThat(expand(Compression.ZSTD, bytes)).isEqualTo(ByteBuffer.wrap(plain));
  }

  @ParameterizedTest
  @EnumSource(names = "NONE", mode = EnumSource.Mode.EXCLUDE)
  void recordsMayFillTheLimitToTheByte(Compression compression) {
    int limit = Limits.MAX_BATCH_BYTES - RecordBatch.HEADER_BYTES;
    assertThat(expand(compression, Codecs.compress(compression, new byte[limit])).remaining())
        .isEqualTo(limit);
    assertRefused(
        compression, Codecs.compress(compression, new byte[limit + 1]), ErrorCode.RECORD_TOO_LARGE);
  }

  @ParameterizedTest
  @EnumSource(names = "NONE", mode = EnumSource.Mode.EXCLUDE)
  void aBodyThatIsCutShortIsCorrupt(Compression compression) {
    byte[] whole = Codecs.compress(compression, plain);
    expand(compression, whole);
    assertRefused(compression, Arrays.copyOf(whole, whole.length - 9), ErrorCode.CORRUPT_BATCH);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "",
        "8080800400",
        "ffffffff0f00",
        XERIAL + "7fffffff00",
        XERIAL + "ffffffff00",
        XERIAL + "0000",
        XERIAL + "000000058080800400"
      })
  void aSnappyLengthThatCannotBeTrueCostsNothing(String hex) {
    assertRefused(Compression.SNAPPY, HexFormat.of().parseHex(hex), ErrorCode.CORRUPT_BATCH);
    assertThat(expander.expandedBytes()).isZero();
  }

  @Test
  void aRunOfEmptyGzipMembersIsRefused() {
    byte[] member = Codecs.compress(Compression.GZIP, new byte[0]);
    var members = new ByteArrayOutputStream();
    for (int i = 0; i < 50_000; i++) {
      members.writeBytes(member);
    }
    assertRefused(Compression.GZIP, members.toByteArray(), ErrorCode.CORRUPT_BATCH);
  }

  @Test
  void aCodecThatIsNotServedIsRefusedByNumber() {
    assertThatThrownBy(() -> Codecs.compressionOf(5))
        .hasMessageContaining("Compression 5 is not served");
  }

  private void assertRefused(Compression compression, byte[] body, ErrorCode code) {
    assertThatThrownBy(() -> expand(compression, body))
        .isInstanceOfSatisfying(GyreException.class, e -> assertThat(e.code()).isEqualTo(code));
  }

  private ByteBuffer expand(Compression compression, byte[] body) {
    ByteBuffer bytes = ByteBuffer.allocate(RecordBatch.HEADER_BYTES + body.length);
    bytes
        .put(
            0,
            Batches.write(Batches.random(new Random(1)), Compression.NONE).bytes(),
            0,
            RecordBatch.HEADER_BYTES)
        .put(RecordBatch.HEADER_BYTES, body)
        .putInt(RecordBatch.LENGTH, bytes.capacity() - RecordBatch.LENGTH - Integer.BYTES)
        .putShort(RecordBatch.ATTRIBUTES, (short) Codecs.idOf(compression));
    return expander.recordsOf(RecordBatch.at(bytes, 0));
  }
}
