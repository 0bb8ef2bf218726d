package dev.gyre.broker.store;

import static dev.gyre.broker.store.TestStore.batch;
import static dev.gyre.broker.store.TestStore.numbers;
import static dev.gyre.broker.store.TestStore.ref;
import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.gyre.broker.disk.FileOps;
import java.nio.channels.FileChannel;
import java.nio.file.Path;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** What moves ask of the store between checkpoints. */
class ReclaimTest {
  @TempDir Path root;

  @Test
  void aCopyWhoseFilesAreGoneBeforeTheNextCheckpointIsNotMissed() throws Exception {
    Path crashed = root.resolve("crashed");
    try (var test = new TestStore(root.resolve("live"))) {
      test.send(0, batch(0, 10)).join();
      test.send(1, batch(0, 10)).join();
      test.store.checkpoint().join();
      test.send(1, batch(10, 20)).join();
      var gone = new CompletableFuture<Void>();
      test.change(
          () -> {
            test.store.drop(ref(1));
            test.store.reclaim(() -> gone.complete(null));
          });
      gone.get(60, SECONDS);
      test.copyTo(crashed);
    }

    assertThat(FileOps.list(crashed.resolve("partitions"))).hasSize(1);
    assertThat(TestStore.inspect(crashed, (copy, batch) -> copy.toString())).containsExactly("t/0");
    try (var test = new TestStore(crashed)) {
      assertThat(test.store.readable(ref(1))).isNull();
      assertThat(test.read(0, 0)).isEqualTo(numbers(0, 10));
    }
    assertThat(FileOps.list(crashed.resolve("partitions"))).hasSize(1);
  }

  @Test
  void aLargeCopyIsSyncedAsItArrivesAndItsRestByTheCheckpoint() throws Exception {
    var syncs = new AtomicInteger();
    var disk =
        new TestStore.NoSync() {
          @Override
          public void force(Path file, FileChannel channel) {
            syncs.addAndGet(file.toString().endsWith(".cq4") ? 1 : 0);
          }
        };
    StoreConfig config = StoreConfig.of(128 << 20, 1 << 20, 10, 10, Duration.ofHours(1));
    try (var test = new TestStore(root, disk, config)) {
      for (int first = 0; first < 1_000; first += 100) {
        test.send(ref(0), 64 << 20, batch(1, first, first + 100, 10_000)).join();
      }
      assertThat(syncs).hasValue(0);

      test.change(() -> test.store.find(ref(0)).writeBehind());
      await().atMost(Duration.ofMinutes(1)).until(() -> syncs.get() == 1);

      test.send(ref(0), 64 << 20, batch(1, 1_000, 1_010, 10)).join();
      test.store.checkpoint().join();
      assertThat(syncs).hasValue(2);
      assertThat(test.read(0, 0)).isEqualTo(numbers(0, 1_010));
    }
  }
}
