package dev.gyre.broker.simulation;

import dev.gyre.zookeeper.BindingNode;
import dev.gyre.zookeeper.Seat;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;

/** A broker's host and disk, and what can befall them. A fault that passes returns what ends it. */
final class Machine {
  final int id;
  FakeLogs logs;
  UUID directory;
  UUID lastStopped;

  /** Null while none runs. */
  FakeBroker broker;

  // Counts, so that faults can overlap.
  int syncHangs;
  int writeHangs;
  private int fillings;

  private final World world;
  private final List<FakeBroker> runs = new ArrayList<>();

  /** The runs by the numbers that their bindings gave them. */
  private final Map<Long, FakeBroker> bound = new HashMap<>();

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

  void onBinding(BindingNode binding) {
    bound.computeIfAbsent(
        binding.run(),
        number ->
            runs.stream()
                .filter(run -> run.incarnation.equals(binding.incarnation()))
                .findAny()
                .orElseThrow());
  }

  /** Whether it truly still has all that it acknowledged from the seat's run on. */
  boolean isWhole(Seat seat) {
    FakeBroker run = bound.get(seat.run());
    return !run.diskLost && !(run.memoryLost && world.topic().everUnsynced());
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
          note("truncates " + partition.partition());
          world.count(Sight.TRUNCATION);
          world.histories.get(partition.partition()).checkSeats();
          world.onTurningPoint(id);
        });
    directory = world.dice.uuid();
    lastStopped = null;
  }

  private void note(String what) {
    world.clock.note(() -> "broker " + id + " " + what);
  }
}
