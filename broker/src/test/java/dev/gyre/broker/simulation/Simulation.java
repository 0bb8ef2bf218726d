package dev.gyre.broker.simulation;

import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.IntConsumer;

/** One seed's run: clients work through a time of faults, and then everything has to recover. */
final class Simulation {
  private final World world;
  private final Dice dice;
  private final List<FakeProducer> producers = new ArrayList<>();
  private final List<KeyedProducer> keyedProducers = new ArrayList<>();
  private final List<LoneReader> loneReaders = new ArrayList<>();
  private final List<FakeConsumer> consumers = new ArrayList<>();
  private final List<EndAsker> askers = new ArrayList<>();
  private final List<Trimmer> trimmers = new ArrayList<>();

  private Simulation(long seed) {
    dice = new Dice(seed);
    world = new World(Setup.random(dice), dice);
  }

  /**
   * Returns how often it saw each {@link Sight}.
   *
   * @param trace takes a line for each step; null for none
   * @throws AssertionError that says how to replay the run, if a check fails or the logic throws
   */
  static long[] run(long seed, Consumer<String> trace) {
    var simulation = new Simulation(seed);
    simulation.world.clock.traceTo(trace);
    try {
      simulation.run();
    } catch (Check.Violation | RuntimeException e) {
      throw new AssertionError(
          "Seed %d: %s%n  Replay: sim/run --seed %d --trace"
              .formatted(seed, e instanceof Check.Violation ? e.getMessage() : e, seed),
          e);
    }
    simulation.world.sights[Sight.PACE_HELD_BACK.ordinal()] = simulation.world.network.holdUps;
    return simulation.world.sights;
  }

  private void run() {
    world.clock.note(world.setup::toString);
    world.segmentOffsets = dice.pick(List.of(1, 1, 5, 20));
    world.machines.forEach(machine -> machine.logs.segmentOffsets = world.segmentOffsets);
    world.machines.forEach(
        machine -> world.clock.after(dice.spread(1, 20 * world.setup.pace()), machine::start));
    world.forEachPartition(this::addClients);
    if (world.setup.isElastic()) {
      for (int host = Wires.FIRST_CLIENT; host < Wires.FIRST_CLIENT + 2; host++) {
        keyedProducers.add(new KeyedProducer(world, host, this::tune));
      }
      loneReaders.add(new LoneReader(world, Wires.FIRST_CLIENT, this::tune));
    }
    if (dice.chance(0.8)) {
      world.clock.runUntil(() -> world.histories.get(0).node != null, 10 * world.lag());
    }
    long duration = dice.between(2, 8) * world.lag();
    for (int i = dice.pick(List.of(3, 15, 40, 40)); i > 0; i--) {
      world.clock.after(dice.upTo(duration), this::work);
    }
    var wipes = new Wipes(world);
    var faults = new Faults(world, wipes);
    var operator = new Operator(world, wipes);
    var upkeep = new Upkeep(world, trimmers);
    Crew crew = dice.chance(world.setup.isElastic() ? 0.5 : 0.3) ? new Crew(world) : null;
    faults.begin(duration);
    if (dice.chance(0.65)) {
      operator.begin(duration);
    }
    if (world.setup.isElastic()) {
      new Reshaper(world, operator).begin(duration);
    }
    if (crew != null) {
      crew.begin(duration);
    }
    IntConsumer strike = world.turningPoints;
    world.turningPoints = strike.andThen(broker -> workSoon());
    world.clock.run(duration);

    world.turningPoints = broker -> {};
    faults.heal();
    operator.end();
    if (crew != null) {
      crew.calmDown();
      crew.finish(this::produceEverywhere);
    }
    upkeep.end();
    world.settle();
    operator.checkBalance();

    // A quiet cluster may be one that is stuck. One with a replica to spare must not need it.
    if (world.histories.get(0).node.minInSync() < world.topic().replicas() && dice.chance(0.4)) {
      faults.strikeForGood();
      world.clock.run(dice.spread(1, 3 * world.lag()));
      serveAll();
      faults.heal();
    }
    serveAll();
    if (crew != null) {
      // A newcomer finds the group as it was left, whatever has become of its log since.
      crew.finish(() -> {});
    }
    world.settle();
    world.keys.checkAllStored();
    loneReaders.forEach(LoneReader::checkAllRead);
  }

  private void produceEverywhere() {
    producers.forEach(producer -> producer.produce(1));
    keyedProducers.forEach(producer -> producer.produce(6));
  }

  private void serveAll() {
    produceEverywhere();
    askers.forEach(EndAsker::ask);
    for (Client client : world.clients) {
      client.wake();
      Check.PROGRESS.require(
          world.clock.runUntil(client::isDone, 30 * world.lag()),
          () -> "%s waits for %s".formatted(client.getClass().getSimpleName(), client.history));
    }
  }

  private void addClients(History history) {
    for (int i = world.setup.isElastic() ? 1 : 0; i < 2; i++) {
      producers.add(tune(new FakeProducer(world, history, Wires.FIRST_CLIENT + i)));
    }
    consumers.add(tune(new FakeConsumer(world, history, Wires.FIRST_CLIENT + dice.between(0, 1))));
    trimmers.add(tune(new Trimmer(world, history, Wires.FIRST_CLIENT)));
    askers.add(tune(new EndAsker(world, history, Wires.FIRST_CLIENT + dice.between(0, 1))));
  }

  private <T extends Client> T tune(T client) {
    client.interval = dice.spread(20 * Clock.MILLI, 200 * Clock.MILLI);
    client.patience = 30 * world.setup.pace() + dice.spread(world.lag() / 10, 3 * world.lag());
    return client;
  }

  private void workSoon() {
    if (dice.chance(0.3)) {
      world.clock.after(dice.upTo(10 * world.setup.pace()), this::work);
    }
  }

  private void work() {
    int batches = dice.pick(List.of(1, 1, 2, 6));
    if (keyedProducers.isEmpty() || dice.chance(0.3)) {
      dice.pick(producers).produce(batches);
    } else {
      dice.pick(keyedProducers).produce(3 * batches);
      loneReaders.forEach(LoneReader::wake);
    }
    dice.pick(consumers).wake();
    if (dice.chance(0.5)) {
      dice.pick(askers).ask();
    }
  }
}
