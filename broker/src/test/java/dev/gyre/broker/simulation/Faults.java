package dev.gyre.broker.simulation;

import dev.gyre.zookeeper.PartitionNode;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Consumer;

/**
 * Strikes a world with a mix of faults. Each seed leaves most kinds out, so the rest meet often.
 */
final class Faults {
  private enum Kind {
    KILL,
    POWER_CUT,
    WIDE_POWER_CUT,
    WIPE,
    STOP,
    PAUSE,
    HUNG_DISK,
    FULL_DISK,
    NO_ROOM_FOR_COPIES,
    LONG_ABSENCE,
    CUT_PATH,
    CUT_FROM_PEERS,
    CUT_FROM_ZOOKEEPER,
    CUT_FROM_CLIENTS,
    CUT_FROM_SERVERS,
    RESET,
    FALSE_REFUSAL,
    EXPIRY,
    EXPIRY_OF_ALL,
    ZOOKEEPER_DOWN,
    ALTER_TOPIC
  }

  private static final List<Kind> SURVIVABLE =
      List.of(
          Kind.KILL,
          Kind.POWER_CUT,
          Kind.STOP,
          Kind.PAUSE,
          Kind.HUNG_DISK,
          Kind.CUT_PATH,
          Kind.CUT_FROM_PEERS,
          Kind.CUT_FROM_ZOOKEEPER,
          Kind.CUT_FROM_SERVERS,
          Kind.FALSE_REFUSAL);

  private final World world;
  private final Dice dice;
  private final List<Kind> kinds = new ArrayList<>();
  private final long longest;
  private final Wipes wipes;

  /** What ends each fault that is in force. */
  private final Set<Runnable> remedies = new LinkedHashSet<>();

  private int left;
  private boolean lasting;

  Faults(World world, Wipes wipes) {
    this.world = world;
    dice = world.dice;
    while (kinds.isEmpty()) {
      for (Kind kind : Kind.values()) {
        for (int weight = dice.chance(0.3) ? dice.between(1, 3) : 0; weight > 0; weight--) {
          kinds.add(kind);
        }
      }
    }
    longest = dice.pick(List.of(1, 3, 3, 5)) * world.lag();
    this.wipes = wipes;
  }

  /** Strikes at random through the duration, and at the turning points that this brings about. */
  void begin(long duration) {
    world.clock.note(() -> "faults: " + kinds);
    left = dice.between(6, 36);
    for (int i = dice.between(2, left); i > 0; i--) {
      world.clock.after(dice.upTo(duration), () -> strike(victim()));
    }
    double eagerness = dice.pick(List.of(0.0, 0.1, 0.3, 0.6));
    world.turningPoints =
        broker -> {
          if (dice.chance(eagerness)) {
            world.clock.after(
                dice.spread(world.setup.pace() / 10, world.setup.pace() * 20),
                () -> strike(dice.chance(0.6) ? world.machine(broker) : victim()));
          }
        };
    for (Latency latency : latencies()) {
      latency.spike(dice.pick(List.of(0.0, 0.0, 0.005, 0.05)), 2 * world.lag());
    }
    world.lostWriteChance = dice.pick(List.of(0.0, 0.05, 0.4));
    world.checkpointChance = dice.pick(List.of(0.0, 0.03, 0.3));
    world.network.readFailureChance = dice.pick(List.of(0.0, 0.0, 0.03));
  }

  void heal() {
    world.clock.note(() -> "all faults end");
    left = 0;
    latencies().forEach(latency -> latency.spike(0, 0));
    world.lostWriteChance = 0;
    world.checkpointChance = 0;
    world.network.readFailureChance = 0;
    List.copyOf(remedies).forEach(this::apply);
  }

  /** Strikes one broker with a fault that the others can do without, until the next healing. */
  void strikeForGood() {
    lasting = true;
    strike(dice.pick(SURVIVABLE), victim());
  }

  private List<Latency> latencies() {
    return List.of(
        world.scheduling, world.diskLatency, world.zooKeeperLatency, world.wires.latency);
  }

  private Machine victim() {
    PartitionNode node = dice.pick(world.histories).node;
    int id = dice.between(1, world.machines.size());
    if (node != null && dice.chance(0.7)) {
      id =
          dice.chance(0.5) && node.vacancy() == null
              ? node.leader()
              : dice.pick(node.assignment().holders());
    }
    return world.machine(id);
  }

  private void strike(Machine victim) {
    if (left > 0) {
      left--;
      strike(dice.pick(kinds), victim);
    }
  }

  private void strike(Kind kind, Machine victim) {
    world.clock.note(() -> "fault %s at %d".formatted(kind, victim.id));
    int other =
        (victim.id + dice.between(0, world.machines.size() - 2)) % world.machines.size() + 1;
    switch (kind) {
      case KILL -> takeDown(victim, Machine::kill);
      case POWER_CUT -> takeDown(victim, Machine::cutPower);
      case WIDE_POWER_CUT -> {
        double share = dice.chance(0.5) ? 1 : 0.6;
        world.machines.stream()
            .filter(machine -> dice.chance(share))
            .forEach(machine -> takeDown(machine, Machine::cutPower));
      }
      case WIPE -> {
        takeDown(victim, dice.chance(0.5) ? Machine::kill : Machine::cutPower);
        wipes.wipeIfAllowed(victim);
      }
      case STOP -> takeDown(victim, Machine::stop);
      case PAUSE -> endLater(victim.pause());
      case HUNG_DISK -> endLater(victim.hangDisk(dice.chance(0.3)));
      case FULL_DISK -> endLater(victim.fillDisk());
      case NO_ROOM_FOR_COPIES -> endLater(victim.crowdDisk(dice.between(-500, 1_000)));
      case LONG_ABSENCE -> {
        victim.cutPower();
        endAfter(2 * Clock.SECOND + dice.upTo(4 * world.lag()), victim::start);
      }
      case CUT_PATH -> cut(victim, other, other);
      case CUT_FROM_PEERS -> cut(victim, 1, world.machines.size());
      case CUT_FROM_ZOOKEEPER -> cut(victim, Wires.ZOOKEEPER, Wires.ZOOKEEPER);
      case CUT_FROM_CLIENTS -> cut(victim, Wires.FIRST_CLIENT, Wires.HOSTS - dice.between(1, 2));
      case CUT_FROM_SERVERS -> cut(victim, Wires.ZOOKEEPER, world.machines.size());
      case RESET -> world.network.reset(other, victim.id);
      case FALSE_REFUSAL -> endLater(world.network.reject(other, victim.id));
      case EXPIRY -> expire(victim);
      case EXPIRY_OF_ALL -> world.machines.forEach(Faults::expire);
      case ZOOKEEPER_DOWN -> {
        world.zooKeeperOutages++;
        endLater(() -> world.zooKeeperOutages--);
      }
      case ALTER_TOPIC -> {
        int replicas = world.topic().replicas();
        world.alterTopic(
            Math.min(replicas, wipes.allowMinInSync(dice.between(1, replicas))),
            world.setup.syncs() ? dice.chance(0.8) : dice.chance(0.5));
      }
    }
  }

  private void takeDown(Machine machine, Consumer<Machine> blow) {
    blow.accept(machine);
    endLater(machine::start);
  }

  /** Cuts the paths to a range of hosts, or from them, or both. */
  private void cut(Machine victim, int first, int last) {
    int directions = dice.between(1, 4);
    var mends = new ArrayList<Runnable>();
    for (int host = first; host <= last; host++) {
      if (host != victim.id && directions != 1) {
        mends.add(world.network.cut(victim.id, host));
      }
      if (host != victim.id && directions != 2) {
        mends.add(world.network.cut(host, victim.id));
      }
    }
    endLater(
        () -> {
          world.clock.note(() -> "%d is joined to %d..%d again".formatted(victim.id, first, last));
          mends.forEach(Runnable::run);
        });
  }

  private static void expire(Machine machine) {
    if (machine.broker != null) {
      machine.broker.membership.client.expire();
    }
  }

  private void endLater(Runnable remedy) {
    endAfter(
        dice.chance(0.5) ? dice.upTo(longest) : dice.spread(world.setup.pace(), longest), remedy);
  }

  private void endAfter(long delay, Runnable remedy) {
    remedies.add(remedy);
    if (!lasting) {
      world.clock.after(delay, () -> apply(remedy));
    }
  }

  private void apply(Runnable remedy) {
    if (remedies.remove(remedy)) {
      remedy.run();
    }
  }
}
