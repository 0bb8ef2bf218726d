package dev.gyre.protocol.batch;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import dev.gyre.protocol.Compression;
import dev.gyre.protocol.ErrorCode;
import dev.gyre.protocol.GyreException;
import dev.gyre.protocol.batch.Batches.Plain;
import java.lang.management.ManagementFactory;
import java.nio.ByteBuffer;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

class BatchValidatorTest {
  private final BatchValidator validator = new BatchValidator();

  @Test
  void aFlippedBitFailsTheChecksum() {
    ByteBuffer bytes = batchOf(3, 10, Compression.NONE);
    bytes.put(70, (byte) (bytes.get(70) ^ 4));
    assertRefused(bytes, ErrorCode.CORRUPT_BATCH, "checksum");
  }

  @ParameterizedTest
  @ValueSource(ints = {Integer.MIN_VALUE, -1, 0, 2, 4, Integer.MAX_VALUE})
  void aWrongRecordCountIsRefusedEvenWithARightChecksum(int count) {
    ByteBuffer bytes = batchOf(3, 10, Compression.NONE);
    bytes.putInt(RecordBatch.RECORD_COUNT, count).putInt(RecordBatch.LAST_OFFSET_DELTA, count - 1);
    assertRefused(resealed(bytes), ErrorCode.CORRUPT_BATCH, "record count");
  }

  @Test
  void aFalseMaxTimestampIsRefused() {
    assertRefused(
        resealed(batchOf(3, 10, Compression.NONE).putLong(RecordBatch.MAX_TIMESTAMP, 99)),
        ErrorCode.CORRUPT_BATCH,
        "max timestamp");
  }

  @Test
  void aTransactionalBatchIsRefused() {
    assertRefused(
        resealed(batchOf(3, 10, Compression.NONE).putShort(RecordBatch.ATTRIBUTES, (short) 0x10)),
        ErrorCode.INVALID_REQUEST,
        "Transactions");
  }

  @Test
  void everyTruncationAndAnyTrailingByteIsRefused() {
    ByteBuffer whole = batchOf(3, 10, Compression.NONE);
    for (int length = 0; length < whole.limit(); length++) {
      assertRefused(whole.slice(0, length), ErrorCode.CORRUPT_BATCH, "bytes");
    }
    assertRefused(
        ByteBuffer.allocate(whole.limit() + 1).put(whole).clear(),
        ErrorCode.CORRUPT_BATCH,
        "follow its end");
  }

  @ParameterizedTest
  @EnumSource
  void theRecordLimitCountsUncompressedBytes(Compression compression) {
    assertThat(validator.validate(batchOf(2, 1 << 20, compression), 1 << 20).recordCount())
        .isEqualTo(2);
    assertRefused(
        batchOf(2, (1 << 20) + 1, compression), ErrorCode.RECORD_TOO_LARGE, "max-record-size");
  }

  @ParameterizedTest
  @EnumSource(names = "NONE", mode = EnumSource.Mode.EXCLUDE)
  void aBatchThatDecompressesPastTheLimitIsRefused(Compression compression) {
    ByteBuffer bomb = batchOf(17, 1 << 20, compression);
    assertThat(bomb.limit()).isLessThan(1 << 20);
    assertRefused(bomb, ErrorCode.RECORD_TOO_LARGE, "decompresses past");
  }

  @Property(tries = 1500, seed = "4")
  void whateverIsAcceptedCanBeRead(@ForAll long seed, @ForAll Compression compression) {
    var random = new Random(seed);
    ByteBuffer bytes = Batches.write(Batches.random(random).subList(0, 1), compression).bytes();
    for (int i = random.nextInt(3); i >= 0; i--) {
      bytes.put(
          random.nextInt(RecordBatch.ATTRIBUTES, Math.min(100, bytes.limit())),
          (byte) random.nextInt());
    }
    Throwable refusal = catchThrowable(() -> validator.validate(resealed(bytes), 1 << 20));
    if (refusal == null) {
      assertThat(Batches.read(RecordBatch.at(bytes, 0))).hasSize(1);
    } else {
      assertThat(refusal).isInstanceOf(GyreException.class);
    }
  }

  @Test
  void validationAllocatesNothingPerRecord() {
    var threads = (com.sun.management.ThreadMXBean) ManagementFactory.getThreadMXBean();
    ByteBuffer bytes = batchOf(5_000, 3, Compression.NONE);
    validator.validate(bytes, 100);
    long before = threads.getCurrentThreadAllocatedBytes();
    validator.validate(bytes, 100);
    assertThat(threads.getCurrentThreadAllocatedBytes() - before).isLessThan(5_000);
  }

  private void assertRefused(ByteBuffer bytes, ErrorCode code, String reason) {
    assertThatThrownBy(() -> validator.validate(bytes, 1 << 20))
        .isInstanceOfSatisfying(GyreException.class, e -> assertThat(e.code()).isEqualTo(code))
        .hasMessageContaining(reason);
  }

  private static ByteBuffer batchOf(int count, int valueBytes, Compression compression) {
    var record = new Plain(5, null, ByteBuffer.allocate(valueBytes), List.of());
    return Batches.write(Collections.nCopies(count, record), compression).bytes();
  }

  private static ByteBuffer resealed(ByteBuffer bytes) {
    RecordBatch.at(bytes, 0).stampProducer(7, (short) 0, 0);
    return bytes;
  }
}
