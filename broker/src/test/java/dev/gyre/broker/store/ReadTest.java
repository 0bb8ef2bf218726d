package dev.gyre.broker.store;

import static dev.gyre.broker.store.TestStore.batch;
import static dev.gyre.broker.store.TestStore.numbers;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.gyre.broker.log.LogCursor;
import dev.gyre.broker.log.Segment;
import dev.gyre.protocol.Compression;
import dev.gyre.protocol.GyreException;
import dev.gyre.protocol.batch.BatchWriter;
import dev.gyre.protocol.batch.RecordBatch;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import net.openhft.chronicle.queue.impl.single.SingleChronicleQueueBuilder;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class ReadTest {
  private static final int SEGMENT_BYTES = 900_000;

  @TempDir Path root;

  @Test
  void anyOffsetIsFoundWithTheIndexInMemoryOnDiskDamagedOrMissing() throws Exception {
    int count;
    List<Segment> segments;
    try (var test = new TestStore(root)) {
      count = fill(test, new Random(1));
      segments = test.log(0).segments();
      assertThat(segments.size()).isGreaterThan(2);
      assertReadsFromAnywhere(test, count);
    }
    Files.delete(segments.get(0).directory().resolve("index"));
    TestStore.flipBit(segments.get(1).directory().resolve("index"), 50);
    try (var test = new TestStore(root)) {
      assertReadsFromAnywhere(test, count);
      assertThat(segments.get(0).directory().resolve("index")).exists();
    }
  }

  @Test
  void aTimeFindsTheFirstRecordAtOrAfterItThoughTimesAreOutOfOrder() throws Exception {
    var random = new Random(2);
    long[] times = LongStream.range(0, 4_000).map(i -> 10 * i + random.nextInt(3_000)).toArray();
    try (var test = new TestStore(root)) {
      for (int first = 0; first < times.length; first += 20) {
        var writer = new BatchWriter(ByteBuffer.allocateDirect(20_000));
        byte[] value = new byte[600];
        for (int i = first; i < first + 20; i++) {
          random.nextBytes(value);
          writer.append(times[i], null, first % 3 == 0 ? new byte[600] : value, new byte[0][]);
        }
        RecordBatch batch = writer.finish(Compression.ZSTD);
        batch.stampProducer(RecordBatch.NO_PRODUCER, (short) -1, -1);
        test.send(TestStore.ref(0), SEGMENT_BYTES, batch).join();
      }
      for (long time :
          LongStream.concat(LongStream.of(Long.MIN_VALUE, 0, 50_000), random.longs(200, 0, 44_000))
              .toArray()) {
        assertThat(test.offsetAtTime(time))
            .isEqualTo(
                LongStream.range(0, times.length).filter(i -> times[(int) i] >= time).findFirst());
      }
    }
  }

  @Test
  void chroniclesIndexPagesBetweenBatchesAreSteppedOver() throws Exception {
    int tiny = 131_070;
    var config = StoreConfig.of(128 << 20, 0, 10, 10, Duration.ofHours(1));
    try (var test = new TestStore(root, TestStore.NO_SYNC, config)) {
      var batches =
          IntStream.range(0, tiny + 6).mapToObj(i -> batch(1, i, i + 1, i < tiny ? 0 : 70_000));
      test.send(TestStore.ref(0), 1 << 30, batches.toArray(RecordBatch[]::new)).join();
      for (int from = tiny; from < tiny + 6; from++) {
        var read = new ArrayList<Integer>();
        test.readInto(read, 0, from, 1);
        assertThat(read).isEqualTo(numbers(from, tiny + 6));
      }
    }
  }

  @Test
  void aReadStopsAtTheOffsetThatItIsGiven() throws Exception {
    try (var test = new TestStore(root)) {
      test.send(0, batch(0, 5), batch(5, 9)).join();
      var cursor = new LogCursor(test.log(0), 0);
      assertThat(cursor.read(ByteBuffer.allocate(cursor.plan(100_000)), 5).length())
          .isEqualTo(batch(0, 5).sizeInBytes());
      assertThat(cursor.offset()).isEqualTo(5);
    }
  }

  /** In Chronicle's header, the base offset, the length, the last offset delta and a record. */
  @ParameterizedTest
  @ValueSource(ints = {-4, -2, 7, 10, 26, 200})
  void aFlippedBitIsNeverServedAndAllBeforeItIs(int positionInBatch) throws Exception {
    try (var test = new TestStore(root)) {
      test.send(0, batch(0, 10), batch(10, 20), batch(20, 30)).join();
      Path file = test.log(0).segments().get(0).file();
      TestStore.flipBit(
          file, TestStore.find(file, "10   ") - RecordBatch.HEADER_BYTES - 8 + positionInBatch);
      var read = new ArrayList<Integer>();
      test.skipReading = false;
      assertThatThrownBy(() -> test.readInto(read, 0, 0, 30_000))
          .isInstanceOf(GyreException.class)
          .hasMessageContaining("corrupt");
      assertThat(read).isEqualTo(numbers(0, 10));
    }
  }

  @Test
  void aSegmentIsAPlainChronicleQueueOfBatches() throws Exception {
    try (var test = new TestStore(root)) {
      RecordBatch[] batches = {batch(0, 1), batch(1, 3), batch(3, 10)};
      test.send(0, batches).join();
      try (var queue =
              SingleChronicleQueueBuilder.binary(test.log(0).segments().get(0).directory())
                  .readOnly(true)
                  .timeProvider(() -> 0)
                  .build();
          var tailer = queue.createTailer()) {
        for (RecordBatch batch : batches) {
          assertThat(
                  tailer.readBytes(
                      excerpt ->
                          assertThat(ByteBuffer.wrap(excerpt.toByteArray()))
                              .isEqualTo(batch.bytes())))
              .isTrue();
        }
      }
    }
  }

  private static int fill(TestStore test, Random random) {
    int count = 0;
    for (int i = 0; i < 600; i++) {
      int records = 1 + random.nextInt(i % 20 == 0 ? 400 : 40);
      test.send(TestStore.ref(0), SEGMENT_BYTES * 2 / 3, batch(count, count + records)).join();
      count += records;
    }
    return count;
  }

  private static void assertReadsFromAnywhere(TestStore test, int count) throws IOException {
    var random = new Random(3);
    for (int from :
        IntStream.concat(IntStream.of(0, count - 1, count), random.ints(20, 0, count)).toArray()) {
      var read = new ArrayList<Integer>();
      test.readInto(read, 0, from, 1 << random.nextInt(21));
      assertThat(read).isEqualTo(numbers(from, count));
    }
  }
}
