package dev.gyre.broker.simulation;

import static org.assertj.core.api.Assertions.assertThat;

import dev.gyre.broker.cluster.Orders;
import dev.gyre.broker.log.LogState;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.function.BooleanSupplier;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;

/**
 * A calm world for a test to bring its own faults to. Every check of the random runs holds here
 * too. Brokers a, b and c hold the first partition, in order of preference, as far as it has that
 * many replicas.
 */
abstract class Story {
  World world;
  History history;
  FakeProducer producer;
  EndAsker asker;
  Machine a;
  Machine b;
  Machine c;

  private final Set<Runnable> remedies = new LinkedHashSet<>();

  @BeforeEach
  void beginWithDefaults() {
    begin(Setup.DEFAULT);
  }

  /** Whatever the story did, the cluster has to recover from it. */
  @AfterEach
  void recover() {
    List.copyOf(remedies).forEach(Runnable::run);
    world.machines.forEach(Machine::start);
    world.order(Orders.resume());
    world.settle();
  }

  void begin(Setup setup) {
    world = new World(setup, new Dice(1));
    history = world.histories.get(0);
    producer = newProducer();
    asker = new EndAsker(world, history, Wires.FIRST_CLIENT);
    new FakeConsumer(world, history, Wires.FIRST_CLIENT);
    world.machines.forEach(Machine::start);
    world.settle();
    List<Machine> replicas = history.node.replicas().stream().map(world::machine).toList();
    a = replicas.get(0);
    b = replicas.size() > 1 ? replicas.get(1) : null;
    c = replicas.size() > 2 ? replicas.get(2) : null;
  }

  FakeProducer newProducer() {
    var fresh = new FakeProducer(world, history, Wires.FIRST_CLIENT);
    fresh.patience = Clock.SECOND;
    return fresh;
  }

  /** Returns at the very step that makes the condition true. */
  void until(BooleanSupplier condition) {
    assertThat(world.clock.runUntil(condition, 60 * Clock.SECOND)).as("%s", history).isTrue();
  }

  void pass(long millis) {
    world.clock.run(millis * Clock.MILLI);
  }

  /** Returns once the batches are acknowledged. */
  void write(int batches) {
    producer.produce(batches);
    until(producer::isDone);
  }

  /** Commits a batch, and cuts the follower off before it hears of that. */
  Runnable commitUnknownTo(Machine follower) {
    long end = history.end();
    producer.produce(1);
    until(() -> history.end() > end);
    return cut(a.id, follower.id);
  }

  void untilLeads(Machine machine) {
    until(() -> history.node.leader() == machine.id && leads(machine));
  }

  boolean leads(Machine machine) {
    return machine.broker != null && machine.broker.leads(history.partition);
  }

  LogState logOf(Machine machine) {
    return machine.logs.find(history.partition).state();
  }

  List<Machine> inSync() {
    return history.node.inSync().stream().map(seat -> world.machine(seat.broker())).toList();
  }

  /** Cuts one direction, until the result is run or the story ends. */
  Runnable cut(int from, int to) {
    return lasting(world.network.cut(from, to));
  }

  Runnable cutFromPeers(Machine machine) {
    var mends = new ArrayList<Runnable>();
    for (Machine other : world.machines) {
      if (other != machine) {
        mends.add(cut(machine.id, other.id));
        mends.add(cut(other.id, machine.id));
      }
    }
    return () -> mends.forEach(Runnable::run);
  }

  /** Makes a fault last until the result is run or the story ends. */
  Runnable lasting(Runnable remedy) {
    Runnable once =
        new Runnable() {
          @Override
          public void run() {
            if (remedies.remove(this)) {
              remedy.run();
            }
          }
        };
    remedies.add(once);
    return once;
  }
}
