package dev.gyre.ring;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.TreeMap;
import java.util.stream.IntStream;

/** A ring and its topics, with the checks that a placement on them must pass. */
record Cluster(Ring ring, Map<PartitionId, Integer> counts) {
  private static final double[] WEIGHTS = {0.25, 0.5, 1, 1, 1, 1.5, 2, 4};
  private static final double ROUNDING_ERROR = 1e-7;

  /** Has racks two times in three, and unequal weights half the time. */
  static Cluster random(Random random, int maxBrokers, int maxPartitions, boolean mixedReplicas) {
    int brokers = 1 + random.nextInt(maxBrokers);
    int racks = random.nextInt(3) == 0 ? 0 : 1 + random.nextInt(5);
    boolean weighted = random.nextBoolean();
    List<Member> members = new ArrayList<>();
    for (int i = 0; i < brokers; i++) {
      String rack = racks == 0 ? "" : "rack" + random.nextInt(racks);
      members.add(new Member(3 * i, rack, weighted ? WEIGHTS[random.nextInt(WEIGHTS.length)] : 1));
    }
    Map<PartitionId, Integer> counts = new TreeMap<>();
    int replicas = 1 + random.nextInt(Math.min(4, brokers));
    for (int topics = 1 + random.nextInt(6); topics > 0; topics--) {
      counts.putAll(
          topic(
              "t" + random.nextLong(),
              1 + random.nextInt(maxPartitions),
              mixedReplicas ? 1 + random.nextInt(Math.min(4, brokers)) : replicas));
    }
    return new Cluster(Ring.of(1, 16, members), counts);
  }

  static Ring equalBrokers(int brokers) {
    return Ring.of(
        1,
        Ring.DEFAULT_VNODES,
        IntStream.range(0, brokers).mapToObj(id -> new Member(id, "", 1)).toList());
  }

  static Map<PartitionId, Integer> topic(String name, int partitions, int replicas) {
    Map<PartitionId, Integer> counts = new TreeMap<>();
    IntStream.range(0, partitions).forEach(i -> counts.put(new PartitionId(name, i), replicas));
    return counts;
  }

  /** The cluster after a broker like one of its own has joined, or one has left. */
  Cluster afterJoinOrLeave(Random random) {
    Member some = ring.members().get(random.nextInt(ring.members().size()));
    boolean canLeave = counts.values().stream().allMatch(count -> count < ring.members().size());
    return new Cluster(
        canLeave && random.nextBoolean()
            ? ring.without(some.id())
            : ring.with(new Member(some.id() + 1, some.rack(), some.weight())),
        counts);
  }

  /** The cluster after one broker's weight has been drawn again. */
  Cluster afterNewWeight(Random random) {
    Member some = ring.members().get(random.nextInt(ring.members().size()));
    double weight = WEIGHTS[random.nextInt(WEIGHTS.length)];
    return new Cluster(ring.with(new Member(some.id(), some.rack(), weight)), counts);
  }

  Map<PartitionId, List<Integer>> place(Map<PartitionId, List<Integer>> current) {
    return Placement.place(ring, counts, current);
  }

  List<Cluster> topics() {
    Map<String, Map<PartitionId, Integer>> topics = new TreeMap<>();
    counts.forEach((p, n) -> topics.computeIfAbsent(p.topic(), t -> new TreeMap<>()).put(p, n));
    return topics.values().stream().map(topic -> new Cluster(ring, topic)).toList();
  }

  double[] replicaShares() {
    Map<Integer, Integer> partitionsByReplicas = new HashMap<>();
    counts.values().forEach(count -> partitionsByReplicas.merge(count, 1, Integer::sum));
    return new Shares(ring).total(partitionsByReplicas);
  }

  double[] leaderShares() {
    double total = ring.members().stream().mapToDouble(Member::weight).sum();
    return ring.members().stream().mapToDouble(m -> counts.size() * m.weight() / total).toArray();
  }

  /** For a cluster of one topic: the least and the most replicas of it on each broker. */
  int[][] roomInTopic() {
    int replicas = counts.values().iterator().next();
    double[] shares = replicaShares();
    double[] leaders = leaderShares();
    int[][] room = new int[shares.length][];
    for (int b = 0; b < room.length; b++) {
      int least = Math.max(floor(leaders[b]), replicas * floor(shares[b] / replicas));
      room[b] = new int[] {least, replicas * ceiling(shares[b] / replicas)};
    }
    return room;
  }

  /** The least and the most of a partition's replicas in each rack, when dealt round the racks. */
  Map<String, int[]> roomInRacks(int replicas) {
    Map<String, int[]> room = new TreeMap<>();
    Map<String, Integer> sizes = new HashMap<>();
    ring.members().forEach(m -> sizes.merge(rackOf(m.id()), 1, Integer::sum));
    int dealt = 0;
    for (int round = 1; dealt < replicas; round++) {
      for (var rack : sizes.entrySet()) {
        int size = rack.getValue();
        room.put(rack.getKey(), new int[] {Math.min(size, round - 1), Math.min(size, round)});
        dealt += size >= round ? 1 : 0;
      }
    }
    return room;
  }

  static int floor(double share) {
    return (int) Math.floor(share + ROUNDING_ERROR);
  }

  static int ceiling(double share) {
    return (int) Math.ceil(share - ROUNDING_ERROR);
  }

  int[] replicas(Map<PartitionId, List<Integer>> placed) {
    int[] held = new int[ring.members().size()];
    counts.keySet().forEach(p -> placed.get(p).forEach(id -> held[ring.indexOf(id)]++));
    return held;
  }

  int[] leaders(Map<PartitionId, List<Integer>> placed) {
    int[] led = new int[ring.members().size()];
    counts.keySet().forEach(p -> led[ring.indexOf(placed.get(p).get(0))]++);
    return led;
  }

  void assertBalanced(Map<PartitionId, List<Integer>> placed) {
    assertApart(placed);
    assertWithin(1, "replicas", replicas(placed), replicaShares());
    assertWithin(1, "leaders", leaders(placed), leaderShares());
    for (Cluster topic : topics()) {
      assertWithin(1, "a topic's leaders", topic.leaders(placed), topic.leaderShares());
    }
  }

  /** Distinct brokers, in as many racks as there can be, and evenly over too few racks. */
  void assertApart(Map<PartitionId, List<Integer>> placed) {
    assertThat(placed.keySet().equals(counts.keySet())).as("the same partitions").isTrue();
    long racks = ring.members().stream().map(m -> rackOf(m.id())).distinct().count();
    Map<Integer, Map<String, int[]>> rooms = new HashMap<>();
    placed.forEach(
        (partition, ids) -> {
          assertThat(ids).hasSize(counts.get(partition)).doesNotHaveDuplicates();
          Map<String, Integer> used = new HashMap<>();
          ids.forEach(id -> used.merge(rackOf(id), 1, Integer::sum));
          assertThat(used).hasSize((int) Math.min(racks, ids.size()));
          Map<String, int[]> room = rooms.computeIfAbsent(ids.size(), this::roomInRacks);
          used.forEach((rack, n) -> assertThat(n).isBetween(room.get(rack)[0], room.get(rack)[1]));
        });
  }

  String rackOf(int id) {
    String rack = ring.member(id).orElseThrow().rack();
    return rack.isEmpty() ? "broker " + id : rack;
  }

  /** Less than 1 away is the share rounded down or up. */
  static void assertWithin(int distance, String what, int[] actual, double[] shares) {
    for (int broker = 0; broker < actual.length; broker++) {
      assertThat(Math.abs(actual[broker] - shares[broker]))
          .as("%s of member %s: %s for a share of %s", what, broker, actual[broker], shares[broker])
          .isLessThan(distance - ROUNDING_ERROR);
    }
  }
}
