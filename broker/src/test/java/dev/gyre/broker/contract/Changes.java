package dev.gyre.broker.contract;

import dev.gyre.broker.log.LogState;
import dev.gyre.broker.log.Logs;
import dev.gyre.broker.log.ReplicaLog;
import dev.gyre.broker.log.Witness;
import dev.gyre.broker.store.TestStore;
import dev.gyre.protocol.batch.RecordBatch;
import dev.gyre.protocol.message.PartitionRef;
import java.io.ByteArrayOutputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.util.HexFormat;
import java.util.List;
import java.util.Random;
import java.util.stream.Stream;

/** Changes to two logs, and a form in which to compare what comes of them. */
final class Changes {
  static final PartitionRef A = TestStore.ref(0);
  static final PartitionRef B = TestStore.ref(1);

  /** All that a log holds. The bytes are in hex; {@code state} leaves the known commit out. */
  record Contents(String state, List<String> batches) {}

  private Changes() {}

  static void createBoth(Logs logs) {
    logs.create(A, "t");
    logs.create(B, "t");
  }

  /** Two records, which are a producer's first. */
  static RecordBatch batch(long producer) {
    return TestStore.batch(producer, 0, 2, 100);
  }

  static void append(ReplicaLog log, long producer, int epoch, boolean rememberProducer) {
    RecordBatch batch = batch(producer);
    batch.stampOffset(log.state().endOffset(), epoch);
    log.append(batch, TestStore.SEGMENT_BYTES, rememberProducer);
  }

  static void makeOne(Logs logs, Random random) {
    ReplicaLog log = logs.find(random.nextBoolean() ? A : B);
    LogState state = log.state();
    int epoch = Math.max(0, state.epochs().lastEpoch()) + random.nextInt(4) / 3;
    long recent = Math.max(0, state.endOffset() - 2L * random.nextInt(4));
    switch (random.nextInt(12)) {
      case 0 -> log.truncate(recent);
      case 1 -> log.witness(new Witness(random.nextInt(100), epoch, random.nextLong(), epoch - 1));
      case 2, 3 -> state.noteCommit(recent);
      case 4 -> {
        if (recent - 1 > state.startOffset()) {
          log.trim(recent - 1);
        }
      }
      case 5 -> {
        ReplicaLog other = logs.find(random.nextBoolean() ? A : B);
        log.refill(other.state().originAt(other.state().endOffset()));
      }
      default -> append(log, 1 + random.nextInt(4), epoch, random.nextInt(4) > 0);
    }
  }

  static List<Contents> contents(Storage storage) {
    return Stream.of(A, B)
        .map(
            partition ->
                new Contents(
                    storage.call(logs -> describe(logs.find(partition).state())),
                    shown(storage, partition).stream().map(Changes::describe).toList()))
        .toList();
  }

  /** The batches from the log's start on. How many earlier ones remain is up to the storage. */
  static List<RecordBatch> shown(Storage storage, PartitionRef partition) {
    long start = storage.call(logs -> logs.find(partition).state().startOffset());
    return storage.read(partition).stream().filter(batch -> batch.endOffset() > start).toList();
  }

  static List<Long> knownCommits(Storage storage) {
    return storage.call(
        logs -> Stream.of(A, B).map(one -> logs.find(one).state().knownCommit()).toList());
  }

  static String describe(RecordBatch batch) {
    return HexFormat.of()
        .formatHex(ByteBuffer.allocate(batch.sizeInBytes()).put(batch.bytes()).array());
  }

  private static String describe(LogState state) {
    var bytes = new ByteArrayOutputStream();
    try {
      state.write(new DataOutputStream(bytes));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    // The known commit comes after the start and end offsets.
    return HexFormat.of()
        .formatHex(ByteBuffer.wrap(bytes.toByteArray()).putLong(2 * Long.BYTES, 0).array());
  }
}
