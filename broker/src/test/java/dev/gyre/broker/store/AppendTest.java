package dev.gyre.broker.store;

import static dev.gyre.broker.store.TestStore.batch;
import static dev.gyre.broker.store.TestStore.numbers;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.gyre.broker.disk.FileOps;
import dev.gyre.broker.log.PartitionLog;
import dev.gyre.protocol.ErrorCode;
import dev.gyre.protocol.Limits;
import dev.gyre.protocol.batch.RecordBatch;
import dev.gyre.protocol.message.Produce.Outcome;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Set;
import java.util.concurrent.Semaphore;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class AppendTest {
  @TempDir Path root;

  @Test
  void aRetryGetsItsFirstOffsetAlsoAfterARestart() throws Exception {
    try (var test = new TestStore(root)) {
      IntStream.range(0, 7).forEach(i -> test.append(batch(i, i + 1)));
      assertThat(test.append(batch(1, 2))).isEqualTo(Outcome.stored(1));
    }
    try (var test = new TestStore(root)) {
      assertThat(test.append(batch(1, 2))).isEqualTo(Outcome.stored(1));
      assertThat(codeOf(test.append(batch(0, 1))))
          .as("older than the window")
          .isEqualTo(ErrorCode.OUT_OF_SEQUENCE);
      assertThat(test.read(0, 0)).isEqualTo(numbers(0, 7));
    }
  }

  @Test
  void aDuplicateIsNotAcknowledgedBeforeItsOriginalIsSynced() throws Exception {
    var hold = new Semaphore(1_000);
    var disk =
        new TestStore.NoSync() {
          @Override
          public void force(Path file, FileChannel channel) {
            hold.acquireUninterruptibly();
          }
        };
    try (var test = new TestStore(root, disk, TestStore.SMALL)) {
      PartitionLog log = test.log(0);
      hold.drainPermits();
      var original = test.send(0, batch(0, 1));
      var duplicate = test.send(0, batch(0, 1));
      test.send(0, batch(1, 2));
      await().until(() -> log.state().endOffset() == 2);
      assertThat(original).isNotDone();
      assertThat(duplicate).isNotDone();
      hold.release(1_000);
      assertThat(duplicate.join()).containsExactly(Outcome.stored(0));
    }
  }

  @Test
  void whenTheAppendFailsAfterTheDuplicateCheckTheRetryIsStored() throws Exception {
    try (var test = new TestStore(root)) {
      Path obstacle = Files.createFile(test.log(0).directory());
      assertThat(codeOf(test.append(batch(0, 5)))).isEqualTo(ErrorCode.STORAGE_FAILED);
      Files.delete(obstacle);
      assertThat(test.append(batch(0, 5))).isEqualTo(Outcome.stored(0));
      assertThat(test.read(0, 0)).isEqualTo(numbers(0, 5));
    }
  }

  @Test
  void whenTheFirstOfTwoPipelinedBatchesIsRefusedSoIsTheSecond() throws Exception {
    try (var test = new TestStore(root)) {
      Path obstacle = Files.createFile(test.log(0).directory());
      assertThat(codeOf(test.append(batch(0, 5)))).isEqualTo(ErrorCode.STORAGE_FAILED);
      Files.delete(obstacle);
      assertThat(codeOf(test.append(batch(5, 9)))).isEqualTo(ErrorCode.UNKNOWN_PRODUCER);
      assertThat(test.send(0, batch(0, 5), batch(5, 9)).join())
          .containsExactly(Outcome.stored(0), Outcome.stored(5));
    }
  }

  @Test
  void aNewProducerEpochFencesTheOld() throws Exception {
    try (var test = new TestStore(root)) {
      test.append(batch(0, 1));
      RecordBatch renumbered = batch(1, 2);
      renumbered.stampProducer(1, (short) 1, 0);
      assertThat(test.append(renumbered)).isEqualTo(Outcome.stored(1));
      assertThat(test.append(batch(1, 2)).failure().message()).contains("has gone on to 1");
    }
  }

  @Test
  void whenProducerStateIsFullNewcomersWaitForAnExpiry() throws Exception {
    try (var test =
        new TestStore(root, TestStore.NO_SYNC, TestStore.config(1, Duration.ofHours(1)))) {
      test.append(batch(1, 0, 1, 0));
      assertThat(codeOf(test.append(batch(2, 0, 1, 0)))).isEqualTo(ErrorCode.TOO_MANY_PRODUCERS);
      assertThat(test.append(batch(1, 1, 2, 0))).isEqualTo(Outcome.stored(1));

      test.log(0)
          .state()
          .expireProducers(System.nanoTime() + Limits.MAX_DELIVERY_TIMEOUT.toNanos());
      assertThat(codeOf(test.append(batch(2, 0, 1, 0)))).isEqualTo(ErrorCode.TOO_MANY_PRODUCERS);
      test.log(0).state().expireProducers(System.nanoTime() + Limits.PRODUCER_EXPIRY.toNanos());
      assertThat(test.append(batch(2, 0, 1, 0))).isEqualTo(Outcome.stored(2));
    }
  }

  @Test
  void theJournalStaysWithinItsSizeWhileCheckpointsAreSlow() throws Exception {
    var disk =
        new TestStore.NoSync() {
          @Override
          public void forceDirectory(Path directory) {
            LockSupport.parkNanos(directory.endsWith("journal") ? 0 : 3_000_000);
          }
        };
    try (var test = new TestStore(root, disk, TestStore.SMALL)) {
      IntStream.range(0, 300).forEach(i -> test.append(batch(10 * i, 10 * i + 10)));
      assertThat(FileOps.list(test.directory.layout().journal())).hasSizeLessThanOrEqualTo(4);
      assertThat(test.read(0, 0)).isEqualTo(numbers(0, 3000));
    }
  }

  @Test
  void theJournalGivesBackWhatABurstMadeItTake() throws Exception {
    var roomy =
        new StoreConfig(
            100 * 65_536, 65_536, 256 << 10, 0, 10, 2, Duration.ofHours(1), Duration.ZERO);
    try (var test = new TestStore(root, TestStore.NO_SYNC, roomy)) {
      IntStream.range(0, 300).forEach(i -> test.append(batch(i, i + 1)));
    }
    assertThat(FileOps.list(root.resolve("journal"))).hasSizeGreaterThan(15);
    var tidy =
        new StoreConfig(
            100 * 65_536, 65_536, 256 << 10, 0, 10, 2, Duration.ofMillis(20), Duration.ZERO);
    try (var test = new TestStore(root, TestStore.NO_SYNC, tidy)) {
      await().until(() -> FileOps.list(root.resolve("journal")).size() == 2);
      IntStream.range(300, 400).forEach(i -> test.append(batch(i, i + 1)));
      assertThat(test.read(0, 0)).isEqualTo(numbers(0, 400));
    }
  }

  @Test
  void anIdleSegmentIsClosedAndGoesOnWhereItWas() throws Exception {
    Path maps = Path.of("/proc/self/maps");
    try (var test =
        new TestStore(root, TestStore.NO_SYNC, TestStore.config(10, Duration.ofMillis(20)))) {
      for (int i = 0; i < 3; i++) {
        test.append(batch(i, i + 1));
        await()
            .until(
                () -> Files.notExists(maps) || !Files.readString(maps).contains(root.toString()));
      }
      assertThat(test.log(0).segments()).hasSize(1);
      assertThat(test.read(0, 0)).isEqualTo(numbers(0, 3));
    }
  }

  @Test
  void morePartitionsThanOpenSegmentsTakeTurns() throws Exception {
    Path maps = Path.of("/proc/self/maps");
    try (var test = new TestStore(root)) {
      for (int i = 0; i < 30; i++) {
        test.send(i % 6, batch(i / 6, i / 6 + 1)).join();
      }
      await()
          .until(
              () ->
                  Files.notExists(maps)
                      || Files.readAllLines(maps).stream()
                              .filter(line -> line.contains(root + "/") && line.endsWith(".cq4"))
                              .count()
                          == 2);
      for (int partition = 0; partition < 6; partition++) {
        assertThat(test.read(partition, 0)).isEqualTo(numbers(0, 5));
      }
    }
  }

  @Test
  void aCheckpointThatFindsNoRoomIsPutOffAndADeletionStillWorks() throws Exception {
    try (var test = new TestStore(root)) {
      test.append(batch(0, 5));
      Path copy = test.log(0).directory();
      Path obstacle = Files.createDirectory(root.resolve("checkpoint.next"));
      test.store.checkpoint().join();
      assertThat(test.read(0, 0)).isEqualTo(numbers(0, 5));
      test.store.drop(Set.of(TestStore.TOPIC)).join();
      assertThat(copy).doesNotExist();
      assertThat(test.store.failure()).isNotDone();
      test.append(batch(0, 2));
      test.store.close();
      Files.delete(obstacle);
    }
    try (var test = new TestStore(root)) {
      assertThat(test.read(0, 0)).isEqualTo(numbers(0, 2));
    }
  }

  private static ErrorCode codeOf(Outcome outcome) {
    return outcome.failure() == null ? null : outcome.failure().code();
  }
}
