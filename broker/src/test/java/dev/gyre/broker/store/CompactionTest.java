package dev.gyre.broker.store;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;

import dev.gyre.broker.disk.FileOps;
import dev.gyre.broker.log.BatchReader;
import dev.gyre.broker.log.LogCursor;
import dev.gyre.broker.log.LogState;
import dev.gyre.broker.log.PartitionLog;
import dev.gyre.broker.log.ProducerQuota;
import dev.gyre.broker.log.Span;
import dev.gyre.broker.settings.TopicSettings;
import dev.gyre.broker.store.KeyedLog.Item;
import dev.gyre.broker.upkeep.Compactor;
import dev.gyre.broker.upkeep.Retention;
import dev.gyre.protocol.Compression;
import dev.gyre.protocol.batch.BatchThinner;
import dev.gyre.protocol.batch.BatchWriter;
import dev.gyre.protocol.batch.RecordBatch;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class CompactionTest {
  private static final Duration A_WHILE = Duration.ofMinutes(2);
  private static final Duration LONG = Duration.ofHours(2);
  private static final long NOBODY = RecordBatch.NO_PRODUCER;

  @TempDir Path root;
  private KeyedLog keyed;

  @BeforeEach
  void open() throws Exception {
    keyed = new KeyedLog(new TestStore(root.resolve("live")), 1);
  }

  @AfterEach
  void close() throws IOException {
    keyed.test.close();
  }

  @ParameterizedTest
  @ValueSource(ints = {1 << 20, 4_000})
  void eachKeysLastRecordIsLeftAtItsOffsetHoweverLittleMemoryThereIs(int keyBytes)
      throws Exception {
    for (int round = 0; round < 3; round++) {
      keyed.test.epoch = round;
      keyed.writeRandom(100, 300);
      keyed.compactAfter(A_WHILE, keyBytes, true);
      assertThat(KeyedLog.read(keyed.log())).isEqualTo(keyed.latest());
    }
    assertThat(keyed.log().state().epochs().starts()).hasSize(3);

    keyed.test.close();
    var found = new ArrayList<Item>();
    TestStore.inspect(
        root.resolve("live"),
        (copy, batch) -> {
          KeyedLog.addTo(found, batch);
          return copy;
        });
    assertThat(found).isEqualTo(keyed.latest());
    assertThat(FileOps.list(keyed.log().directory()))
        .hasSameSizeAs(keyed.log().segments())
        .hasSizeLessThan(4);
  }

  @Test
  void aTombstoneStaysForItsTimeAndWhileAFollowerNeedsIt() throws IOException {
    keyed.write(NOBODY, "a", "1", "b", "2", "a", null);
    keyed.compactAfter(A_WHILE);
    keyed.compactAfter(A_WHILE);
    keyed.compactAfter(LONG, 1 << 20, false);
    assertThat(KeyedLog.read(keyed.log()))
        .containsExactly(new Item(1, "b", "2"), new Item(2, "a", null));
    assertThat(keyed.log().state().cleaning().purgedEnd()).isZero();

    keyed.write(NOBODY, "b", null);
    keyed.compactAfter(A_WHILE);
    assertThat(KeyedLog.read(keyed.log())).containsExactly(new Item(3, "b", null));
    keyed.compactAfter(LONG);
    assertThat(KeyedLog.read(keyed.log())).isEmpty();
    assertThat(keyed.log().state().endOffset()).isEqualTo(4);
    assertThat(keyed.log().state().cleaning().purgedEnd()).isEqualTo(4);
  }

  @Test
  void anUncommittedRecordSupersedesNothing() throws IOException {
    keyed.write(NOBODY, "a", "1");
    keyed.compactAfter(A_WHILE);
    keyed.write(NOBODY, "b", "2");
    var writer = new BatchWriter(ByteBuffer.allocateDirect(200));
    writer.append(0, "a".getBytes(UTF_8), null, new byte[0][]);
    RecordBatch tail = writer.finish(Compression.NONE);
    tail.stampProducer(NOBODY, (short) 0, 0);
    keyed.test.append(tail);

    keyed.compactAfter(A_WHILE);
    keyed.test.change(() -> keyed.test.store.find(TestStore.ref(0)).truncate(2));
    assertThat(KeyedLog.read(keyed.log())).isEqualTo(keyed.written);
  }

  @Test
  void retentionByAgeLeavesTheGapOfYoungRecords() throws IOException {
    for (int i = 0; i < 5; i++) {
      keyed.write(NOBODY, i == 0 ? "old" : "a", "" + i);
    }
    keyed.compactAfter(A_WHILE);
    var settings = TopicSettings.of(Map.of("retention", "1s"));

    // A record's timestamp is its offset.
    assertThat(new Retention().startOf(keyed.log(), settings, 5, 1_001)).isOne();
    assertThat(new Retention().startOf(keyed.log(), settings, 5, 1_004)).isEqualTo(4);
  }

  @Test
  void aPassThatKeepsFailingSealsOnce() throws IOException {
    var compactor =
        new Compactor(
            keyed.test.store,
            (log, segment, cause) -> false,
            (partition, offset) -> true,
            1 << 10,
            () -> keyed.nowMillis);
    for (int i = 0; i < 6; i++) {
      keyed.write(NOBODY, "a", "" + i);
      compactor.compact(keyed.log(), KeyedLog.COMPACTED, () -> false);
      keyed.nowMillis += LONG.toMillis();
    }
    assertThat(keyed.log().segments()).hasSize(2);
  }

  @Test
  void aLogCanBeDroppedWhileSegmentsAreBuiltForIt() throws Exception {
    for (int round = 0; round < 20; round++) {
      keyed.write(NOBODY, "a", "1");
      PartitionLog log = keyed.log();
      CompletableFuture<Void> dropped = keyed.test.store.drop(Set.of(TestStore.TOPIC));
      while (!dropped.isDone()) {
        // It may fail, as long as the store does not.
        catchThrowable(() -> keyed.test.store.rebuild(log, 0, 0).close());
      }
      assertThat(dropped).isCompleted();
    }
  }

  @Test
  void recordsWithoutAKeyStay() throws IOException {
    keyed.write(NOBODY, null, "1", null, "2", null, null);
    keyed.compactAfter(A_WHILE);
    keyed.compactAfter(LONG);
    assertThat(KeyedLog.read(keyed.log())).isEqualTo(keyed.written);
  }

  @Test
  void aCopyOfACompactedLogKnowsTheRetryOfABatchWhoseRecordsAreGone() throws Exception {
    keyed.write(NOBODY, "a", "0");
    RecordBatch retried = keyed.write(7, "a", "1", "b", "1");
    keyed.write(NOBODY, "a", "2", "b", "2");
    keyed.compactAfter(A_WHILE);

    var copy = new LogState(new ProducerQuota(10));
    var batches = new BatchReader(keyed.log(), 0, 5);
    for (RecordBatch batch; (batch = batches.next()) != null; ) {
      assertThat(copy.isNext(batch)).isTrue();
      copy.add(batch, true, 0);
    }
    assertThat(KeyedLog.read(keyed.log())).hasSize(2);
    assertThat(copy.findDuplicate(retried, false)).hasValue(1);
  }

  @Test
  void aReaderGoesOnAcrossAPassThatDeletesItsSegment() throws Exception {
    keyed.writeRandom(150, 50);
    var cursor = new LogCursor(keyed.log(), 0);
    cursor.read(ByteBuffer.allocate(cursor.plan(1)), 100);
    long reached = cursor.offset();
    ByteBuffer planned = ByteBuffer.allocate(cursor.plan(1));

    keyed.compactAfter(A_WHILE);
    keyed.test.store.checkpoint().join();
    assertThat(cursor.read(planned, Long.MAX_VALUE)).isNull();

    ByteBuffer bytes = ByteBuffer.allocate(cursor.plan(1 << 20));
    Span span = cursor.read(bytes, Long.MAX_VALUE);
    RecordBatch first = RecordBatch.at(bytes, span.index());
    assertThat(first.baseOffset()).isLessThan(reached);
    assertThat(BatchThinner.clip(first, reached, Long.MAX_VALUE).baseOffset()).isEqualTo(reached);
  }

  @Test
  void noPowerCutLosesAKeyOrBringsOneBack() throws Exception {
    var random = new Random(2);
    var faults = new CopyOnWriteArrayList<Throwable>();
    var shortest = new AtomicInteger(Integer.MAX_VALUE);
    Path live = root.resolve("cut");
    keyed.test.close();
    try (var disk = new PowerCutDisk(live);
        var test = new TestStore(live, disk, TestStore.SMALL)) {
      keyed = new KeyedLog(test, 3);
      keyed.writeRandom(120, 40);
      disk.beforeSync =
          path -> {
            Path image = root.resolve("image");
            disk.cut(image, random.nextBoolean() ? 0 : 0.6, random);
            try (var recovered = new TestStore(image)) {
              List<Item> items = KeyedLog.read(recovered.log(0));
              assertThat(items)
                  .allMatch(item -> item.equals(keyed.written.get((int) item.offset())));
              assertThat(KeyedLog.tableOf(items)).isEqualTo(KeyedLog.tableOf(keyed.written));
              shortest.accumulateAndGet(items.size(), Math::min);
            } catch (Exception | AssertionError e) {
              faults.add(e);
            }
            FileOps.deleteTree(image);
          };
      for (Duration time : List.of(A_WHILE, LONG, LONG)) {
        keyed.compactAfter(time);
        test.store.checkpoint().join();
      }
      disk.beforeSync.run(live);
    }
    assertThat(faults).isEmpty();
    assertThat(shortest).hasValue(KeyedLog.tableOf(keyed.written).size());
  }
}
