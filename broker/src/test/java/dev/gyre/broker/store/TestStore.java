package dev.gyre.broker.store;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.gyre.broker.disk.Disk;
import dev.gyre.broker.disk.FileOps;
import dev.gyre.broker.disk.LocalDisk;
import dev.gyre.broker.log.CopyName;
import dev.gyre.broker.log.LogCursor;
import dev.gyre.broker.log.PartitionLog;
import dev.gyre.broker.log.ReplicaLog;
import dev.gyre.broker.log.Segment;
import dev.gyre.broker.log.Span;
import dev.gyre.protocol.Compression;
import dev.gyre.protocol.GyreException;
import dev.gyre.protocol.batch.BatchWriter;
import dev.gyre.protocol.batch.RecordBatch;
import dev.gyre.protocol.batch.RecordCursor;
import dev.gyre.protocol.message.Delivery;
import dev.gyre.protocol.message.PartitionRef;
import dev.gyre.protocol.message.Produce.Outcome;
import java.io.IOException;
import java.io.RandomAccessFile;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.OptionalLong;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.function.BiFunction;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** A store with tiny files, and numbered records to put in it. */
public final class TestStore implements AutoCloseable {
  public static final UUID TOPIC = new UUID(1, 1);
  public static final int SEGMENT_BYTES = 20_000;
  public static final StoreConfig SMALL = config(1_000, Duration.ofHours(1));

  /** For tests that do not cut the power. */
  public static final Disk NO_SYNC = new NoSync();

  final DataDirectory directory;
  public final LogStore store;

  /** Whether reads take recent batches from the file unverified, as deliveries do. */
  boolean skipReading = true;

  /** The leader epoch that batches are stamped with. */
  volatile int epoch;

  static class NoSync extends LocalDisk {
    @Override
    public void force(Path file, FileChannel channel) throws IOException {}

    @Override
    public void forceDirectory(Path directory) {}
  }

  public TestStore(Path root, Disk disk, StoreConfig config) throws Exception {
    directory = DataDirectory.lock(root, disk);
    try {
      if (directory.identity().isEmpty()) {
        directory.format(UUID.randomUUID(), 1);
      }
      store = LogStore.open(directory, config);
    } catch (IOException e) {
      directory.close();
      throw e;
    }
  }

  public TestStore(Path root) throws Exception {
    this(root, NO_SYNC, SMALL);
  }

  static StoreConfig config(int maxProducers, Duration tidyInterval) {
    return new StoreConfig(
        4 * 65_536, 65_536, 256 << 10, 1 << 20, maxProducers, 2, tidyInterval, Duration.ZERO);
  }

  public static PartitionRef ref(int partition) {
    return new PartitionRef(TOPIC, partition);
  }

  /** The records from one number up to another. Each has its number as sequence, time and value. */
  public static RecordBatch batch(long producer, int from, int to, int padding) {
    var writer = new BatchWriter(ByteBuffer.allocateDirect(100 + (to - from) * (50 + padding)));
    for (int number = from; number < to; number++) {
      writer.append(number, null, (number + " ".repeat(padding)).getBytes(UTF_8), new byte[0][]);
    }
    RecordBatch batch = writer.finish(Compression.NONE);
    batch.stampProducer(producer, (short) 0, from);
    return batch;
  }

  static RecordBatch batch(int from, int to) {
    return batch(1, from, to, 100);
  }

  /** Something of each batch that the inspector finds in a directory. Any damage fails the test. */
  static <T> List<T> inspect(Path root, BiFunction<CopyName, RecordBatch, T> describe)
      throws IOException {
    var found = new ArrayList<T>();
    StoreInspector.inspect(
        root,
        new StoreInspector.Visitor() {
          @Override
          public boolean wants(CopyName copy) {
            return true;
          }

          @Override
          public void batch(CopyName copy, RecordBatch batch) {
            found.add(describe.apply(copy, batch));
          }

          @Override
          public void damage(Path file, String problem) {
            throw new AssertionError(problem);
          }
        });
    return found;
  }

  static List<Integer> numbers(int from, int to) {
    return IntStream.range(from, to).boxed().toList();
  }

  PartitionLog log(int partition) {
    return log(ref(partition));
  }

  PartitionLog log(PartitionRef partition) {
    if (store.readable(partition) == null) {
      change(() -> store.create(partition, "t"));
    }
    return store.readable(partition);
  }

  /** Makes a change on the appender thread, and waits until it is durable. */
  void change(Runnable change) {
    store
        .tasks()
        .submitBulky(
            () -> {
              change.run();
              return store.probe();
            })
        .join();
  }

  CompletableFuture<List<Outcome>> send(int partition, RecordBatch... batches) {
    return send(ref(partition), SEGMENT_BYTES, batches);
  }

  /** Does what the only replica's leader would. */
  CompletableFuture<List<Outcome>> send(
      PartitionRef partition, int segmentBytes, RecordBatch... batches) {
    log(partition);
    return store
        .tasks()
        .submitBulky(
            () -> {
              List<Outcome> outcomes =
                  Stream.of(batches)
                      .map(batch -> store(store.find(partition), batch, segmentBytes))
                      .toList();
              return store.probe().thenApply(durable -> outcomes);
            });
  }

  private Outcome store(ReplicaLog log, RecordBatch batch, int segmentBytes) {
    try {
      OptionalLong original = log.state().findDuplicate(batch, false);
      if (original.isEmpty()) {
        batch.stampOffset(log.state().endOffset(), epoch);
        log.append(batch, segmentBytes, true);
      }
      return Outcome.stored(original.orElse(batch.baseOffset()));
    } catch (GyreException refusal) {
      return Outcome.refused(refusal);
    }
  }

  /** The first record with this timestamp or a later one. */
  OptionalLong offsetAtTime(long timestamp) throws IOException {
    for (Segment segment : log(0).segments()) {
      OptionalLong found = segment.offsetAtTime(timestamp, log(0).state().startOffset());
      if (found.isPresent()) {
        return found;
      }
    }
    return OptionalLong.empty();
  }

  Outcome append(RecordBatch batch) {
    return send(0, batch).join().get(0);
  }

  /** The numbers from an offset to the end. Each record's offset has to be its number. */
  List<Integer> read(int partition, long from) throws IOException {
    var numbers = new ArrayList<Integer>();
    readInto(numbers, partition, from, 30_000);
    return numbers;
  }

  void readInto(List<Integer> numbers, int partition, long from, int maxBytes) throws IOException {
    PartitionLog log = log(partition);
    var cursor = new LogCursor(log, from);
    var records = new RecordCursor();
    for (long end = log.state().endOffset(); cursor.offset() < end; ) {
      ByteBuffer bytes = ByteBuffer.allocate(cursor.plan(maxBytes));
      Span unread = skipReading ? cursor.skipReading(end) : null;
      Span span = unread != null ? unread : cursor.read(bytes, end);
      if (span == null) {
        continue;
      }
      try (var file = FileChannel.open(span.file())) {
        ByteBuffer copy = bytes.slice(span.index(), span.length());
        bytes = FileOps.read(file, ByteBuffer.allocate(span.length()), span.position());
        assertThat(unread != null || bytes.equals(copy)).isTrue();
      }
      for (int at = 0;
          at < span.length();
          at = Delivery.nextBatch(at, RecordBatch.at(bytes, at).sizeInBytes())) {
        for (records.open(RecordBatch.at(bytes, at)); records.next(); ) {
          int number = Integer.parseInt(new String(records.value(), UTF_8).strip());
          if (number != records.offset()) {
            throw new AssertionError("Record " + number + " is at offset " + records.offset());
          }
          if (number >= from) {
            numbers.add(number);
          }
        }
      }
    }
  }

  /** What kill -9 would leave now. */
  Path copyTo(Path target) throws IOException {
    try (Stream<Path> files = Files.walk(directory.layout().root())) {
      for (Path file : files.toList()) {
        Files.copy(file, target.resolve(directory.layout().root().relativize(file).toString()));
      }
    }
    return target;
  }

  static void flipBit(Path file, long position) throws IOException {
    try (var bytes = new RandomAccessFile(file.toFile(), "rw")) {
      bytes.seek(position);
      int old = bytes.read();
      bytes.seek(position);
      bytes.write(old ^ 1);
    }
  }

  /** Where the text first occurs in a file. */
  static long find(Path file, String text) throws IOException {
    return new String(Files.readAllBytes(file), java.nio.charset.StandardCharsets.ISO_8859_1)
        .indexOf(text);
  }

  @Override
  public void close() throws IOException {
    try (directory) {
      store.close();
    }
  }
}
