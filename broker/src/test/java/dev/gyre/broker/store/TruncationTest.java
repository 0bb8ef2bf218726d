package dev.gyre.broker.store;

import static dev.gyre.broker.store.TestStore.batch;
import static dev.gyre.broker.store.TestStore.numbers;
import static dev.gyre.broker.store.TestStore.ref;
import static org.assertj.core.api.Assertions.assertThat;

import dev.gyre.broker.disk.FileOps;
import dev.gyre.broker.log.LogState;
import dev.gyre.protocol.ErrorCode;
import dev.gyre.protocol.Limits;
import dev.gyre.protocol.batch.RecordBatch;
import dev.gyre.protocol.message.Produce.Outcome;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Random;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class TruncationTest {
  private static final int BATCH = 10;

  @TempDir Path root;

  private final List<Throwable> faults = new CopyOnWriteArrayList<>();

  /** How far the new tail is acknowledged, or -1 until the truncation is. */
  private volatile int promised = -1;

  @ParameterizedTest
  @ValueSource(ints = {0, 10, 170, 300, 590})
  void aLogGoesOnFromAnyBatchAlsoAfterARestart(int cut) throws Exception {
    try (var test = new TestStore(root)) {
      write(test, 0, 600);
      truncate(test, cut);
      assertThat(test.read(0, 0)).isEqualTo(numbers(0, cut));
      assertThat(test.offsetAtTime(cut)).isEmpty();
      write(test, cut, 700);
      assertThat(test.read(0, 0)).isEqualTo(numbers(0, 700));
      assertThat(test.offsetAtTime(cut)).hasValue(cut);
    }
    try (var test = new TestStore(root)) {
      assertThat(test.read(0, 0)).isEqualTo(numbers(0, 700));
      assertThat(test.log(0).state().epochs().epochAt(cut)).isEqualTo(1);
      assertThat(FileOps.list(test.log(0).directory())).hasSameSizeAs(test.log(0).segments());
    }
  }

  @Test
  void aProducersWholeWindowCanBeTruncatedAndSentAgain() throws Exception {
    try (var test = new TestStore(root)) {
      IntStream.range(0, 20).forEach(i -> test.append(batch(i, i + 1)));

      truncate(test, 20 - Limits.PRODUCER_WINDOW);

      assertThat(test.append(batch(14, 15)))
          .as("a retry of the last that is left")
          .isEqualTo(Outcome.stored(14));
      assertThat(test.append(batch(16, 17)).failure().code()).isEqualTo(ErrorCode.OUT_OF_SEQUENCE);
      IntStream.range(15, 20).forEach(i -> test.append(batch(i, i + 1)));
      assertThat(test.read(0, 0)).isEqualTo(numbers(0, 20));
    }
  }

  @Test
  void theOldTailDoesNotReturnAfterATruncationBelowTheCheckpointAndAPowerCut() throws Exception {
    var random = new Random(1);
    var cuts = new AtomicInteger();
    try (var disk = new PowerCutDisk(root.resolve("live"));
        var test = new TestStore(root.resolve("live"), disk, TestStore.SMALL)) {
      write(test, 0, 400);
      test.store.checkpoint().join();
      disk.beforeSync = path -> cutAndCheck(disk, cuts.incrementAndGet() % 2 * 0.7, random);

      truncate(test, 100);
      promised = 100;
      for (int from = 100; from < 130; from += BATCH) {
        write(test, from, from + BATCH);
        promised = from + BATCH;
      }
      test.store.checkpoint().join();
      cutAndCheck(disk, 0, random);
      disk.beforeSync = path -> {};
    }
    assertThat(faults).isEmpty();
    assertThat(cuts).hasValueGreaterThan(8);
  }

  private void cutAndCheck(PowerCutDisk disk, double survival, Random random) throws IOException {
    Path image = root.resolve("image");
    int atLeast = promised;
    try {
      disk.cut(image, survival, random);
      List<Integer> inspected = TestStore.inspect(image, (copy, batch) -> batch.leaderEpoch());
      try (var test = new TestStore(image)) {
        LogState state = test.log(0).state();
        int end = (int) state.endOffset();
        assertThat(end).isBetween(Math.max(100, atLeast), atLeast < 0 ? 400 : 130);
        assertThat(test.read(0, 0)).isEqualTo(numbers(0, end));
        assertThat(state.endOf(0)).isEqualTo(end == 400 ? 400 : 100);
        assertThat(inspected)
            .isEqualTo(
                IntStream.range(0, end / BATCH)
                    .mapToObj(i -> state.epochs().epochAt((long) i * BATCH))
                    .toList());
      }
    } catch (Exception | AssertionError e) {
      faults.add(e);
    }
    FileOps.deleteTree(image);
  }

  private static void truncate(TestStore test, int offset) {
    test.change(() -> test.store.find(ref(0)).truncate(offset));
    test.epoch++;
  }

  private static void write(TestStore test, int from, int to) {
    for (int first = from; first < to; first += BATCH) {
      assertThat(test.append(batch(RecordBatch.NO_PRODUCER, first, first + BATCH, 100)))
          .isEqualTo(Outcome.stored(first));
    }
  }
}
