package dev.gyre.ring;

import static dev.gyre.ring.Cluster.equalBrokers;
import static dev.gyre.ring.Cluster.topic;
import static org.assertj.core.api.Assertions.assertThat;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import net.jqwik.api.Example;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.IntRange;

class NewTopicTest {
  private final Map<PartitionId, List<Integer>> existing = new HashMap<>();

  @Property(seed = "1", tries = 200)
  void equalBrokersStayBalancedTopicAfterTopic(
      @ForAll @IntRange(min = 1, max = 12) int brokers, @ForAll long seed) {
    var random = new Random(seed);
    Ring ring = equalBrokers(brokers);
    existing.clear();
    for (int t = 0; t < 15; t++) {
      createAny(ring, "t" + t, random);
      whole(ring).assertBalanced(existing);
    }
  }

  @Property(seed = "2", tries = 200)
  void withRacksAndWeightsEachTopicIsEvenAndTheTotalsStayClose(@ForAll long seed) {
    var random = new Random(seed);
    Ring ring = Cluster.random(random, 12, 1, false).ring();
    existing.clear();
    for (int t = 0; t < 15; t++) {
      createAny(ring, "t" + t, random);
      Cluster whole = whole(ring);
      Cluster.assertWithin(3, "replicas", whole.replicas(existing), whole.replicaShares());
      Cluster.assertWithin(3, "leaders", whole.leaders(existing), whole.leaderShares());
    }
  }

  @Example
  void twelveSinglePartitionsEndFourOnEachOfThreeBrokers() {
    Ring ring = equalBrokers(3);
    for (int t = 0; t < 12; t++) {
      create(ring, topic("t" + t, 1, 1));
    }
    assertThat(whole(ring).replicas(existing)).containsExactly(4, 4, 4);
  }

  @Example
  void topicsPlacedInOneCallEvenEachOtherOut() {
    Map<PartitionId, Integer> counts = new HashMap<>();
    for (int t = 0; t < 12; t++) {
      counts.putAll(topic("t" + t, 1, 2));
    }
    Ring ring = equalBrokers(4);
    new Cluster(ring, counts).assertBalanced(Placement.placeNew(ring, counts, Map.of()));
  }

  @Example
  void anEmptyBrokerGetsTheRemainderAndNotTheWholeTopic() {
    create(equalBrokers(3), topic("old", 300, 1));
    var added = new Cluster(equalBrokers(4), topic("new", 9, 1));
    create(added.ring(), added.counts());
    assertThat(added.replicas(existing)).containsExactly(2, 2, 2, 3);
  }

  @Example
  void existingPartitionsMayBeOnBrokersThatLeft() {
    existing.put(new PartitionId("old", 0), List.of(9, 8, 7, 0));
    existing.put(new PartitionId("old", 1), List.of());
    create(equalBrokers(2), topic("new", 1, 1));
    assertThat(existing).containsEntry(new PartitionId("new", 0), List.of(1));
  }

  @Example
  void refusesAPartitionThatExists() {
    create(equalBrokers(1), topic("t", 1, 1));
    RingTest.assertRefused(() -> create(equalBrokers(1), topic("t", 2, 1)), "t/0 as new");
  }

  private void createAny(Ring ring, String name, Random random) {
    int partitions = 1 + random.nextInt(random.nextBoolean() ? 2 : 14);
    create(ring, topic(name, partitions, 1 + random.nextInt(Math.min(3, ring.members().size()))));
  }

  /** Also checks that the topic, taken alone, is balanced. */
  private void create(Ring ring, Map<PartitionId, Integer> topic) {
    var placed = Placement.placeNew(ring, topic, existing);
    new Cluster(ring, topic).assertBalanced(placed);
    existing.putAll(placed);
  }

  private Cluster whole(Ring ring) {
    Map<PartitionId, Integer> counts = new HashMap<>();
    existing.forEach((partition, ids) -> counts.put(partition, ids.size()));
    return new Cluster(ring, counts);
  }
}
