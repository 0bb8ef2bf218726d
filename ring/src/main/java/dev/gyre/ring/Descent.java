package dev.gyre.ring;

import java.util.Arrays;
import java.util.Comparator;
import org.jspecify.annotations.Nullable;

/**
 * Relieves the busiest broker again and again, by the move or swap that gains most for its cost.
 * Each step lowers the higher level of its two brokers, so no choice comes round twice.
 */
final class Descent {
  private static final int MAX_STEPS = 10_000;

  /** Only a broker's hottest partitions are swapped. Smaller ones fit somewhere by themselves. */
  private static final int MAX_SWAPPED = 16;

  /** In levels. Less is not worth a step. */
  private static final double LEAST_RELIEF = 1e-5;

  private static final double LEAST_SPREAD = 1e-3;
  private static final int NOTHING = -1;

  private final LoadProblem problem;
  private final Leadership now;
  private final boolean mayCopy;

  /** Partition {@code p} goes to a broker, which gives {@code back} in return, or nothing. */
  private record Step(int p, int to, int back, boolean copies, double worth) {}

  private Descent(Leadership start, boolean mayCopy) {
    problem = start.problem;
    now = new Leadership(problem, start.leaders());
    this.mayCopy = mayCopy;
  }

  /** Goes on until the aim is met, or no step helps. */
  static Leadership from(Leadership start, boolean mayCopy) {
    var descent = new Descent(start, mayCopy);
    descent.descend();
    descent.takeBackNeedless();
    return descent.now;
  }

  private void descend() {
    for (int steps = 0; steps < MAX_STEPS && now.peak() > LoadPlacement.AIM; steps++) {
      Step step = bestStep();
      if ((step == null || step.copies) && spread()) {
        continue;
      }
      if (step == null) {
        return;
      }
      if (step.back != NOTHING) {
        now.hand(step.back, now.leaderOf(step.p));
      }
      now.hand(step.p, step.to);
    }
  }

  private @Nullable Step bestStep() {
    int[] brokers = now.idlestFirst();
    int busiest = brokers[brokers.length - 1];
    int[] led =
        Arrays.stream(problem.hottestFirst).filter(p -> now.leaderOf(p) == busiest).toArray();
    double needed = now.excess(LoadPlacement.AIM) / problem.share[busiest];
    Step best = null;
    for (int p : led) {
      for (int to : brokers) {
        best = better(best, p, to, NOTHING, needed);
      }
    }
    if (best != null && !best.copies) {
      return best;
    }
    for (int i = 0; i < Math.min(led.length, MAX_SWAPPED); i++) {
      for (int back : problem.hottestFirst) {
        best = better(best, led[i], now.leaderOf(back), back, needed);
      }
    }
    return best;
  }

  /** Relief beyond what is {@code needed} does not count, so it buys no larger copy. */
  private @Nullable Step better(@Nullable Step best, int p, int to, int back, double needed) {
    int from = now.leaderOf(p);
    double relief = relief(from, to, problem.rate[p] - (back == NOTHING ? 0 : problem.rate[back]));
    if (relief < LEAST_RELIEF) {
      return best;
    }
    long cost = extraCost(p, to) + (back == NOTHING ? 0 : extraCost(back, from));
    boolean copies = cost >= LoadProblem.COPY / 2;
    double worth = Math.min(relief, needed) / Math.max(1, cost);
    return (mayCopy || !copies) && (best == null || worth > best.worth)
        ? new Step(p, to, back, copies, worth)
        : best;
  }

  /** Evens out the other brokers without a copy, which may make room where the busiest needs it. */
  private boolean spread() {
    boolean changed = false;
    for (int p : problem.hottestFirst) {
      for (int to : problem.freeLeaders[p]) {
        if (relief(now.leaderOf(p), to, problem.rate[p]) >= LEAST_SPREAD) {
          now.hand(p, to);
          changed = true;
        }
      }
    }
    return changed;
  }

  /** Later steps can make an earlier one needless. */
  private void takeBackNeedless() {
    double limit = Math.max(LoadPlacement.AIM, now.peak());
    int[] dearestFirst =
        LoadProblem.sorted(problem.rate.length, Comparator.comparingLong(p -> -now.costOf(p)));
    for (long before = Long.MAX_VALUE; now.cost() < before; ) {
      before = now.cost();
      for (int p : dearestFirst) {
        for (int to : problem.freeLeaders[p]) {
          if (extraCost(p, to) < 0 && now.level(to, problem.rate[p]) <= limit) {
            now.hand(p, to);
          }
        }
      }
    }
  }

  /** How far below the giver's level both brokers are, once this much traffic has gone over. */
  private double relief(int from, int to, double rate) {
    return now.level(from, 0) - Math.max(now.level(from, -rate), now.level(to, rate));
  }

  private long extraCost(int p, int to) {
    return problem.cost(p, to) - now.costOf(p);
  }
}
