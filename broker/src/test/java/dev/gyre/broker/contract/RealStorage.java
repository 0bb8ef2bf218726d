package dev.gyre.broker.contract;

import static java.util.concurrent.TimeUnit.SECONDS;

import dev.gyre.broker.disk.Disk;
import dev.gyre.broker.disk.LocalDisk;
import dev.gyre.broker.log.LogCursor;
import dev.gyre.broker.log.Logs;
import dev.gyre.broker.log.PartitionLog;
import dev.gyre.broker.log.Span;
import dev.gyre.broker.store.PowerCutDisk;
import dev.gyre.broker.store.TestStore;
import dev.gyre.protocol.batch.RecordBatch;
import dev.gyre.protocol.message.Delivery;
import dev.gyre.protocol.message.PartitionRef;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import java.util.stream.Stream;

/** A {@code LogStore} on a disk that can fill up and lose power. */
final class RealStorage implements Storage {
  private final Path root;
  private final PowerCutDisk power;
  private TestStore open;
  private volatile boolean full;

  /** The disk's size, once a test has given it one. */
  private volatile long capacityBytes;

  private final Disk disk =
      new LocalDisk() {
        @Override
        public void force(Path file, FileChannel channel) throws IOException {
          power.force(file, channel);
        }

        @Override
        public void forceDirectory(Path directory) throws IOException {
          power.forceDirectory(directory);
        }

        @Override
        public long usableBytes(Path directory) {
          if (!full && capacityBytes > 0) {
            return capacityBytes - segmentBytes();
          }
          // Room for one append at a time, so that the store asks before each.
          return full ? 0 : TestStore.SMALL.minFreeBytes() + (512 << 10);
        }
      };

  RealStorage(Path root) throws Exception {
    this.root = root;
    power = new PowerCutDisk(root.resolve("live"));
    open = new TestStore(root.resolve("live"), disk, TestStore.SMALL);
  }

  @Override
  public <T> T call(Function<Logs, T> task) {
    return open.store.tasks().call(() -> task.apply(open.store)).orTimeout(60, SECONDS).join();
  }

  @Override
  public void sync() {
    var durable = new CompletableFuture<Void>();
    run(logs -> logs.sync(() -> durable.complete(null)));
    durable.orTimeout(60, SECONDS).join();
  }

  @Override
  public void cutPower(double survival) throws Exception {
    Path left = root.resolve("left");
    PowerCutDisk.BeforeSync cut =
        path -> {
          if (Files.notExists(left)) {
            power.cut(left, survival, new Random(1));
          }
        };
    // The journal writes when it is about to sync, so only then is there a tail to tear.
    power.beforeSync = cut;
    sync();
    cut.run(root);
    open.close();
    open = new TestStore(left);
  }

  @Override
  public void stopAndStart() throws Exception {
    open.close();
    open = new TestStore(root.resolve("live"), disk, TestStore.SMALL);
  }

  @Override
  public void setFull(boolean isFull) {
    full = isFull;
  }

  @Override
  public void setSpare(long bytes) {
    capacityBytes = segmentBytes() + 2 * TestStore.SMALL.minFreeBytes() + bytes;
  }

  private long segmentBytes() {
    try (Stream<Path> files = Files.walk(root.resolve("live").resolve("partitions"))) {
      return files.filter(Files::isRegularFile).mapToLong(file -> file.toFile().length()).sum();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  @Override
  public List<RecordBatch> read(PartitionRef partition) {
    PartitionLog log = open.store.readable(partition);
    var batches = new ArrayList<RecordBatch>();
    try {
      var cursor = new LogCursor(log, log.firstOffset());
      for (long end = log.state().endOffset(); cursor.offset() < end; ) {
        ByteBuffer bytes = ByteBuffer.allocate(cursor.plan(30_000));
        Span span = cursor.read(bytes, end);
        if (span != null) {
          batches.addAll(Delivery.batchesOf(bytes.slice(span.index(), span.length())));
        }
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    return batches;
  }

  @Override
  public void close() throws IOException {
    try (power) {
      open.close();
    }
  }
}
