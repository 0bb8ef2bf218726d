package dev.gyre.broker.simulation;

import dev.gyre.broker.cluster.Orders;
import dev.gyre.broker.controller.Standing;
import dev.gyre.zookeeper.PartitionNode;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;

/**
 * Decides which disks may be lost, and plays the operator where that, or a topic that does not wait
 * for the disk, leaves a partition without a leader.
 *
 * <p>Most runs lose fewer disks at a time than {@code min-in-sync}, and so must lose no record. A
 * disk counts as lost until its broker has all its seats back.
 */
final class Wipes {
  private final World world;
  private final boolean reckless;
  private final Set<Machine> refilling = new LinkedHashSet<>();
  private int leastMinInSync;

  Wipes(World world) {
    this.world = world;
    reckless = world.dice.chance(0.2);
    leastMinInSync = world.setup.minInSync();
    world.clock.after(world.lag(), this::inspect);
  }

  void wipeIfAllowed(Machine machine) {
    if (reckless || refilling.contains(machine) || refilling.size() + 1 < leastMinInSync) {
      refilling.add(machine);
      machine.wipe();
    }
  }

  /** The wanted value, or the least that still covers the disks that are lost. */
  int allowMinInSync(int wanted) {
    int allowed = reckless ? wanted : Math.max(wanted, refilling.size() + 1);
    leastMinInSync = Math.min(leastMinInSync, allowed);
    return allowed;
  }

  private void inspect() {
    for (Machine machine : List.copyOf(refilling)) {
      if (world.histories.stream().allMatch(history -> isRefilled(history, machine))) {
        refilling.remove(machine);
        if (world.histories.stream().anyMatch(one -> one.end() > 0 && one.hasWholeSeat(machine))) {
          world.count(Sight.REFILL);
        }
      }
    }
    for (History history : world.histories) {
      // The groups' topic has a min-in-sync of its own, which follows the ring.
      if (reckless || history.topic.everUnsynced() || history == world.groups) {
        acceptLossIfNeeded(history);
      }
    }
    world.clock.after(world.lag() / 2, this::inspect);
  }

  private static boolean isRefilled(History history, Machine machine) {
    return history.node != null
        && (!history.node.replicas().contains(machine.id) || history.hasWholeSeat(machine));
  }

  /** Only once every seat's disk is gone, so that no order hides a partition that is stuck. */
  private void acceptLossIfNeeded(History history) {
    PartitionNode node = history.node;
    if (node != null && node.vacancy() != null && !node.vacancy().lossAccepted()) {
      var standing = new Standing(world.state(), Set.of());
      if (node.inSync().stream()
              .allMatch(seat -> seat.run() < standing.binding(seat.broker()).diskSince())
          && node.replicas().stream().anyMatch(standing::isUsable)) {
        world.order(Orders.recover(history.topic.name(), node.index()));
      }
    }
  }
}
