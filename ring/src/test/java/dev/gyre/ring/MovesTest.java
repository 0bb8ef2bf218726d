package dev.gyre.ring;

import static dev.gyre.ring.Cluster.equalBrokers;
import static dev.gyre.ring.Cluster.topic;
import static dev.gyre.ring.Simulation.moved;
import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Stream;
import net.jqwik.api.Arbitraries;
import net.jqwik.api.Arbitrary;
import net.jqwik.api.Example;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.Provide;
import net.jqwik.api.Tag;

/** How much a rebalance copies, and to where. */
class MovesTest {
  @Provide
  Arbitrary<Long> seeds() {
    return Arbitraries.randomValue(Random::nextLong);
  }

  @Property(seed = "1", tries = 100)
  void aJoinOrLeaveCopiesNearTheOptimum(@ForAll("seeds") long seed) {
    assertJoinOrLeaveNearOptimum(new Random(seed), 8, 6);
  }

  @Tag("long")
  @Property(seed = "2", tries = 1_000)
  void aJoinOrLeaveCopiesNearTheOptimumOfManyMoreClusters(@ForAll("seeds") long seed) {
    assertJoinOrLeaveNearOptimum(new Random(seed), 10, 8);
  }

  private static void assertJoinOrLeaveNearOptimum(Random random, int brokers, int partitions) {
    var cluster = Cluster.random(random, brokers, partitions, random.nextInt(4) > 0);
    var before = cluster.place(Map.of());
    var changed = cluster.afterJoinOrLeave(random);
    var after = changed.place(before);
    changed.assertBalanced(after);
    long fewest = ExactSolver.fewestCopies(changed, before);
    assertThat(moved(before, after)).isBetween(fewest, (long) (1.05 * fewest) + 1);
  }

  /** Here the replicas are even as they are, and only the leaders' bounds demand a copy. */
  @Example
  void aReplicaMovesWhereNoChoiceOfLeadersIsEven() {
    Map<PartitionId, List<Integer>> current =
        Map.of(
            new PartitionId("a", 0), List.of(0),
            new PartitionId("b", 0), List.of(0),
            new PartitionId("c", 0), List.of(1, 2),
            new PartitionId("d", 0), List.of(2, 3));
    Map<PartitionId, Integer> counts = new HashMap<>();
    current.forEach((partition, ids) -> counts.put(partition, ids.size()));
    var cluster = new Cluster(equalBrokers(4), counts);
    var placed = cluster.place(current);
    cluster.assertBalanced(placed);
    assertThat(moved(current, placed)).isOne();
    assertThat(ExactSolver.fewestCopies(cluster, current)).isOne();
  }

  /** Some ways to drop the spare replicas leave a broker nothing to lead. */
  @Example
  void dropsTheReplicasThatLeaveEvenLeadersPossible() {
    Map<PartitionId, List<Integer>> current = new TreeMap<>();
    current.put(new PartitionId("a", 0), List.of(3, 1));
    current.put(new PartitionId("a", 1), List.of(0, 1));
    current.put(new PartitionId("b", 0), List.of(3));
    current.put(new PartitionId("b", 1), List.of(1));
    current.put(new PartitionId("c", 0), List.of(2));
    current.put(new PartitionId("d", 0), List.of(1, 2, 0));
    current.put(new PartitionId("d", 1), List.of(0, 2, 3));
    current.put(new PartitionId("d", 2), List.of(2, 0, 3));
    Map<PartitionId, Integer> counts = new TreeMap<>();
    current.keySet().forEach(p -> counts.put(p, p.topic().equals("d") ? 3 : 1));
    var cluster = new Cluster(equalBrokers(4), counts);
    var placed = cluster.place(current);
    cluster.assertBalanced(placed);
    assertThat(moved(current, placed)).isZero();
  }

  @Property(seed = "3", tries = 300)
  void planningAgainHalfWayCopiesNoMoreThanWasLeft(@ForAll("seeds") long seed) {
    var random = new Random(seed);
    var cluster = Cluster.random(random, 20, 60, random.nextBoolean());
    var before = cluster.place(Map.of());
    var changed = cluster.afterJoinOrLeave(random).afterJoinOrLeave(random);
    var target = changed.place(before);
    Map<PartitionId, List<Integer>> halfWay = new HashMap<>();
    target.forEach(
        (partition, ids) -> {
          List<Integer> old = before.get(partition);
          List<Integer> both = Stream.concat(old.stream(), ids.stream()).distinct().toList();
          halfWay.put(partition, List.of(old, both, ids).get(random.nextInt(3)));
        });
    var again = changed.place(halfWay);
    changed.assertBalanced(again);
    assertThat(moved(halfWay, again)).isLessThanOrEqualTo(moved(halfWay, target) + 1);
  }

  @Property(seed = "4", tries = 300)
  void loweringAReplicaCountCopiesOnlyWhatABoundDemands(@ForAll("seeds") long seed) {
    var random = new Random(seed);
    var cluster = Cluster.random(random, 8, 6, random.nextBoolean());
    var before = cluster.place(Map.of());
    Map<PartitionId, Integer> counts = new TreeMap<>(cluster.counts());
    cluster.topics().get(0).counts().forEach((p, n) -> counts.put(p, Math.max(1, n - 1)));
    var lowered = new Cluster(cluster.ring(), counts);
    var after = lowered.place(before);
    lowered.assertBalanced(after);
    if (moved(before, after) > 0) {
      assertThat(moved(before, after)).isEqualTo(ExactSolver.fewestCopies(lowered, before));
    }
  }

  @Example
  void loweringAReplicaCountKeepsNearlyEveryLeader() {
    var before = Placement.place(equalBrokers(10), topic("t", 1_000, 3), Map.of());
    var after = Placement.place(equalBrokers(10), topic("t", 1_000, 2), before);
    assertThat(moved(before, after)).isZero();
    assertThat(before.keySet())
        .filteredOn(p -> !before.get(p).get(0).equals(after.get(p).get(0)))
        .hasSizeLessThan(20);
  }

  /**
   * With as many racks as replicas, only the leaver's rack is eligible. Otherwise all brokers are.
   */
  @Property(seed = "5", tries = 100)
  void aLeaversReplicasGoToEveryEligibleBroker(@ForAll("seeds") long seed) {
    var random = new Random(seed);
    int racks = List.of(0, 3, 5).get(random.nextInt(3));
    List<Member> members = new ArrayList<>();
    for (int id = (2 + random.nextInt(4)) * (racks == 0 ? 4 : racks) - 1; id >= 0; id--) {
      members.add(new Member(id, racks == 0 ? "" : "rack" + id % racks, 2 + random.nextInt(2)));
    }
    var cluster = new Cluster(Ring.of(1, 64, members), topic("t", 1_500, 3));
    var before = cluster.place(Map.of());
    int leaver = random.nextInt(members.size());
    var smaller = new Cluster(cluster.ring().without(leaver), cluster.counts());
    var after = smaller.place(before);

    Set<Integer> heirs = new HashSet<>();
    before.forEach(
        (partition, old) -> {
          if (old.contains(leaver)) {
            after.get(partition).stream().filter(id -> !old.contains(id)).forEach(heirs::add);
          }
        });
    List<Integer> eligible =
        smaller.ring().members().stream()
            .map(Member::id)
            .filter(id -> racks != 3 || id % racks == leaver % racks)
            .toList();
    assertThat(heirs).containsExactlyInAnyOrderElementsOf(eligible);
    smaller.assertBalanced(after);
  }
}
