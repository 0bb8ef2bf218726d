package dev.gyre.broker.store;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.gyre.broker.log.BatchReader;
import dev.gyre.broker.log.Cleaning;
import dev.gyre.broker.log.LogState;
import dev.gyre.broker.log.PartitionLog;
import dev.gyre.broker.settings.TopicSettings;
import dev.gyre.broker.upkeep.Compactor;
import dev.gyre.protocol.Compression;
import dev.gyre.protocol.batch.BatchWriter;
import dev.gyre.protocol.batch.RecordBatch;
import dev.gyre.protocol.batch.RecordCursor;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.CopyOnWriteArrayList;

/** Keyed records in a {@link TestStore}, beside the list of all that was ever written. */
final class KeyedLog {
  /** A tombstone has no value. */
  record Item(long offset, String key, String value) {}

  private static final int SEGMENT_BYTES = 64 << 10;
  static final TopicSettings COMPACTED =
      TopicSettings.of(
          Map.of(
              "compact",
              "true",
              "segment-size",
              "64KB",
              "compact-within",
              "1m",
              "tombstone-retention",
              "1h"));

  final List<Item> written = new CopyOnWriteArrayList<>();
  private final Random random;
  TestStore test;
  long nowMillis = 1;

  KeyedLog(TestStore test, long seed) {
    this.test = test;
    random = new Random(seed);
  }

  PartitionLog log() {
    return test.log(0);
  }

  void writeRandom(int batches, int keys) {
    var all = new RecordBatch[batches];
    for (int i = 0; i < batches; i++) {
      var pairs = new String[2 * (1 + random.nextInt(12))];
      for (int at = 0; at < pairs.length; at += 2) {
        pairs[at] = "key-" + random.nextInt(keys);
        pairs[at + 1] =
            random.nextInt(8) == 0
                ? null
                : "value " + random.nextInt() + " ".repeat(random.nextInt(400));
      }
      all[i] =
          batchOf(
              RecordBatch.NO_PRODUCER,
              random.nextInt(8) == 0 ? Compression.LZ4 : Compression.NONE,
              pairs);
    }
    commit(all);
  }

  /** Takes keys and values in turn. */
  RecordBatch write(long producer, String... pairs) {
    RecordBatch batch = batchOf(producer, Compression.NONE, pairs);
    commit(batch);
    return batch;
  }

  /** Makes every pass that is due once this much time has passed. */
  void compactAfter(Duration time, int keyBytes, boolean mayPurge) throws IOException {
    var compactor =
        new Compactor(
            test.store,
            (log, segment, cause) -> false,
            (partition, offset) -> mayPurge,
            keyBytes,
            () -> nowMillis);
    compactor.compact(log(), COMPACTED, () -> true);
    nowMillis += time.toMillis();
    for (Cleaning before = null; !log().state().cleaning().equals(before); ) {
      before = log().state().cleaning();
      compactor.compact(log(), COMPACTED, () -> true);
    }
  }

  void compactAfter(Duration time) throws IOException {
    compactAfter(time, 1 << 20, true);
  }

  static List<Item> read(PartitionLog log) throws IOException {
    var items = new ArrayList<Item>();
    var batches = new BatchReader(log, log.firstOffset(), log.state().endOffset());
    for (RecordBatch batch; (batch = batches.next()) != null; ) {
      addTo(items, batch);
    }
    return items;
  }

  static void addTo(List<Item> items, RecordBatch batch) {
    var records = new RecordCursor();
    for (records.open(batch); records.next(); ) {
      items.add(new Item(records.offset(), textOf(records.key()), textOf(records.value())));
    }
  }

  /** What a reader that applies the items in order ends with. */
  static Map<String, String> tableOf(List<Item> items) {
    var table = new HashMap<String, String>();
    items.forEach(item -> table.compute(item.key, (key, old) -> item.value));
    return table;
  }

  /** The last item of each key, in order. */
  List<Item> latest() {
    var latest = new HashMap<String, Item>();
    written.forEach(item -> latest.put(item.key, item));
    return written.stream().filter(item -> item.equals(latest.get(item.key))).toList();
  }

  private RecordBatch batchOf(long producer, Compression compression, String... pairs) {
    var writer = new BatchWriter(ByteBuffer.allocateDirect(100 + 300 * pairs.length));
    for (int at = 0; at < pairs.length; at += 2) {
      writer.append(written.size(), bytesOf(pairs[at]), bytesOf(pairs[at + 1]), new byte[0][]);
      written.add(new Item(written.size(), pairs[at], pairs[at + 1]));
    }
    RecordBatch batch = writer.finish(compression);
    batch.stampProducer(producer, (short) 0, 0);
    return batch;
  }

  private void commit(RecordBatch... batches) {
    test.send(TestStore.ref(0), SEGMENT_BYTES, batches).join();
    LogState state = log().state();
    test.change(() -> state.noteCommit(written.size()));
  }

  private static byte[] bytesOf(String text) {
    return text == null ? null : text.getBytes(UTF_8);
  }

  private static String textOf(byte[] bytes) {
    return bytes == null ? null : new String(bytes, UTF_8);
  }
}
