package dev.gyre.broker.fuzz;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatCode;

import dev.gyre.protocol.Compression;
import dev.gyre.protocol.batch.BatchValidator;
import dev.gyre.protocol.batch.BatchWriter;
import dev.gyre.protocol.batch.RecordBatch;
import dev.gyre.protocol.batch.RecordCursor;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import java.util.zip.CRC32C;

/** A producer's batch. What the validator accepts, a consumer has to be able to read. */
public final class BatchTarget implements Target {
  private static final int LENGTH = 8;
  private static final int CHECKSUM = 17;

  private final BatchValidator validator = new BatchValidator();
  private final RecordCursor records = new RecordCursor();

  public BatchTarget(Path scratch) {}

  @Override
  public List<byte[]> seeds() {
    return Stream.of(Compression.values()).map(BatchTarget::batchIn).toList();
  }

  @Override
  public void read(byte[] input) {
    ByteBuffer bytes = ByteBuffer.wrap(input.clone());
    if (input.length > RecordBatch.HEADER_BYTES && input[0] == 0) {
      seal(bytes);
    }
    RecordBatch batch = validator.validate(bytes, 1 << 20);
    assertThatCode(() -> consume(batch)).doesNotThrowAnyException();
  }

  private void consume(RecordBatch batch) {
    long offset = batch.baseOffset();
    for (records.open(batch); records.next(); offset++) {
      assertThat(records.offset()).isEqualTo(offset);
      assertThat(records.timestamp()).isLessThanOrEqualTo(batch.maxTimestamp());
      assertThat(records.key() != null).isEqualTo(records.hasKey());
      assertThat(records.value() != null).isEqualTo(records.hasValue());
      assertThat(records.headers()).hasSize(records.headerCount());
    }
    assertThat(offset).isEqualTo(batch.endOffset());
  }

  /** A sender can get the length and the checksum right, which a fuzzer would not live to do. */
  private static void seal(ByteBuffer bytes) {
    var crc = new CRC32C();
    crc.update(bytes.duplicate().position(CHECKSUM + Integer.BYTES));
    bytes
        .putInt(LENGTH, bytes.limit() - LENGTH - Integer.BYTES)
        .putInt(CHECKSUM, (int) crc.getValue());
  }

  private static byte[] batchIn(Compression compression) {
    var writer = new BatchWriter(ByteBuffer.allocate(4096));
    byte[] text = "ab".repeat(70).getBytes(UTF_8);
    writer.append(5, new byte[] {1}, text, new byte[0][]);
    writer.append(6, new byte[] {2}, new byte[] {3}, new byte[0][]);
    if (compression != Compression.NONE) {
      writer.append(900, null, null, new byte[][] {{'h'}, text});
    }
    RecordBatch batch = writer.finish(compression);
    batch.stampProducer(1, (short) 0, 0);
    byte[] bytes = new byte[batch.sizeInBytes()];
    batch.bytes().get(bytes);
    return bytes;
  }
}
