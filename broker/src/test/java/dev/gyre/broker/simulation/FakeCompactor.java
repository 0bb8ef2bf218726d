package dev.gyre.broker.simulation;

import dev.gyre.broker.log.Cleaning;
import dev.gyre.broker.upkeep.KeyMap;
import dev.gyre.broker.upkeep.Sieve;
import dev.gyre.protocol.batch.BatchThinner;
import dev.gyre.protocol.batch.RecordBatch;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Consumer;

/**
 * Stands in for the {@code Compactor} and its passes, around the real {@link KeyMap}, {@link Sieve}
 * and {@link Cleaning}. Anything can happen to the log between two of its steps.
 */
final class FakeCompactor {
  private final World world;
  private final Dice dice;
  private final FakeBroker broker;
  private final Set<History> busy = new HashSet<>();

  FakeCompactor(World world, FakeBroker broker) {
    this.world = world;
    this.broker = broker;
    dice = world.dice;
  }

  boolean isIdle() {
    return busy.isEmpty();
  }

  /**
   * Makes a pass if there is anything to do.
   *
   * @param hasty whether the pass may leave the newest batches out, run out of room for keys, or
   *     end early
   */
  void compact(History history, Duration tombstoneRetention, boolean hasty) {
    if (busy.add(history)) {
      later(
          () -> {
            FakeCopy log = broker.logs.copy(history.partition);
            Cleaning cleaning = log.state.cleaning();
            boolean ripe =
                !log.batches.isEmpty()
                    && cleaning.isRipe(tombstoneRetention, nowMillis())
                    && broker.replicator.mayPurge(history.partition, cleaning.ripeningEnd());
            if (ripe) {
              world.count(Sight.TOMBSTONES_PURGED);
              log.state.setCleaning(cleaning.purging());
              note(history, log);
            }
            if (ripe
                || Math.max(cleaning.cleanEnd(), log.state.startOffset())
                    < log.state.knownCommit()) {
              later(() -> begin(history, log, hasty));
            } else {
              busy.remove(history);
            }
          });
    }
  }

  private void begin(History history, FakeCopy log, boolean hasty) {
    long end = log.state.knownCommit();
    if (hasty && dice.chance(0.3)) {
      end = Math.max(log.state.cleaning().cleanEnd() + 2, end - dice.upTo(10));
    }
    int settled = FakeLogs.countBefore(log.batches, Math.min(end, log.state.knownCommit()));
    if (settled == 0) {
      busy.remove(history);
    } else {
      new Pass(history, log, List.copyOf(log.batches.subList(0, settled)), hasty).rewriteFrom(0);
    }
  }

  private final class Pass {
    private final History history;
    private final FakeCopy log;
    private final List<RecordBatch> settled;
    private final boolean hasty;
    private final Cleaning cleaning;
    private final KeyMap keys;
    private final Sieve sieve;

    Pass(History history, FakeCopy log, List<RecordBatch> settled, boolean hasty) {
      this.history = history;
      this.log = log;
      this.settled = settled;
      this.hasty = hasty;
      cleaning = log.state.cleaning();
      long from = Math.max(cleaning.cleanEnd(), log.firstOffset());
      int keyBytes = hasty && dice.chance(0.3) ? 128 : Integer.MAX_VALUE;
      keys =
          new KeyMap(
              from, settled.get(settled.size() - 1).endOffset(), keyBytes, dice.upTo(1 << 30));
      int next = FakeLogs.countBefore(settled, from);
      while (next < settled.size() && keys.add(settled.get(next))) {
        next++;
      }
      sieve =
          new Sieve(new BatchThinner(), keys, cleaning.purgedEnd(), log.state.rememberedBatches());
    }

    void rewriteFrom(int index) {
      if (index == settled.size() || settled.get(index).baseOffset() >= keys.endOffset()) {
        later(this::finish);
        return;
      }
      List<RecordBatch> run = settled.subList(index, dice.between(index + 1, settled.size()));
      var rewritten = new ArrayList<RecordBatch>();
      Consumer<RecordBatch> out = batch -> rewritten.add(FakeLogs.copyOf(batch));
      run.forEach(batch -> sieve.pass(batch, out));
      sieve.finish(out);
      later(
          () -> {
            if (!(hasty && dice.chance(0.05))
                && log.state.isCleaning(cleaning)
                && log.replace(run, rewritten)) {
              history.remains.check(broker.machine);
              rewriteFrom(index + run.size());
            } else {
              world.count(Sight.PASS_CUT_SHORT);
              busy.remove(history);
            }
          });
    }

    private void finish() {
      busy.remove(history);
      if (log.state.isCleaning(cleaning)) {
        log.state.setCleaning(
            cleaning.cleanedTo(keys.endOffset(), sieve.tombstoneEnd(), nowMillis()));
        note(history, log);
      }
    }
  }

  private void later(Runnable step) {
    broker.life.after(world.diskLatency.next(), () -> broker.appender.run(step));
  }

  private long nowMillis() {
    return world.clock.now() / Clock.MILLI;
  }

  private void note(History history, FakeCopy log) {
    world.clock.note(
        () -> "broker %d has %s at %s".formatted(broker.id, history.name(), log.state.cleaning()));
  }
}
