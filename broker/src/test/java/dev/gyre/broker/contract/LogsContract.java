package dev.gyre.broker.contract;

import static dev.gyre.broker.contract.Changes.A;
import static dev.gyre.broker.contract.Changes.B;
import static dev.gyre.broker.contract.Changes.append;
import static dev.gyre.broker.contract.Changes.contents;
import static dev.gyre.broker.contract.Changes.knownCommits;
import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;

import dev.gyre.broker.log.EpochHistory;
import dev.gyre.broker.log.LogState;
import dev.gyre.broker.log.Logs;
import dev.gyre.broker.log.ReplicaLog;
import dev.gyre.broker.log.Witness;
import dev.gyre.broker.store.TestStore;
import dev.gyre.protocol.ErrorCode;
import dev.gyre.protocol.batch.RecordBatch;
import dev.gyre.protocol.message.PartitionRef;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What replication expects of {@link Logs}. */
abstract class LogsContract {
  private static final Witness SEEN = new Witness(7, 3, 99, 2);

  @TempDir Path root;
  Storage storage;

  abstract Storage open() throws Exception;

  @BeforeEach
  void createLogs() throws Exception {
    storage = open();
    storage.run(Changes::createBoth);
    storage.sync();
  }

  @AfterEach
  void close() throws IOException {
    storage.close();
  }

  @Test
  void changesShowBeforeAnySync() {
    storage.run(LogsContract::rewriteTail);
    assertRewrittenTail();
    assertThat(storage.<ReplicaLog>call(logs -> logs.find(TestStore.ref(2)))).isNull();
  }

  @Test
  void syncedChangesOutliveAPowerCut() throws Exception {
    storage.run(LogsContract::rewriteTail);
    storage.sync();
    storage.cutPower(0);
    assertRewrittenTail();
  }

  @Test
  void aCleanStopKeepsWhatNobodySynced() throws Exception {
    storage.run(LogsContract::rewriteTail);
    storage.run(logs -> logs.find(A).state().noteCommit(4));
    storage.stopAndStart();
    storage.cutPower(0);
    assertRewrittenTail();
    assertThat(knownCommits(storage)).containsExactly(4L, 0L);
  }

  @Test
  void aPowerCutCanUndoATruncationAndACreation() throws Exception {
    storage.run(LogsContract::rewriteTail);
    storage.sync();
    storage.run(
        logs -> {
          logs.find(A).truncate(0);
          logs.create(TestStore.ref(2), "t");
        });
    storage.cutPower(0);
    assertRewrittenTail();
    assertThat(storage.<ReplicaLog>call(logs -> logs.find(TestStore.ref(2)))).isNull();
  }

  @Test
  void aKnownCommitIsStoredWithItsLogsNextAppendAndNotByASync() throws Exception {
    storage.run(
        logs -> {
          for (PartitionRef partition : List.of(A, B)) {
            append(logs.find(partition), 1, 0, true);
            logs.find(partition).state().noteCommit(2);
          }
          append(logs.find(A), 2, 0, true);
          append(logs.find(A), 3, 0, true);
          logs.find(A).state().noteCommit(4);
          logs.find(B).witness(SEEN);
        });
    storage.sync();
    storage.cutPower(0);
    assertThat(knownCommits(storage)).containsExactly(2L, 0L);
  }

  @Test
  void syncTasksRunLaterInOrderOnTheOwningThread() {
    var ran = new CopyOnWriteArrayList<Integer>();
    Set<Thread> threads = ConcurrentHashMap.newKeySet();
    for (int i = 0; i < 200; i++) {
      int number = i;
      boolean ranAtOnce =
          storage.call(
              logs -> {
                threads.add(Thread.currentThread());
                // The others have no change of their own to wait for.
                if (number % 20 == 5) {
                  logs.find(A).witness(SEEN);
                }
                logs.sync(
                    () -> {
                      threads.add(Thread.currentThread());
                      ran.add(number);
                    });
                return ran.contains(number);
              });
      assertThat(ranAtOnce).isFalse();
    }
    storage.sync();
    assertThat(ran).hasSize(200).isSorted();
    assertThat(threads).hasSize(1);
  }

  @ParameterizedTest
  @ValueSource(doubles = {0, 0.5, 0.9, 1})
  void aPowerCutKeepsAllThatWasSyncedAndAPrefixOfTheRestAcrossLogs(double survival)
      throws Exception {
    var random = new Random(5);
    storage.run(logs -> IntStream.range(0, 10).forEach(i -> Changes.makeOne(logs, random)));
    storage.sync();
    var sinceSync = new ArrayList<>(List.of(contents(storage)));
    for (int i = 0; i < 15; i++) {
      storage.run(logs -> Changes.makeOne(logs, random));
      sinceSync.add(contents(storage));
    }
    storage.cutPower(survival);
    assertThat(sinceSync).contains(contents(storage));
  }

  @Test
  void aRefusedAppendChangesNothing() throws Exception {
    storage.run(LogsContract::rewriteTail);
    List<Changes.Contents> before = contents(storage);
    storage.setFull(true);
    Throwable refusal =
        storage.call(logs -> catchThrowable(() -> append(logs.find(A), 9, 9, true)));
    assertThat(refusal).hasFieldOrPropertyWithValue("code", ErrorCode.DISK_FULL);
    assertThat(contents(storage)).isEqualTo(before);

    storage.setFull(false);
    storage.sync();
    storage.cutPower(1);
    assertThat(contents(storage)).isEqualTo(before);
  }

  @Test
  void aLogThatTakesADroppedOnesPlaceHasNothingOfItAfterAPowerCut() throws Exception {
    storage.run(LogsContract::rewriteTail);
    storage.sync();
    storage.run(logs -> logs.drop(A));
    assertThat(storage.<ReplicaLog>call(logs -> logs.find(A))).isNull();
    storage.run(logs -> logs.create(A, "t").witness(SEEN));
    reclaim();

    storage.cutPower(0);

    LogState state = storage.call(logs -> logs.find(A).state());
    assertThat(state.witness()).isEqualTo(SEEN);
    assertThat(state.findDuplicate(Changes.batch(1), false)).isEmpty();
    assertThat(storage.read(A)).isEmpty();
    assertThat(storage.<Long>call(logs -> logs.find(A).sizeInBytes())).isZero();
  }

  @Test
  void aPowerCutCanUndoADropThatIsNotReclaimed() throws Exception {
    storage.run(LogsContract::rewriteTail);
    storage.sync();
    storage.run(
        logs -> {
          logs.drop(A);
          logs.create(A, "t");
        });

    storage.cutPower(0);

    assertRewrittenTail();
  }

  @Test
  void aLogTakesSpareBytesUntilItsDropIsReclaimed() {
    long spare = 1L << 30;
    storage.setSpare(spare);
    assertThat(storage.call(Logs::spareBytes)).isEqualTo(spare);
    storage.run(logs -> append(logs.find(A), 1, 0, true));
    long size = storage.call(logs -> logs.find(A).sizeInBytes());
    assertThat(size).isGreaterThanOrEqualTo(Changes.batch(1).sizeInBytes());

    storage.run(logs -> logs.drop(A));
    assertThat(storage.call(Logs::spareBytes)).isLessThanOrEqualTo(spare - size);
    reclaim();
    assertThat(storage.call(Logs::spareBytes)).isGreaterThanOrEqualTo(spare);

    storage.setFull(true);
    assertThat(storage.call(Logs::spareBytes)).isNegative();
  }

  @Test
  void aTrimOutlivesAPowerCutAndKeepsEpochsAndProducers() throws Exception {
    storage.run(LogsContract::rewriteTail);
    storage.run(logs -> logs.find(A).trim(3));
    storage.sync();

    storage.cutPower(0);

    LogState state = storage.call(logs -> logs.find(A).state());
    assertThat(List.of(state.startOffset(), state.knownCommit(), state.endOffset()))
        .containsExactly(3L, 3L, 6L);
    assertThat(storage.<Long>call(logs -> logs.find(A).firstOffset())).isIn(0L, 2L);
    assertThat(state.epochs().epochAt(0)).isZero();
    assertThat(state.findDuplicate(Changes.batch(1), false)).hasValue(0);
    assertThat(Changes.shown(storage, A))
        .extracting(RecordBatch::producerId)
        .containsExactly(3L, 4L);
  }

  @Test
  void aLogThatIsTrimmedToItsEndHoldsNothingAndGoesOn() throws Exception {
    storage.run(LogsContract::rewriteTail);
    storage.run(logs -> logs.find(A).trim(6));
    storage.stopAndStart();
    assertThat(storage.<Long>call(logs -> logs.find(A).sizeInBytes())).isZero();
    assertThat(storage.<Long>call(logs -> logs.find(A).firstOffset())).isEqualTo(6);

    storage.run(logs -> append(logs.find(A), 5, 3, true));

    assertThat(storage.read(A)).extracting(RecordBatch::baseOffset).containsExactly(6L);
  }

  @Test
  void aRefillOutlivesAPowerCutWithAllOfItsOriginAndNothingOfTheOldLog() throws Exception {
    storage.run(LogsContract::rewriteTail);
    storage.run(
        logs -> {
          ReplicaLog log = logs.find(B);
          append(log, 9, 7, true);
          log.refill(logs.find(A).state().originAt(4));
          append(log, 4, 3, true);
        });
    storage.sync();

    storage.cutPower(0);

    LogState state = storage.call(logs -> logs.find(B).state());
    assertThat(state.startOffset()).isEqualTo(4);
    assertThat(state.epochs()).isEqualTo(storage.call(logs -> logs.find(A).state().epochs()));
    assertThat(
            Stream.of(1, 3, 4, 9)
                .map(id -> state.findDuplicate(Changes.batch(id), false).orElse(-1)))
        .containsExactly(0L, 2L, 4L, -1L);
    assertThat(storage.read(B)).extracting(RecordBatch::baseOffset).containsExactly(4L);
  }

  @Test
  void aPowerCutCanUndoATrimAndARefill() throws Exception {
    storage.run(LogsContract::rewriteTail);
    storage.sync();
    storage.run(
        logs -> {
          ReplicaLog log = logs.find(A);
          log.trim(6);
          log.refill(log.state().originAt(6));
        });

    storage.cutPower(0);

    assertRewrittenTail();
    assertThat(storage.<Long>call(logs -> logs.find(A).state().startOffset())).isZero();
  }

  private void reclaim() {
    var done = new CompletableFuture<Void>();
    storage.run(logs -> logs.reclaim(() -> done.complete(null)));
    storage.sync();
    done.orTimeout(60, SECONDS).join();
  }

  /** Producer 1 stays, 2 is cut off, 3 takes its place, and 4 is not to be remembered. */
  private static void rewriteTail(Logs logs) {
    ReplicaLog log = logs.find(A);
    append(log, 1, 0, true);
    append(log, 2, 1, true);
    log.truncate(2);
    log.witness(SEEN);
    append(log, 3, 3, true);
    append(log, 4, 3, false);
  }

  private void assertRewrittenTail() {
    LogState state = storage.call(logs -> logs.find(A).state());
    assertThat(state.endOffset()).isEqualTo(6);
    assertThat(state.epochs().starts())
        .containsExactly(new EpochHistory.Start(0, 0), new EpochHistory.Start(3, 2));
    assertThat(state.witness()).isEqualTo(SEEN);
    assertThat(
            Stream.of(1, 2, 3, 4)
                .map(id -> state.findDuplicate(Changes.batch(id), false).orElse(-1)))
        .containsExactly(0L, -1L, 2L, -1L);
    assertThat(storage.read(A)).extracting(RecordBatch::producerId).containsExactly(1L, 3L, 4L);
  }
}
