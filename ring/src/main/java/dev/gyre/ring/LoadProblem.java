package dev.gyre.ring;

import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.stream.IntStream;

/**
 * The traffic to divide among leaders, and what each choice costs. Numbers are those of {@link
 * Problem}.
 *
 * <p>Traffic that no choice can bring within a share counts as just filling it. Otherwise it would
 * be the peak of every choice, and hide how uneven the other brokers are.
 */
final class LoadProblem {
  /** The cost of a copy beyond its bytes. It is above that of changing every leader. */
  static final long COPY = 1 << 20;

  private static final long HANDOVER = 1;

  /** By broker. */
  final double[] share;

  /** By broker: what it leads whatever is chosen. */
  final double[] fixed;

  /** By partition. */
  final double[] rate;

  /** By partition: the leader that costs nothing. */
  final int[] home;

  /** By partition: the leaders that cost no copy. */
  final int[][] freeLeaders;

  final int[] hottestFirst;

  private final boolean[][] free;
  private final long[] logBytes;

  LoadProblem(Ring ring, ReplicaSets sets, List<Load> loads, double[] otherTraffic) {
    int size = loads.size();
    double total =
        loads.stream().mapToDouble(Load::bytesPerSecond).sum() + Arrays.stream(otherTraffic).sum();
    double perWeight =
        Math.max(1, total) / ring.members().stream().mapToDouble(Member::weight).sum();
    share = ring.members().stream().mapToDouble(member -> member.weight() * perWeight).toArray();
    double largest = Arrays.stream(share).max().orElse(0);
    fixed = new double[share.length];
    Arrays.setAll(fixed, broker -> Math.min(otherTraffic[broker], share[broker]));
    rate =
        loads.stream()
            .mapToDouble(load -> Math.min((double) load.bytesPerSecond(), largest))
            .toArray();
    logBytes = loads.stream().mapToLong(Load::logBytes).toArray();
    home = IntStream.range(0, size).map(sets::home).toArray();
    free = IntStream.range(0, size).mapToObj(sets::freeLeaders).toArray(boolean[][]::new);
    freeLeaders =
        Arrays.stream(free)
            .map(row -> IntStream.range(0, row.length).filter(broker -> row[broker]).toArray())
            .toArray(int[][]::new);
    hottestFirst = sorted(size, Comparator.comparingDouble(p -> -rate[p]));
  }

  long cost(int p, int leader) {
    if (leader == home[p]) {
      return 0;
    }
    return free[p][leader] ? HANDOVER : COPY + logBytes[p];
  }

  /** The numbers below {@code count}, in this order. */
  static int[] sorted(int count, Comparator<Integer> order) {
    return IntStream.range(0, count).boxed().sorted(order).mapToInt(i -> i).toArray();
  }
}
