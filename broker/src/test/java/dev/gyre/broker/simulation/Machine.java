package dev.gyre.broker.simulation;

import dev.gyre.protocol.message.PartitionRef;
import dev.gyre.zookeeper.BindingNode;
import dev.gyre.zookeeper.Seat;
import dev.gyre.zookeeper.TopicNode;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;

/** A broker's host and disk, and what can befall them. A fault that passes returns what ends it. */
final class Machine {
  private static final long NOT_YET = Long.MAX_VALUE;

  final int id;
  FakeLogs logs;
  UUID directory;
  UUID lastStopped;

  /** Null while none runs. */
  FakeBroker broker;

  /** Whether anybody has ever had reason to take it for dead or unfit. */
  boolean wasSuspected;

  // Counts, so that faults can overlap.
  int syncHangs;
  int writeHangs;
  private int fillings;
  private int crowdings;

  private final World world;
  private final List<FakeBroker> runs = new ArrayList<>();

  /** The runs by the numbers that their bindings gave them. */
  private final Map<Long, FakeBroker> bound = new HashMap<>();

  // When ZooKeeper learnt of the last loss of each kind, or NOT_YET.
  private long diskLossKnown = -1;
  private long memoryLossKnown = -1;

  private boolean stopping;
  private boolean restartWanted;

  Machine(World world, int id) {
    this.world = world;
    this.id = id;
    format();
  }

  /** Starts a broker unless one runs. One that is stopping is followed by the next. */
  void start() {
    restartWanted = stopping;
    if (broker == null) {
      note("starts");
      world.network.bind(id);
      broker = new FakeBroker(world, this);
      runs.add(broker);
    }
  }

  /** As by kill -9: the port refuses. */
  void kill() {
    note("is killed");
    crash(world.dice.upTo(logs.written() - logs.durable()));
    world.network.kill(id);
    restartIfWanted();
  }

  /** Nobody is told. Mostly, all that was not synced is lost. */
  void cutPower() {
    cutPower(world.dice.chance(0.7) ? 0 : world.dice.upTo(logs.written() - logs.durable()));
  }

  void cutPower(long keptEntries) {
    note("loses power");
    crash(keptEntries);
    world.network.powerOff(id);
    restartIfWanted();
  }

  /** The machine has to be down. */
  void wipe() {
    note("gets an empty disk");
    runs.forEach(run -> run.diskLost = true);
    diskLossKnown = NOT_YET;
    format();
  }

  /** As by SIGTERM. */
  void stop() {
    if (broker != null && !stopping) {
      note("is told to stop");
      stopping = true;
      broker.handOver(this::finishStop);
    }
  }

  Runnable pause() {
    note("is paused");
    Runnable resume = broker == null ? () -> {} : broker.life.pause();
    return () -> {
      note("resumes");
      resume.run();
    };
  }

  /** Syncs hang, and perhaps the appender's own writes too. */
  Runnable hangDisk(boolean writesToo) {
    note(writesToo ? "cannot write" : "cannot sync");
    syncHangs++;
    writeHangs += writesToo ? 1 : 0;
    return () -> {
      note("has its disk back");
      syncHangs--;
      writeHangs -= writesToo ? 1 : 0;
      if (broker != null) {
        broker.appender.wake();
      }
    };
  }

  Runnable fillDisk() {
    note("has a full disk");
    logs.setFull(++fillings > 0);
    return () -> logs.setFull(--fillings > 0);
  }

  /** Leaves moves only this much of the disk. Producers' records still fit. */
  Runnable crowdDisk(long spareBytes) {
    note("has room for " + spareBytes + " bytes of copies");
    crowdings++;
    logs.setSpare(spareBytes);
    return () -> {
      if (--crowdings == 0) {
        logs.setSpare(FakeLogs.AMPLE_BYTES);
      }
    };
  }

  void onBinding(BindingNode binding) {
    FakeBroker current =
        bound.computeIfAbsent(
            binding.run(),
            number ->
                runs.stream()
                    .filter(run -> run.incarnation.equals(binding.incarnation()))
                    .findAny()
                    .orElseThrow());
    if (!current.diskLost) {
      diskLossKnown = Math.min(diskLossKnown, world.clock.now());
    }
    // The crash of a run that never joined stays unknown, and has lost nothing.
    if (!current.memoryLost && binding.memorySince() == binding.run()) {
      memoryLossKnown = Math.min(memoryLossKnown, world.clock.now());
    }
  }

  /** A restored ZooKeeper gives those numbers out again. */
  void forgetRunsAfter(long run) {
    bound.keySet().removeIf(number -> number > run);
  }

  /** Whether it may have lost records, and a read of ZooKeeper begun then need not show that. */
  boolean hasLossUnknownAt(long time, TopicNode topic) {
    return diskLossKnown >= time || (memoryLossKnown >= time && topic.everUnsynced());
  }

  boolean hasCopyOf(PartitionRef partition) {
    return logs.copy(partition).state.endOffset() > 0
        || logs.durableCopy(partition).state.endOffset() > 0;
  }

  /** Whether it truly still has all that it acknowledged from the seat's run on. */
  boolean isWhole(Seat seat, TopicNode topic) {
    FakeBroker run = bound.get(seat.run());
    return !run.diskLost && !(run.memoryLost && topic.everUnsynced());
  }

  /** Whether the seat's run is the one that runs now. */
  boolean runsAs(Seat seat) {
    return broker != null && bound.get(seat.run()) == broker;
  }

  private void finishStop() {
    if (syncHangs > 0 || !broker.isServing()) {
      kill();
      return;
    }
    note("has stopped");
    if (broker.membership.client.isConnected()) {
      broker.membership.client.expire();
    }
    broker.replicator.stop();
    logs.checkpoint();
    lastStopped = broker.incarnation;
    end(logs.written() - logs.durable());
    world.network.kill(id);
    restartIfWanted();
  }

  private void crash(long keptEntries) {
    if (broker != null) {
      runs.forEach(run -> run.memoryLost = true);
      memoryLossKnown = NOT_YET;
      if (keptEntries < logs.written() - logs.durable()) {
        world.count(Sight.LOST_TAIL);
      }
      end(keptEntries);
    }
  }

  private void end(long keptEntries) {
    broker.life.end();
    broker = null;
    stopping = false;
    logs.crash(keptEntries);
    world.histories.forEach(History::checkSeats);
  }

  private void restartIfWanted() {
    if (restartWanted) {
      restartWanted = false;
      world.clock.after(0, this::start);
    }
  }

  private void format() {
    logs = new FakeLogs();
    logs.setFull(fillings > 0);
    logs.afterTruncation(
        partition -> {
          note("truncates " + world.historyOf(partition).name());
          world.count(Sight.TRUNCATION);
          world.historyOf(partition).checkSeats();
          world.onTurningPoint(id);
        });
    logs.segmentOffsets = world.segmentOffsets;
    logs.afterRefill(
        partition -> {
          History history = world.historyOf(partition);
          note("begins " + history.name() + " anew");
          world.count(Sight.BEGUN_ANEW);
          history.checkSeats();
          world.onTurningPoint(id);
        });
    logs.beforeDrop(
        partition -> {
          note("drops " + world.historyOf(partition).name());
          if (logs.copy(partition).state.endOffset() > 0) {
            world.historyOf(partition).custody.onDrop(broker);
          }
          world.onTurningPoint(id);
        });
    directory = world.dice.uuid();
    lastStopped = null;
  }

  private void note(String what) {
    world.clock.note(() -> "broker " + id + " " + what);
  }
}
