package dev.gyre.ring;

import static dev.gyre.ring.Cluster.topic;
import static org.assertj.core.api.Assertions.assertThat;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** 100,000 partitions on 200 brokers, where no exact solver can follow. */
@Tag("long")
class LargeClusterTest {
  @ParameterizedTest(name = "{0} topics, {1} racks, weights up to {2}, {3} to 3 replicas")
  @CsvSource({
    "1, 0, 1, 3",
    "1, 3, 4, 3",
    "100, 5, 4, 3",
    "100, 3, 4, 1",
    "1000, 3, 4, 3",
    "10000, 0, 4, 3",
    "10000, 3, 1, 3",
    "10000, 2, 4, 1"
  })
  void staysBalancedAndCopiesLittle(int topics, int racks, int heaviest, int fewestReplicas) {
    var random = new Random(1);
    List<Member> members =
        IntStream.range(0, 200)
            .mapToObj(
                id ->
                    new Member(
                        id, racks == 0 ? "" : "r" + id % racks, 1 + random.nextInt(heaviest)))
            .toList();
    Map<PartitionId, Integer> counts = new HashMap<>();
    for (int t = 0; t < topics; t++) {
      counts.putAll(topic("t" + t, 100_000 / topics, 3 - t % (4 - fewestReplicas)));
    }
    var whole = new Cluster(Ring.of(1, Ring.DEFAULT_VNODES, members), counts);
    var smaller = new Cluster(whole.ring().without(7), counts);
    var half = new Cluster(Ring.of(1, Ring.DEFAULT_VNODES, members.subList(0, 100)), counts);

    var placed = settled(whole, settled(half, Map.of()));
    var left = settled(smaller, placed);
    var joined = settled(whole, left);

    assertThat(Simulation.moved(placed, left)).isLessThanOrEqualTo(bar(smaller, placed));
    assertThat(Simulation.moved(left, joined)).isLessThanOrEqualTo(bar(whole, left));
  }

  private static Map<PartitionId, List<Integer>> settled(
      Cluster cluster, Map<PartitionId, List<Integer>> current) {
    var placed = cluster.place(current);
    cluster.assertBalanced(placed);
    assertThat(cluster.place(placed).equals(placed)).as("placing again changes nothing").isTrue();
    return placed;
  }

  /**
   * 1.05 times a number that the optimum cannot be under, plus one. Every replica that a broker is
   * short of must be copied, and so must every replica that a broker has to give up.
   */
  private static long bar(Cluster cluster, Map<PartitionId, List<Integer>> current) {
    Map<PartitionId, List<Integer>> onRing = new HashMap<>();
    current.forEach(
        (p, ids) ->
            onRing.put(p, ids.stream().filter(id -> cluster.ring().indexOf(id) >= 0).toList()));
    int brokers = cluster.ring().members().size();
    long[] shortInTopics = new long[brokers];
    long[] overInTopics = new long[brokers];
    for (Cluster topic : cluster.topics()) {
      int[][] room = topic.roomInTopic();
      int[] held = topic.replicas(onRing);
      for (int b = 0; b < brokers; b++) {
        shortInTopics[b] += Math.max(0, room[b][0] - held[b]);
        overInTopics[b] += Math.max(0, held[b] - room[b][1]);
      }
    }
    double[] shares = cluster.replicaShares();
    int[] held = cluster.replicas(onRing);
    long gained = 0;
    long givenUp = Simulation.moved(onRing, current);
    for (int b = 0; b < brokers; b++) {
      gained += Math.max(shortInTopics[b], Cluster.floor(shares[b]) - held[b] + overInTopics[b]);
      givenUp += Math.max(overInTopics[b], held[b] + shortInTopics[b] - Cluster.ceiling(shares[b]));
    }
    return (long) (1.05 * Math.max(gained, givenUp)) + 1;
  }
}
