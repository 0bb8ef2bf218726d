package dev.gyre.broker.simulation;

import dev.gyre.broker.cluster.Orders;
import dev.gyre.ring.KeyRange;
import dev.gyre.ring.Lineage;
import dev.gyre.ring.Reshape;
import java.util.List;

/** Has the operator split and merge at random, without waiting for what it has ordered before. */
final class Reshaper {
  private final World world;
  private final Dice dice;
  private final Operator operator;
  private int left;

  Reshaper(World world, Operator operator) {
    this.world = world;
    this.operator = operator;
    dice = world.dice;
  }

  /** Acts at random through the duration, and as soon as an earlier order is stored. */
  void begin(long duration) {
    left = dice.between(2, 6);
    for (int i = left; i > 0; i--) {
      world.clock.after(dice.upTo(duration), this::act);
    }
    double eagerness = dice.pick(List.of(0.0, 0.3, 0.7));
    world.forEachPartition(
        child -> {
          if (dice.chance(eagerness)) {
            world.clock.after(dice.spread(1, 20 * world.setup.pace()), this::act);
          }
          if (!world.shape.parents(child.partition.partition()).isEmpty()) {
            world.onTurningPoint(dice.pick(world.machines).id);
          }
        });
  }

  private void act() {
    if (left == 0) {
      return;
    }
    left--;
    Reshape reshape = choose(world.shape);
    world.clock.note(() -> "the operator tries " + reshape);
    if (!world.partitions.stream().allMatch(history -> history.descent.isCarriedOut())) {
      world.count(Sight.GENERATIONS_AT_ONCE);
    }
    operator.send(Orders.reshape(world.topic(), reshape));
  }

  private Reshape choose(Lineage shape) {
    List<Integer> leaves = shape.leaves();
    int at = dice.between(0, leaves.size() - 1);
    int leaf = leaves.get(at);
    int next = leaves.get((at + 1) % leaves.size());
    KeyRange range = shape.range(leaf);
    if (range.precedes(shape.range(next)) && dice.chance(0.8)) {
      return shape.mergeOf(leaf, next);
    }
    // A median is the point of a key.
    long point = Keyed.pointOf(dice.between(0, Keyed.KEYS - 1));
    return Reshape.split(leaf, range.canCutAt(point) ? point : range.middle());
  }
}
