package dev.gyre.ring;

import static dev.gyre.ring.Problem.contains;

import java.util.Arrays;
import java.util.function.IntBinaryOperator;
import java.util.stream.IntStream;

/**
 * Looks for replicas that allow even leaders, when the cheapest replicas did not.
 *
 * <p>Choosing both at once is not a flow problem, so the two sides take turns. In each round the
 * leaders are picked as if any broker could lead, with as few as possible where there is no
 * replica. The replicas then follow: once at any price, and once for a small reward. Each time the
 * same missing replica is asked for, the leaders pay more for it and the replicas earn more, until
 * one side gives way.
 *
 * <p>No plan can copy less than the first, which ignored leaders. Reaching that ends the search.
 */
final class Bargain {
  // What a leader costs on a broker that has no replica in the latest plan.
  private static final int HAD_A_REPLICA = 2;
  private static final int NEEDS_A_COPY = 4;

  /** A copy's cost in every other round, so that the ways without one are all tried. */
  private static final int LAST_RESORT = 1_000;

  // What a replica earns by staying, and by being under a wanted leader.
  private static final int STAYS = 16;
  private static final int IF_CHEAP = 1;
  private static final int AT_ANY_PRICE = 16 * STAYS;

  /** Rounds are counted in replicas placed, and not in time, so that the result is repeatable. */
  private static final int WORK = 50_000;

  private static final int MOST_ROUNDS = 400;

  /** A large cluster gets this many rounds whatever the work, until it has a fair plan. */
  private static final int ROUNDS_UNTIL_FAIR = 8;

  /** A fair plan is even, and copies one more than this many times the least, or fewer. */
  private static final double FAIR_COPIES = 1.05;

  private final Problem problem;
  private final Quota replicaQuota;
  private final Quota leaderQuota;
  private final int[][] before;
  private final long leastCopies;

  /** By partition: a broker for each time that it was wanted as leader and had no replica. */
  private final int[][] asked;

  private Plan best;

  Bargain(Problem problem, Quota replicaQuota, Quota leaderQuota, int[][] before, Plan first) {
    this.problem = problem;
    this.replicaQuota = replicaQuota;
    this.leaderQuota = leaderQuota;
    this.before = before;
    leastCopies = first.copies();
    asked = new int[problem.size()][0];
    best = first;
  }

  /** The most even plan found, and of those the cheapest. The first stays unless one is evener. */
  Plan settle() {
    int rounds = Math.min(MOST_ROUNDS, WORK / problem.replicas());
    Plan latest = best;
    for (int round = 0; round < Math.max(rounds, ROUNDS_UNTIL_FAIR); round++) {
      double enough = round < rounds ? leastCopies : FAIR_COPIES * leastCopies + 1;
      if (isEvenWithin(enough)) {
        break;
      }
      int[][] wanted = wantedLeaders(latest.brokers(), round % 2 == 0 ? NEEDS_A_COPY : LAST_RESORT);
      // Mending the first plan is much less work than placing afresh, and often enough.
      if (round == 0) {
        follow(latest.brokers(), wanted, AT_ANY_PRICE);
      }
      if (!isEvenWithin(enough)) {
        follow(before, wanted, AT_ANY_PRICE);
      }
      if (!isEvenWithin(enough)) {
        latest = follow(before, wanted, IF_CHEAP);
      }
    }
    return best;
  }

  private boolean isEvenWithin(double copies) {
    return best.strain() == 0 && best.copies() <= copies;
  }

  private int[][] wantedLeaders(int[][] held, int copyCost) {
    int[][] offers = new int[problem.size()][];
    Arrays.setAll(offers, p -> union(union(held[p], before[p]), asked[p]));
    IntBinaryOperator cost = (p, broker) -> leaderCost(held[p], p, broker, copyCost);
    int[][] wanted = new Picker(problem, leaderQuota, offers, held, cost).pickAnywhere(copyCost);
    for (int p = 0; p < wanted.length; p++) {
      if (!contains(held[p], wanted[p][0])) {
        asked[p] = IntStream.concat(IntStream.of(asked[p]), IntStream.of(wanted[p])).toArray();
      }
    }
    return wanted;
  }

  private int leaderCost(int[] held, int partition, int broker, int copyCost) {
    int cost = 0;
    if (!contains(held, broker)) {
      cost = contains(before[partition], broker) ? HAD_A_REPLICA : copyCost;
    }
    return cost + timesAsked(partition, broker);
  }

  private int timesAsked(int partition, int broker) {
    int times = 0;
    for (int earlier : asked[partition]) {
      times += earlier == broker ? 1 : 0;
    }
    return times;
  }

  /**
   * Moves the replicas {@code from} where they are, with this reward for each that is under a
   * wanted leader.
   */
  private Plan follow(int[][] from, int[][] wanted, int reward) {
    int[][] offers = new int[problem.size()][];
    Arrays.setAll(offers, p -> union(wanted[p], from[p]));
    IntBinaryOperator cost =
        (p, broker) ->
            -(contains(from[p], broker) ? STAYS : 0)
                - (broker == wanted[p][0] ? reward + timesAsked(p, broker) : 0);
    int[][] replicas = new Picker(problem, replicaQuota, offers, wanted, cost).pickAnywhere(0);
    Plan plan = Plan.lead(problem, leaderQuota, replicas, from == before ? before : wanted, before);
    if (plan.strain() < best.strain()
        || (plan.strain() == best.strain() && plan.copies() < best.copies())) {
      best = plan;
    }
    return plan;
  }

  private static int[] union(int[] some, int[] more) {
    int[] union = Arrays.copyOf(some, some.length + more.length);
    int count = some.length;
    for (int broker : more) {
      if (!contains(union, count, broker)) {
        union[count++] = broker;
      }
    }
    return Arrays.copyOf(union, count);
  }
}
