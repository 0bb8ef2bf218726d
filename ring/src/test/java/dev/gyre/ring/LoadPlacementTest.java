package dev.gyre.ring;

import static dev.gyre.ring.Cluster.equalBrokers;
import static dev.gyre.ring.Cluster.topic;
import static dev.gyre.ring.Workload.GB;
import static org.assertj.core.api.Assertions.assertThat;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.TreeMap;
import net.jqwik.api.Arbitraries;
import net.jqwik.api.Arbitrary;
import net.jqwik.api.Example;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.PropertyDefaults;
import net.jqwik.api.Provide;
import net.jqwik.api.Tag;

@PropertyDefaults(tries = 40)
class LoadPlacementTest {
  @Provide
  Arbitrary<Long> seeds() {
    return Arbitraries.randomValue(Random::nextLong);
  }

  @Property(seed = "1", tries = 20)
  void zipfKeysEndEvenAndNoiseMovesNothing(@ForAll("seeds") long seed) {
    var random = new Random(seed);
    Workload zipf = Workload.zipf(random, 16 + (random.nextBoolean() ? 0 : random.nextInt(17)), 6);
    var placed = zipf.byLoad(zipf.byCount());
    Workload again = zipf.withNoise(random, 0.03);

    assertThat(zipf.peak(placed)).isLessThanOrEqualTo(1.15);
    assertThat(Reading.isNoise(zipf.readings(placed, again))).isTrue();
    assertThat(zipf.byLoad(placed)).isEqualTo(placed);
  }

  @Tag("long")
  @Property(seed = "2", tries = 1000)
  void zipfKeysEndEvenInManyMoreCases(@ForAll("seeds") long seed) {
    zipfKeysEndEvenAndNoiseMovesNothing(seed);
  }

  @Property(seed = "3")
  void racksHoldThroughAChangeAndPlacingAgainChangesNothing(@ForAll("seeds") long seed) {
    var random = new Random(seed);
    Cluster before = Cluster.random(random, 12, 40, true);
    Workload after = Workload.skewed(before.afterJoinOrLeave(random), random);
    Cluster cluster = after.cluster();
    var current = before.place(Map.of());

    var placed = after.byLoad(current);
    var mended = LoadPlacement.mend(cluster.ring(), cluster.counts(), current);

    cluster.assertApart(placed);
    cluster.assertApart(mended);
    assertThat(after.byLoad(placed)).isEqualTo(placed);
    assertThat(LoadPlacement.mend(cluster.ring(), cluster.counts(), placed)).isEqualTo(placed);
    assertThat(after.copied(current, mended))
        .isLessThanOrEqualTo(after.copied(current, cluster.place(current)));
  }

  @Property(seed = "4", tries = 150)
  void noChoiceOfLeadersIsAsEvenForFewerBytesOrMuchMoreEven(@ForAll("seeds") long seed) {
    var random = new Random(seed);
    Ring ring = equalBrokers(3).with(new Member(0, "", 1 + random.nextInt(2)));
    var cluster = new Cluster(ring, topic("t", 7, 1 + random.nextInt(2)));
    Map<PartitionId, Load> loads = new TreeMap<>();
    for (PartitionId partition : cluster.counts().keySet()) {
      loads.put(partition, new Load(100 + random.nextInt(200), (1 + random.nextInt(100)) * GB));
    }
    var workload = new Workload(cluster, loads);
    var before = workload.byCount();
    var after = workload.byLoad(before);
    double peak = workload.peak(after);
    long copied = workload.copied(before, after);

    for (int choice = 0; choice < Math.pow(3, loads.size()); choice++) {
      Map<PartitionId, List<Integer>> other = new HashMap<>();
      for (PartitionId partition : loads.keySet()) {
        other.put(partition, List.of(choice / (int) Math.pow(3, partition.index()) % 3));
      }
      if (workload.peak(other) <= Math.max(peak, LoadPlacement.AIM)) {
        assertThat(workload.copied(before, other)).isGreaterThanOrEqualTo(copied);
        assertThat(peak).isLessThan(Math.max(LoadPlacement.TOLERANCE, workload.peak(other) + 0.03));
      }
    }
  }

  @Property(seed = "5", tries = 10)
  void aNewcomerTakesItsShareByWeightAndThenNoiseIsTolerated(@ForAll("seeds") long seed) {
    var random = new Random(seed);
    var old = new Cluster(equalBrokers(6), topic("t", 200, 3));
    var grown = new Cluster(old.ring().with(new Member(6, "", 2)), old.counts());
    Workload workload = Workload.skewed(grown, random);
    var before = old.place(Map.of());

    var after = workload.byLoad(before);

    assertThat(workload.peak(after)).isLessThanOrEqualTo(LoadPlacement.AIM + 1e-9);
    assertThat(workload.copied(before, after))
        .isLessThan(workload.copied(before, grown.place(before)) / 10);
    assertThat(workload.withNoise(random, 0.04).byLoad(after)).isEqualTo(after);
  }

  @Example
  void aSwapEvensOutWhatNoSingleMoveCan() {
    Workload workload = Workload.of(equalBrokers(2), 2, 60, 60, 40, 40);
    var before = rows(List.of(List.of(0, 1), List.of(0, 1), List.of(1, 0), List.of(1, 0)));

    assertThat(workload.peak(workload.byLoad(before))).isEqualTo(1);
  }

  @Example
  void aPartitionThatIsTooHotGetsABrokerToItselfAndTheOthersAreStillEvenedOut() {
    Workload workload = Workload.of(equalBrokers(3), 3, 500, 100, 100, 100, 100);
    List<Integer> second = List.of(1, 2, 0);
    var after = workload.byLoad(rows(List.of(List.of(0, 1, 2), second, second, second, second)));

    assertThat(after.values().stream().map(brokers -> brokers.get(0)))
        .containsExactlyInAnyOrder(0, 1, 1, 1, 2);
  }

  @Example
  void otherTrafficCounts() {
    Workload workload = Workload.of(equalBrokers(2), 2, 50, 50);
    Cluster cluster = workload.cluster();

    var after =
        LoadPlacement.place(
            cluster.ring(),
            cluster.counts(),
            workload.byCount(),
            workload.loads(),
            Map.of(0, 100.0));

    assertThat(after.values()).containsOnly(List.of(1, 0));
  }

  @Example
  void aShiftBetweenBrokersOrWithinThemIsNoNoiseButGrowthIs() {
    assertThat(Reading.isNoise(List.of(new Reading(0, 50, 101), new Reading(1, 50, 99)))).isTrue();
    assertThat(Reading.isNoise(List.of(new Reading(0, 50, 54), new Reading(1, 50, 46)))).isFalse();
    assertThat(Reading.isNoise(List.of(new Reading(0, 50, 70), new Reading(0, 50, 30)))).isFalse();
  }

  private static Map<PartitionId, List<Integer>> rows(List<List<Integer>> brokers) {
    Map<PartitionId, List<Integer>> rows = new HashMap<>();
    brokers.forEach(row -> rows.put(new PartitionId("t", rows.size()), row));
    return rows;
  }
}
