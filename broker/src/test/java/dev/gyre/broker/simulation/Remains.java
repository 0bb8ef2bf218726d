package dev.gyre.broker.simulation;

import dev.gyre.broker.log.LogState;
import dev.gyre.protocol.batch.RecordBatch;
import dev.gyre.protocol.batch.RecordCursor;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;

/** The checks on what retention, deletion and compaction leave of one partition. */
final class Remains {
  private final World world;
  private final History history;
  private final RecordCursor cursor = new RecordCursor();

  /** Of a compacted topic, every committed record by its offset, and each key's latest offset. */
  private final List<Written> records = new ArrayList<>();

  private final Map<ByteBuffer, Integer> latest = new LinkedHashMap<>();

  /** The furthest that anybody has asked to delete. */
  private long deletable;

  /** The furthest that an order to delete has been answered. */
  private long deleted;

  private record Written(ByteBuffer key, ByteBuffer value, int epoch) {}

  Remains(World world, History history) {
    this.world = world;
    this.history = history;
  }

  long deletable() {
    return deletable;
  }

  void allowDeletion(long offset) {
    deletable = Math.max(deletable, offset);
  }

  void onDeleted(FakeBroker leader, long asked, long start) {
    world.clock.note(
        () -> "broker %d has deleted %s before %d".formatted(leader.id, history.name(), start));
    world.count(Sight.DELETION_ANSWERED);
    if (!history.isVoid(leader)) {
      deleted = Math.max(deleted, Math.max(asked, start));
      history.checkSeats();
    }
  }

  void add(RecordBatch batch) {
    if (history.isCompacted()) {
      for (cursor.open(batch); cursor.next(); ) {
        Written written = current(batch);
        latest.put(written.key, records.size());
        records.add(written);
      }
    }
  }

  void onLoss() {
    records.clear();
    latest.clear();
    deleted = 0;
  }

  /** For a copy that leads, or could be elected. */
  void checkStart(Machine machine, FakeCopy log) {
    Check.DELETED_STAYS_DELETED.require(
        log.state.startOffset() >= deleted,
        () ->
            "broker %d starts at %d, not %d, in %s"
                .formatted(machine.id, log.state.startOffset(), deleted, history));
  }

  /** For any copy, however far behind it is. */
  void check(Machine machine) {
    FakeCopy log = machine.logs.copy(history.partition);
    LogState state = log.state;
    long start = state.startOffset();
    Supplier<String> offsets =
        () ->
            "broker %d has first %d, start %d, commit %d and end %d in %s"
                .formatted(
                    machine.id,
                    log.firstOffset(),
                    start,
                    state.knownCommit(),
                    state.endOffset(),
                    history);
    Check.OFFSETS_ARE_IN_ORDER.require(
        log.firstOffset() <= start
            && start <= state.knownCommit()
            && state.knownCommit() <= state.endOffset(),
        offsets);
    Check.DELETED_ONLY_ON_AN_ORDER.require(start <= deletable, offsets);
    if (state.isThinned()) {
      checkKeys(machine, log, history.agreedEnd(log));
    }
  }

  private void checkKeys(Machine machine, FakeCopy log, long end) {
    Map<ByteBuffer, Long> held = keysOf(machine, log, end);
    latest.forEach(
        (key, offset) -> {
          Written last = records.get(offset);
          // Before a loss, a record may have given way to one that was then lost.
          if (offset >= log.state.startOffset()
              && offset < end
              && last.epoch >= history.lossEpoch()) {
            Long found = held.get(key);
            boolean isThere = found != null && found == (long) offset;
            Supplier<String> detail =
                () ->
                    "broker %d has the key of offset %d at %s in %s"
                        .formatted(machine.id, offset, found, history);
            if (last.value != null) {
              Check.LATEST_OF_EACH_KEY_IS_KEPT.require(isThere, detail);
            } else {
              Check.DELETED_KEY_STAYS_DELETED.require(isThere || found == null, detail);
            }
          }
        });
  }

  /** Each key's last offset from the log's start on. It checks every batch on its way. */
  private Map<ByteBuffer, Long> keysOf(Machine machine, FakeCopy log, long end) {
    var held = new HashMap<ByteBuffer, Long>();
    long next = log.firstOffset();
    for (RecordBatch batch : log.batches.subList(0, FakeLogs.countBefore(log.batches, end))) {
      Supplier<String> detail =
          () ->
              "broker %d has another batch at %d in %s"
                  .formatted(machine.id, batch.baseOffset(), history);
      Check.ONE_RECORD_PER_OFFSET.require(
          batch.baseOffset() == next
              && batch.leaderEpoch() == records.get((int) batch.endOffset() - 1).epoch,
          detail);
      next = batch.endOffset();
      for (cursor.open(batch); cursor.next(); ) {
        Written written = current(batch);
        Check.ONE_RECORD_PER_OFFSET.require(
            written.equals(records.get((int) cursor.offset())), detail);
        if (cursor.offset() >= log.state.startOffset()) {
          held.put(written.key, cursor.offset());
        }
      }
    }
    return held;
  }

  private Written current(RecordBatch batch) {
    return new Written(
        ByteBuffer.wrap(cursor.key()),
        cursor.hasValue() ? ByteBuffer.wrap(cursor.value()) : null,
        batch.leaderEpoch());
  }
}
