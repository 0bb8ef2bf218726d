package dev.gyre.ring;

import java.util.Arrays;
import java.util.HashMap;
import java.util.Map;
import java.util.function.DoubleUnaryOperator;

/**
 * Each broker's fair part of one partition. It follows the weights until a broker or a rack holds
 * all that it may, and the excess goes to the others by weight.
 */
final class Shares {
  /** Enough halvings to pin a double between the limits on weights. */
  private static final int BISECTIONS = 90;

  private final Racks racks;
  private final double[] weights;
  private final Map<Integer, Rule> rules = new HashMap<>();

  /** What holds for every partition that has a given number of replicas. */
  static final class Rule {
    final int picks;

    /** By broker. Each is at most 1, and they add up to {@link #picks}. */
    final double[] share;

    /** By rack. */
    final Bounds[] spread;

    final double largestShare;

    private Rule(int picks, double[] share, Bounds[] spread) {
      this.picks = picks;
      this.share = share;
      this.spread = spread;
      this.largestShare = Arrays.stream(share).max().orElseThrow();
    }
  }

  Shares(Ring ring) {
    racks = Racks.of(ring);
    weights = ring.members().stream().mapToDouble(Member::weight).toArray();
  }

  Racks racks() {
    return racks;
  }

  /** One leader meets no cap, so leaders follow the weights alone. */
  Rule ofLeaders() {
    return ofReplicas(1);
  }

  Rule ofReplicas(int replicas) {
    return rules.computeIfAbsent(replicas, this::divide);
  }

  /** Each broker's share of all partitions, given how many there are of each replica count. */
  double[] total(Map<Integer, Integer> partitionsByReplicas) {
    double[] total = new double[weights.length];
    partitionsByReplicas.forEach(
        (replicas, partitions) -> {
          double[] share = ofReplicas(replicas).share;
          Arrays.setAll(total, broker -> total[broker] + partitions * share[broker]);
        });
    return total;
  }

  private Rule divide(int replicas) {
    Bounds[] spread = racks.spread(replicas);
    double rate = rateFor(replicas, r -> heldByAll(spread, r));
    double[] share = new double[weights.length];
    for (int rack = 0; rack < racks.count(); rack++) {
      int[] brokers = racks.brokersIn(rack);
      double rackRate = rateFor(heldByRack(rack, spread, rate), r -> heldBy(brokers, r));
      for (int broker : brokers) {
        share[broker] = Math.min(1, rackRate * weights[broker]);
      }
    }
    return new Rule(replicas, share, spread);
  }

  private double heldByAll(Bounds[] spread, double rate) {
    double held = 0;
    for (int rack = 0; rack < spread.length; rack++) {
      held += heldByRack(rack, spread, rate);
    }
    return held;
  }

  private double heldByRack(int rack, Bounds[] spread, double rate) {
    double held = heldBy(racks.brokersIn(rack), rate);
    return Math.max(spread[rack].floor(), Math.min(spread[rack].ceiling(), held));
  }

  private double heldBy(int[] brokers, double rate) {
    double held = 0;
    for (int broker : brokers) {
      held += Math.min(1, rate * weights[broker]);
    }
    return held;
  }

  /** The lowest number of replicas per unit of weight at which this many are held. */
  private static double rateFor(double replicas, DoubleUnaryOperator heldAt) {
    double low = 0;
    double high = 2 / Member.MIN_WEIGHT;
    for (int i = 0; i < BISECTIONS; i++) {
      double middle = (low + high) / 2;
      if (heldAt.applyAsDouble(middle) < replicas) {
        low = middle;
      } else {
        high = middle;
      }
    }
    return high;
  }
}
