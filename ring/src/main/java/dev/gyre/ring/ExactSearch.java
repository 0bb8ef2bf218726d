package dev.gyre.ring;

import java.util.Comparator;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Branch and bound over all choices of leaders. It is for few and large partitions, where a {@link
 * Descent} gets stuck. Its length is limited, so it is exact for about a dozen of them.
 */
final class ExactSearch {
  /** Peaks that are closer than this count as equally good. */
  static final double GRAIN = 0.005;

  private static final int MAX_PARTITIONS = 64;
  private static final int MAX_TRIES = 300_000;
  private static final double ROUNDING = 1e-9;

  private final LoadProblem problem;
  private final int[] leaders;

  /** By partition, cheapest first. */
  private final int[][] options;

  /** By broker: the traffic that it can still take. */
  private final double[] room;

  private int triesLeft = MAX_TRIES;
  private long bound;
  private boolean anyWillDo;
  private @Nullable Leadership found;

  private ExactSearch(LoadProblem problem, boolean mayCopy) {
    this.problem = problem;
    leaders = new int[problem.rate.length];
    room = new double[problem.share.length];
    options =
        IntStream.range(0, leaders.length)
            .mapToObj(
                p ->
                    IntStream.range(0, room.length)
                        .filter(broker -> mayCopy || problem.cost(p, broker) < LoadProblem.COPY)
                        .boxed()
                        .sorted(Comparator.comparingLong(broker -> problem.cost(p, broker)))
                        .mapToInt(broker -> broker)
                        .toArray())
            .toArray(int[][]::new);
  }

  /** Looks for a lower peak if the aim is not met, and then for a lower cost at that peak. */
  static Leadership improve(Leadership known, boolean mayCopy) {
    if (known.problem.rate.length > MAX_PARTITIONS) {
      return known;
    }
    Leadership best = known;
    var lowering = new ExactSearch(known.problem, mayCopy);
    lowering.anyWillDo = true;
    while (best.peak() > LoadPlacement.AIM + ROUNDING) {
      Leadership lower =
          lowering.within(Math.max(LoadPlacement.AIM, best.peak() - GRAIN), Long.MAX_VALUE);
      if (lower == null) {
        break;
      }
      best = lower;
    }
    Leadership cheaper =
        new ExactSearch(known.problem, mayCopy)
            .within(Math.max(LoadPlacement.AIM, best.peak() + ROUNDING), best.cost());
    return cheaper == null ? best : cheaper;
  }

  private @Nullable Leadership within(double level, long costBelow) {
    for (int broker = 0; broker < room.length; broker++) {
      room[broker] = level * problem.share[broker] - problem.fixed[broker];
    }
    bound = costBelow;
    found = null;
    choose(0, 0);
    return found;
  }

  private void choose(int depth, long cost) {
    if (depth == leaders.length) {
      found = new Leadership(problem, leaders);
      bound = anyWillDo ? 0 : cost;
      return;
    }
    if (!mayFit(depth)) {
      return;
    }
    int p = problem.hottestFirst[depth];
    for (int broker : options[p]) {
      long next = cost + problem.cost(p, broker);
      if (next >= bound || triesLeft-- <= 0) {
        return;
      }
      double before = room[broker];
      if (before >= problem.rate[p]) {
        leaders[p] = broker;
        room[broker] = before - problem.rate[p];
        choose(depth + 1, next);
        room[broker] = before;
      }
    }
  }

  /**
   * The hottest partitions that are left need places of at least the size of the last of them. This
   * ends most hopeless branches, such as 13 like partitions on 6 brokers with room for two each.
   */
  private boolean mayFit(int depth) {
    for (int last = depth; last < leaders.length; last++) {
      double size = problem.rate[problem.hottestFirst[last]];
      int lacking = last - depth + 1;
      for (int broker = 0; size > 0 && broker < room.length && lacking > 0; broker++) {
        lacking -= (int) Math.min(lacking, room[broker] / size);
      }
      if (size > 0 && lacking > 0) {
        return false;
      }
    }
    return true;
  }
}
