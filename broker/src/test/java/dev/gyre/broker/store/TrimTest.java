package dev.gyre.broker.store;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import dev.gyre.broker.disk.FileOps;
import dev.gyre.broker.settings.TopicSettings;
import dev.gyre.broker.upkeep.Compactor;
import dev.gyre.broker.upkeep.Retention;
import dev.gyre.protocol.batch.RecordBatch;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Map;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * Retention, and what a start that has moved leaves on the disk. A record's timestamp is its
 * offset.
 */
class TrimTest {
  private static final int SECOND = 1_000;

  @TempDir Path root;
  private TestStore test;

  @BeforeEach
  void open() throws Exception {
    test = new TestStore(root.resolve("live"));
  }

  @AfterEach
  void close() throws IOException {
    test.close();
  }

  @Test
  void ageGoesByEachRecordsTimeAndStopsAtTheCommitOffset() throws IOException {
    fill(1_000, 100, TestStore.SEGMENT_BYTES);
    var settings = TopicSettings.of(Map.of("retention", "1s"));

    assertThat(new Retention().startOf(test.log(0), settings, 1_000, SECOND)).isZero();
    assertThat(new Retention().startOf(test.log(0), settings, 1_000, SECOND + 555)).isEqualTo(555);
    assertThat(new Retention().startOf(test.log(0), settings, 300, SECOND + 555)).isEqualTo(300);
    assertThat(new Retention().startOf(test.log(0), settings, 1_000, 5 * SECOND)).isEqualTo(1_000);
  }

  @ParameterizedTest
  @ValueSource(ints = {64 << 10, 16 << 20})
  void sizeKeepsWhatWasAskedForAndLittleMoreAlsoOfALargeSegment(int segmentBytes)
      throws IOException {
    fill(3_000, 1_000, segmentBytes);
    long start =
        new Retention()
            .startOf(test.log(0), TopicSettings.of(Map.of("retention-size", "256KB")), 3_000, 0);
    trim(start);
    new Compactor(
            test.store, (log, segment, cause) -> false, (partition, offset) -> true, 0, () -> 0)
        .shed(test.log(0), () -> true);
    test.store.checkpoint().join();

    assertThat(test.log(0).sizeInBytes()).isBetween(256L << 10, 340L << 10);
    assertThat(FileOps.list(test.log(0).directory())).hasSameSizeAs(test.log(0).segments());
    assertThat(test.read(0, start)).isEqualTo(TestStore.numbers((int) start, 3_000));
  }

  @Test
  void aStartInsideABatchOutlivesAKillAndBoundsLookupsByTime() throws Exception {
    fill(1_000, 100, TestStore.SEGMENT_BYTES);
    trim(555);

    try (var recovered = new TestStore(test.copyTo(root.resolve("killed")))) {
      assertThat(recovered.log(0).state().startOffset()).isEqualTo(555);
      assertThat(recovered.offsetAtTime(0)).hasValue(555);
      assertThat(recovered.read(0, 555)).isEqualTo(TestStore.numbers(555, 1_000));
      assertThatThrownBy(() -> recovered.read(0, 0))
          .hasMessageContaining("The partition starts at 555");
    }
  }

  @Test
  void anEmptiedLogKeepsItsOffsetsAndProducersAndFreesItsFilesByItself() throws Exception {
    fill(500, 100, TestStore.SEGMENT_BYTES);
    trim(500);
    await()
        .atMost(Duration.ofMinutes(1))
        .until(() -> FileOps.list(test.log(0).directory()).isEmpty());

    test.close();
    test = new TestStore(root.resolve("live"));
    assertThat(test.append(TestStore.batch(490, 500)).baseOffset()).isEqualTo(490);
    assertThat(test.append(TestStore.batch(500, 510)).baseOffset()).isEqualTo(500);
    assertThat(test.read(0, 500)).isEqualTo(TestStore.numbers(500, 510));
  }

  private void fill(int records, int padding, int segmentBytes) {
    test.send(
            TestStore.ref(0),
            segmentBytes,
            IntStream.range(0, records / 10)
                .mapToObj(i -> TestStore.batch(1, 10 * i, 10 * i + 10, padding))
                .toArray(RecordBatch[]::new))
        .join();
    test.change(() -> test.store.find(TestStore.ref(0)).state().noteCommit(records));
  }

  private void trim(long start) {
    test.change(() -> test.store.find(TestStore.ref(0)).trim(start));
  }
}
