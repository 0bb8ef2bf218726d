package dev.gyre.broker.store;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.gyre.broker.disk.FileOps;
import dev.gyre.protocol.batch.RecordBatch;
import dev.gyre.protocol.message.PartitionRef;
import dev.gyre.protocol.message.Produce.Outcome;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicIntegerArray;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * Cuts the power before every sync of a run that formats, appends, rolls, checkpoints, reuses
 * journal files, drops a topic, is killed, recovers and stops. Each cut is recovered and checked.
 */
class PowerCutTest {
  private static final int PARTITIONS = 2;
  private static final int BATCH = 10;
  private static final PartitionRef DOOMED = new PartitionRef(new UUID(2, 2), 0);

  @TempDir Path root;

  private final AtomicIntegerArray acknowledged = new AtomicIntegerArray(PARTITIONS);
  private final List<Throwable> faults = new CopyOnWriteArrayList<>();
  private final Set<String> syncsSeen = ConcurrentHashMap.newKeySet();
  private volatile boolean dropConfirmed;
  private volatile String killAt;
  private Random random;
  private double[] survivals;

  @Test
  void noCutLosesOrDoublesARecord() throws Exception {
    run(1, path -> false, 0, 0.6);
    assertThat(faults).isEmpty();
    assertThat(syncsSeen)
        .contains(".journal", ".cq4", ".next", "segment", "copy", "partitions", "journal", "live");
  }

  @Tag("long")
  @ParameterizedTest
  @ValueSource(ints = {2, 3})
  void noCutLosesOrDoublesARecordWithMoreSeeds(int seed) throws Exception {
    run(seed, path -> false, 0.2, 0.97, 1);
    assertThat(faults).isEmpty();
  }

  @Tag("long")
  @ParameterizedTest
  @ValueSource(
      strings = {".journal", ".cq4", ".next", "segment", "copy", "partitions", "journal", "live"})
  void leavingOutAnyKindOfSyncIsCaught(String kind) throws Exception {
    run(1, path -> kindOf(path).equals(kind), 0);
    assertThat(faults).isNotEmpty();
  }

  private void run(int seed, Predicate<Path> forgets, double... chances) throws Exception {
    random = new Random(seed);
    survivals = chances;
    Path live = root.resolve("live");
    try (var disk = new PowerCutDisk(live)) {
      disk.forgets = forgets;
      disk.beforeSync = path -> beforeSync(disk, path);
      for (String kill : List.of(".journal", "live", ".cq4")) {
        try (var test = new TestStore(live, disk, TestStore.SMALL)) {
          work(test, 8);
          killAt = kill;
          assertThatThrownBy(() -> work(test, 100)).hasMessageContaining("disk has failed");
        }
        killAt = null;
      }
      try (var test = new TestStore(live, disk, TestStore.SMALL)) {
        test.send(DOOMED, 1000, TestStore.batch(0, 5)).join();
        work(test, 2);
        test.store.drop(Set.of(DOOMED.topicId())).join();
        dropConfirmed = true;
        work(test, 2);
      }
      beforeSync(disk, live);
    }
  }

  /**
   * Sends two batches to each partition at a time, like a producer that retries what has no answer.
   */
  private void work(TestStore test, int rounds) {
    for (int round = 0; round < rounds; round++) {
      var answers = new ArrayList<CompletableFuture<?>>();
      for (int i = 0; i < PARTITIONS; i++) {
        int partition = i;
        int next = acknowledged.get(partition);
        answers.add(
            test.send(partition, batchAt(next), batchAt(next + BATCH))
                .thenAccept(
                    outcomes -> {
                      assertThat(outcomes)
                          .containsExactly(Outcome.stored(next), Outcome.stored(next + BATCH));
                      acknowledged.set(partition, next + 2 * BATCH);
                    }));
      }
      CompletableFuture.allOf(answers.toArray(CompletableFuture[]::new)).join();
    }
  }

  /** Some are larger than a journal frame, and than a segment. */
  private static RecordBatch batchAt(int first) {
    return TestStore.batch(1, first, first + BATCH, first % 70 == 0 ? 2_500 : 250);
  }

  private void beforeSync(PowerCutDisk disk, Path path) throws IOException {
    if (kindOf(path).equals(killAt)) {
      throw new IOException("Killed");
    }
    syncsSeen.add(kindOf(path));
    for (int i = 0; i < survivals.length && faults.isEmpty(); i++) {
      Path image = root.resolve("image");
      int[] promised = IntStream.range(0, PARTITIONS).map(acknowledged::get).toArray();
      boolean dropped = dropConfirmed;
      try {
        disk.cut(image, survivals[i], random);
        check(image, promised, dropped);
      } catch (Exception | AssertionError e) {
        faults.add(
            new AssertionError("Before syncing " + path + ", with survival " + survivals[i], e));
      }
      FileOps.deleteTree(image);
    }
  }

  private static void check(Path image, int[] promised, boolean dropped) throws Exception {
    try (var test = new TestStore(image)) {
      for (int partition = 0; partition < PARTITIONS; partition++) {
        assertThat(test.log(partition).state().endOffset())
            .isGreaterThanOrEqualTo(promised[partition]);
        // The producer sends its last acknowledged batch again, those that were in flight, and one
        // more.
        for (int first = Math.max(0, promised[partition] - BATCH);
            first < promised[partition] + 5 * BATCH;
            first += BATCH) {
          assertThat(test.send(partition, batchAt(first)).join())
              .containsExactly(Outcome.stored(first));
        }
        assertThat(test.read(partition, 0))
            .isEqualTo(TestStore.numbers(0, promised[partition] + 5 * BATCH));
      }
      if (dropped) {
        assertThat(test.store.readable(DOOMED)).isNull();
        assertThat(FileOps.list(image.resolve("partitions"))).hasSize(PARTITIONS);
      }
    }
  }

  private static String kindOf(Path path) {
    String name = path.getFileName().toString();
    if (name.matches("\\d{20}.*")) {
      return "segment";
    }
    return name.matches(".*\\.\\p{XDigit}{16}")
        ? "copy"
        : name.substring(Math.max(0, name.lastIndexOf('.')));
  }
}
