package dev.gyre.ring;

import static dev.gyre.ring.Cluster.equalBrokers;
import static dev.gyre.ring.Cluster.topic;
import static dev.gyre.ring.RingTest.assertRefused;
import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.IntStream;
import net.jqwik.api.Arbitraries;
import net.jqwik.api.Arbitrary;
import net.jqwik.api.Example;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.PropertyDefaults;
import net.jqwik.api.Provide;
import net.jqwik.api.Tag;

@PropertyDefaults(tries = 200)
class PlacementTest {
  @Provide
  Arbitrary<Long> seeds() {
    return Arbitraries.randomValue(Random::nextLong);
  }

  @Property(seed = "1")
  void staysBalancedThroughJoinsLeavesAndNewWeights(@ForAll("seeds") long seed) {
    var random = new Random(seed);
    assertBalancedAndSettled(Cluster.random(random, 16, 40, random.nextBoolean()), random);
  }

  @Property(seed = "2", tries = 12)
  void staysBalancedOnHundredsOfBrokers(@ForAll("seeds") long seed) {
    var random = new Random(seed);
    assertBalancedAndSettled(Cluster.random(random, 200, 1_000, random.nextBoolean()), random);
  }

  @Tag("long")
  @Property(seed = "6", tries = 25)
  void staysBalancedOnTensOfThousandsOfPartitions(@ForAll("seeds") long seed) {
    var random = new Random(seed);
    assertBalancedAndSettled(Cluster.random(random, 200, 16_666, random.nextBoolean()), random);
  }

  @Tag("long")
  @Property(seed = "7", tries = 10_000)
  void staysBalancedWhereFewPartitionsLeaveLittleChoice(@ForAll("seeds") long seed) {
    var random = new Random(seed);
    assertBalancedAndSettled(Cluster.random(random, 12, 8, true), random);
  }

  private static void assertBalancedAndSettled(Cluster first, Random random) {
    Cluster cluster = first;
    Map<PartitionId, List<Integer>> placed = Map.of();
    for (int change = 0; change < 4; change++) {
      placed = cluster.place(placed);
      cluster.assertBalanced(placed);
      assertThat(cluster.place(placed)).isEqualTo(placed);
      cluster = change == 1 ? cluster.afterNewWeight(random) : cluster.afterJoinOrLeave(random);
    }
  }

  @Property(seed = "3")
  void recoversFromAnyAssignment(@ForAll("seeds") long seed) {
    var random = new Random(seed);
    var cluster = Cluster.random(random, 12, 24, true);
    var placed = cluster.place(anyAssignment(cluster, random));
    cluster.assertBalanced(placed);
    assertThat(cluster.place(placed)).isEqualTo(placed);
  }

  /** Too few replicas and too many, repeated brokers, shared racks, and brokers off the ring. */
  private static Map<PartitionId, List<Integer>> anyAssignment(Cluster cluster, Random random) {
    Map<PartitionId, List<Integer>> current = new HashMap<>();
    for (PartitionId partition : cluster.counts().keySet()) {
      current.put(partition, random.ints(random.nextInt(6), 0, 8).mapToObj(i -> 3 * i).toList());
    }
    return current;
  }

  @Property(seed = "5", tries = 100)
  void theOrderOfMapsAndMembersDoesNotMatter(@ForAll("seeds") long seed) {
    var random = new Random(seed);
    var cluster = Cluster.random(random, 12, 24, true);
    var current = anyAssignment(cluster, random);
    List<Member> members = new ArrayList<>(cluster.ring().members());
    Collections.shuffle(members, random);
    Ring ring = Ring.of(1, cluster.ring().vnodesPerWeight(), members);
    var counts = shuffled(cluster.counts(), random);
    var placed = cluster.place(current);
    assertThat(Placement.place(ring, counts, shuffled(current, random))).isEqualTo(placed);
    assertThat(
            Placement.placeNew(
                ring, shuffled(topic("new", 7, 1), random), shuffled(placed, random)))
        .isEqualTo(Placement.placeNew(cluster.ring(), topic("new", 7, 1), placed));
  }

  private static <V> Map<PartitionId, V> shuffled(Map<PartitionId, V> map, Random random) {
    List<PartitionId> keys = new ArrayList<>(map.keySet());
    Collections.shuffle(keys, random);
    Map<PartitionId, V> shuffled = new LinkedHashMap<>();
    keys.forEach(key -> shuffled.put(key, map.get(key)));
    return shuffled;
  }

  @Example
  void aLeaversLoadSpreadsOverAllTheOthers() {
    var cluster = new Cluster(equalBrokers(10), topic("t", 900, 3));
    var before = cluster.place(Map.of());
    var smaller = new Cluster(cluster.ring().without(4), cluster.counts());
    var after = smaller.place(before);
    assertThat(cluster.replicas(before)).containsOnly(270);
    assertThat(smaller.replicas(after)).containsOnly(300);
    assertThat(smaller.leaders(after)).containsOnly(100);
    assertThat(Simulation.moved(before, after)).isEqualTo(270);
  }

  @Example
  void aNewcomerAmongAHundredThousandPartitionsTakesOnlyItsShare() {
    Map<PartitionId, Integer> counts = new HashMap<>();
    IntStream.range(0, 100).forEach(t -> counts.putAll(topic("t" + t, 1_000, 3)));
    var before = new Cluster(equalBrokers(199), counts).place(Map.of());
    var grown = new Cluster(equalBrokers(200), counts);
    var after = grown.place(before);
    grown.assertBalanced(after);
    assertThat(Simulation.moved(before, after)).isEqualTo(1_500);
  }

  @Example
  void theRingDecidesWhereNoBoundDoes() {
    Ring ring = equalBrokers(8);
    for (PartitionId partition : topic("t", 50, 3).keySet()) {
      assertThat(Placement.place(ring, Map.of(partition, 3), Map.of()).get(partition))
          .containsExactlyInAnyOrderElementsOf(ring.clockwise(partition).subList(0, 3));
    }
  }

  @Example
  void leadersFollowWeightsEvenWhenEveryBrokerHoldsEverything() {
    var cluster = new Cluster(equalBrokers(3).with(new Member(2, "", 2)), topic("t", 12, 3));
    assertThat(cluster.leaders(cluster.place(Map.of()))).containsExactly(3, 3, 6);
  }

  @Example
  void aChangeOfReplicaCountKeepsTheLeadersAndCopiesOnlyWhatIsMissing() {
    Ring ring = equalBrokers(6);
    var one = Placement.place(ring, topic("t", 60, 1), Map.of());
    var three = Placement.place(ring, topic("t", 60, 3), one);
    var two = Placement.place(ring, topic("t", 60, 2), three);
    assertThat(Simulation.moved(one, three)).isEqualTo(120);
    assertThat(Simulation.moved(three, two)).isZero();
    one.forEach((partition, ids) -> assertThat(three.get(partition)).startsWith(ids.get(0)));
  }

  @Example
  void placesNothingOnAnEmptyRing() {
    assertThat(Placement.place(equalBrokers(0), Map.of(), Map.of())).isEmpty();
    assertThat(
            Placement.placeNew(
                equalBrokers(0), Map.of(), Map.of(new PartitionId("t", 0), List.of(1))))
        .isEmpty();
  }

  @Example
  void refusesWhatCannotBePlaced() {
    Ring ring = equalBrokers(2);
    assertRefused(() -> Placement.place(ring, topic("t", 1, 3), Map.of()), "the ring has 2");
    assertRefused(
        () -> Placement.place(ring, topic("t", 1, 0), Map.of()), "t/0 a replica count of 0");
    assertRefused(() -> Placement.place(equalBrokers(40), topic("t", 1, 33), Map.of()), "1 to 32");
    assertRefused(
        () -> Placement.place(ring, topic("t", 40_000, 30), Map.of()), "1200000 replicas");
  }
}
