package dev.gyre.protocol.batch;

import static org.assertj.core.api.Assertions.assertThat;

import dev.gyre.protocol.Compression;
import java.nio.ByteBuffer;
import java.util.Random;
import org.junit.jupiter.api.Test;

class PlainRecordsTest {
  private static final int LIMIT = 1 << 20;

  @Test
  void whateverItAcceptsOfDamagedBatchesAFullWalkAcceptsToo() {
    var random = new Random(1);
    int accepted = 0;
    for (int i = 0; i < 100_000; i++) {
      RecordBatch batch = plainBatch(random);
      assertThat(PlainRecords.areValid(batch, LIMIT)).isTrue();
      ByteBuffer body = batch.body();
      for (int flips = 1 + random.nextInt(2); flips > 0; flips--) {
        int at = random.nextInt(Math.min(body.limit(), random.nextBoolean() ? 12 : LIMIT));
        body.put(
            at,
            (byte)
                (random.nextBoolean()
                    ? body.get(at) ^ (1 << random.nextInt(8))
                    : random.nextInt(4) | (random.nextInt(2) << 7)));
      }
      if (PlainRecords.areValid(batch, LIMIT)) {
        accepted++;
        new BatchValidator().checkRecords(batch, LIMIT, true);
      }
    }
    assertThat(accepted).as("damage to keys and values alone").isBetween(10_000, 90_000);
  }

  @Test
  void aRecordOverTheLimitIsLeftToTheFullCheck() {
    assertThat(PlainRecords.areValid(plainBatch(new Random(1)), 2)).isFalse();
  }

  private static RecordBatch plainBatch(Random random) {
    var writer = new BatchWriter(ByteBuffer.allocate(1024));
    for (int i = random.nextInt(3); i >= 0; i--) {
      long time = writer.recordCount() == 0 ? 100 : 100 + random.nextInt(64);
      writer.append(
          time,
          new byte[1 + random.nextInt(3)],
          new byte[random.nextInt(4) == 0 ? 70 : random.nextInt(3)],
          new byte[0][]);
    }
    return writer.finish(Compression.NONE);
  }
}
