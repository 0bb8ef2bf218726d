package dev.gyre.broker.simulation;

import dev.gyre.protocol.message.PartitionRef;
import java.util.ArrayList;
import java.util.IntSummaryStatistics;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.function.BooleanSupplier;

/**
 * Starts and stops the group's members at random. In half of all runs they only join and leave, and
 * in the others they also suffer faults of their own.
 */
final class Crew {
  private static final int MAX_MEMBERS = 4;

  private final World world;
  private final Dice dice;
  private final boolean rough;
  private final List<FakeMember> members = new ArrayList<>();
  private final Set<Runnable> thaws = new LinkedHashSet<>();
  private int left;

  Crew(World world) {
    this.world = world;
    dice = world.dice;
    rough = dice.chance(0.5);
  }

  /** Acts at random through the duration, and at turning points. */
  void begin(long duration) {
    world.createGroupTopic();
    join();
    left = dice.between(4, 20);
    for (int i = dice.between(2, left); i > 0; i--) {
      world.clock.after(dice.upTo(duration), this::act);
    }
    world.turningPoints =
        world.turningPoints.andThen(
            broker -> {
              if (dice.chance(0.2)) {
                world.clock.after(dice.spread(world.setup.pace(), world.lag()), this::act);
              }
            });
  }

  /** Ends the members' faults. */
  void calmDown() {
    left = 0;
    List.copyOf(thaws).forEach(this::thaw);
  }

  /**
   * Waits until the shares are even and every member has done its part of some more work. Then all
   * leave.
   */
  void finish(Runnable produce) {

    if (members.isEmpty()) {
      join();
    }
    members.forEach(member -> member.stubborn = false);
    produce.run();
    await(
        () ->
            world.clients.stream()
                    .allMatch(client -> !(client instanceof Sender) || client.isDone())
                && isSettled());
    world.partitions.forEach(world.audit::checkAllHandled);
    members.forEach(FakeMember::leave);
    await(() -> members.stream().allMatch(FakeMember::isDone));
    members.clear();
  }

  private void await(BooleanSupplier condition) {
    for (long deadline = world.clock.now() + 100 * world.lag(); !condition.getAsBoolean(); ) {
      Check.PROGRESS.require(
          world.clock.now() < deadline,
          () ->
              "the members have %s, with %s"
                  .formatted(
                      members.stream().map(FakeMember::settledShare).toList(), world.histories));
      world.clock.run(world.lag() / 10);
    }
  }

  private boolean isSettled() {
    List<List<PartitionRef>> shares = members.stream().map(FakeMember::settledShare).toList();
    if (shares.stream().anyMatch(Objects::isNull)) {
      return false;
    }
    IntSummaryStatistics sizes = shares.stream().mapToInt(List::size).summaryStatistics();
    return sizes.getMax() - sizes.getMin() <= 1
        && shares.stream()
            .flatMap(List::stream)
            .map(PartitionRef::partition)
            .sorted()
            .toList()
            .equals(world.shape.leaves().stream().sorted().toList());
  }

  private void act() {
    if (left == 0) {
      return;
    }
    left--;
    if (members.isEmpty() || (members.size() < MAX_MEMBERS && dice.chance(0.45))) {
      join();
      return;
    }
    FakeMember member = dice.pick(members);
    switch (rough ? dice.between(0, 4) : 0) {
      case 0 -> {
        note(member, "leaves");
        member.leave();
        members.remove(member);
      }
      case 1 -> {
        note(member, "is killed");
        member.kill(dice.chance(0.5));
        members.remove(member);
      }
      case 2 -> {
        note(member, "loses its connection");
        member.hangUp();
      }
      default -> {
        note(member, "is frozen");
        Runnable thaw = member.life.pause();
        thaws.add(thaw);
        world.clock.after(dice.upTo(2 * member.sessionMillis * Clock.MILLI), () -> thaw(thaw));
      }
    }
  }

  private void join() {
    var member = new FakeMember(world, Wires.FIRST_CLIENT + dice.between(0, 1));
    note(member, "starts");
    member.interval = dice.spread(20 * Clock.MILLI, 100 * Clock.MILLI);
    member.sessionMillis = dice.pick(List.of(1_000, 2_000, 4_000));
    member.patience = 30 * world.setup.pace() + member.sessionMillis * Clock.MILLI / 3;
    member.parallel = dice.chance(0.5);
    member.commitChance = dice.pick(List.of(0.1, 0.5, 1.0));
    member.stubborn = rough && dice.chance(0.25);
    member.careless = dice.chance(0.4);
    members.add(member);
  }

  private void thaw(Runnable thaw) {
    if (thaws.remove(thaw)) {
      thaw.run();
    }
  }

  private void note(FakeMember member, String what) {
    world.clock.note(() -> "member " + member.id() + " " + what);
  }
}
