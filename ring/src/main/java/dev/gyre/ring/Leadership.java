package dev.gyre.ring;

import java.util.Comparator;
import java.util.stream.IntStream;

/** A choice of leaders, and the traffic that it gives each broker. A search changes it in place. */
final class Leadership {
  final LoadProblem problem;
  private final int[] leaders;
  private final double[] traffic;

  /** The choice that costs nothing. */
  Leadership(LoadProblem problem) {
    this(problem, problem.home);
  }

  Leadership(LoadProblem problem, int[] leaders) {
    this.problem = problem;
    this.leaders = leaders.clone();
    traffic = problem.fixed.clone();
    for (int p = 0; p < leaders.length; p++) {
      traffic[leaders[p]] += problem.rate[p];
    }
  }

  int[] leaders() {
    return leaders.clone();
  }

  int leaderOf(int p) {
    return leaders[p];
  }

  void hand(int p, int broker) {
    traffic[leaders[p]] -= problem.rate[p];
    traffic[broker] += problem.rate[p];
    leaders[p] = broker;
  }

  /** The broker's traffic over its share, if it led this much more. */
  double level(int broker, double more) {
    return (traffic[broker] + more) / problem.share[broker];
  }

  /** The level of the busiest broker. */
  double peak() {
    return brokers().mapToDouble(broker -> level(broker, 0)).max().orElse(0);
  }

  /** The traffic that brokers lead above this level. */
  double excess(double level) {
    return brokers().mapToDouble(b -> Math.max(0, traffic[b] - level * problem.share[b])).sum();
  }

  int[] idlestFirst() {
    return LoadProblem.sorted(traffic.length, Comparator.comparingDouble(b -> level(b, 0)));
  }

  long cost() {
    return IntStream.range(0, leaders.length).mapToLong(this::costOf).sum();
  }

  long costOf(int p) {
    return problem.cost(p, leaders[p]);
  }

  private IntStream brokers() {
    return IntStream.range(0, traffic.length);
  }
}
