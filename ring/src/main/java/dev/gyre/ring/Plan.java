package dev.gyre.ring;

/**
 * Replicas, and the best leaders that they allow.
 *
 * @param brokers by partition, the leader first
 * @param strain how far the leaders are outside their bounds: 0 when all are within
 * @param copies the replicas that are not where they were before
 */
@SuppressWarnings("ArrayRecordComponent") // Never compared, and too large to box.
record Plan(int[][] brokers, long strain, long copies) {
  /** Proving that no choice changes fewer leaders takes long, so larger clusters go without. */
  private static final int MOST_PARTITIONS_FOR_FEWEST_CHANGES = 10_000;

  /** Picks leaders among the replicas, changing few from the first of each row of {@code led}. */
  static Plan lead(
      Problem problem, Quota leaderQuota, int[][] replicas, int[][] led, int[][] before) {
    int stays = problem.size() <= MOST_PARTITIONS_FOR_FEWEST_CHANGES ? -1 : 0;
    var picker =
        new Picker(
            problem, leaderQuota, replicas, led, (p, b) -> b == Problem.first(led[p]) ? stays : 0);
    int[][] brokers = Problem.ordered(picker.pickAmongOffers(), replicas, before);
    return new Plan(brokers, picker.strain(), Problem.missing(before, replicas));
  }
}
