package dev.gyre.ring;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.TreeMap;
import java.util.stream.IntStream;

/** A cluster whose partitions have traffic. */
record Workload(Cluster cluster, Map<PartitionId, Load> loads) {
  static final long GB = 1L << 30;
  private static final int KEYS = 100_000;

  /** Rates over two orders of magnitude, and sizes that have nothing to do with them. */
  static Workload skewed(Cluster cluster, Random random) {
    Map<PartitionId, Load> loads = new TreeMap<>();
    for (PartitionId partition : cluster.counts().keySet()) {
      long rate = (long) (10_000 * Math.pow(100, random.nextDouble()));
      loads.put(partition, new Load(rate, (1 + random.nextInt(100)) * GB));
    }
    return new Workload(cluster, loads);
  }

  /** One topic of equal logs. */
  static Workload of(Ring ring, int replicas, long... rates) {
    Map<PartitionId, Load> loads = new TreeMap<>();
    for (int i = 0; i < rates.length; i++) {
      loads.put(new PartitionId("t", i), new Load(rates[i], GB));
    }
    return new Workload(new Cluster(ring, Cluster.topic("t", rates.length, replicas)), loads);
  }

  /** Zipf's keys in a random order, whose hottest range is cut at its median again and again. */
  static Workload zipf(Random random, int ranges, int brokers) {
    long[] keys = IntStream.rangeClosed(1, KEYS).mapToLong(rank -> 10_000_000 / rank).toArray();
    long[] below = new long[KEYS + 1];
    for (int i = 0; i < KEYS; i++) {
      int pick = i + random.nextInt(KEYS - i);
      below[i + 1] = below[i] + keys[pick];
      keys[pick] = keys[i];
    }
    record Range(int from, int to, long rate) {}
    var all = new ArrayList<>(List.of(new Range(0, KEYS, below[KEYS])));
    while (all.size() < ranges) {
      Range hot =
          all.stream().filter(r -> r.to - r.from > 1).max(Comparator.comparing(Range::rate)).get();
      long half = below[hot.from] + hot.rate / 2;
      int cut = hot.from + 1;
      while (cut + 1 < hot.to && Math.abs(below[cut + 1] - half) < Math.abs(below[cut] - half)) {
        cut++;
      }
      all.remove(hot);
      all.add(new Range(hot.from, cut, below[cut] - below[hot.from]));
      all.add(new Range(cut, hot.to, below[hot.to] - below[cut]));
    }
    return of(Cluster.equalBrokers(brokers), 3, all.stream().mapToLong(Range::rate).toArray());
  }

  /** As measured again: each rate is off by up to this fraction. */
  Workload withNoise(Random random, double noise) {
    Map<PartitionId, Load> next = new TreeMap<>();
    loads.forEach(
        (partition, load) -> {
          double factor = 1 + noise * (2 * random.nextDouble() - 1);
          next.put(partition, new Load((long) (load.bytesPerSecond() * factor), load.logBytes()));
        });
    return new Workload(cluster, next);
  }

  List<Reading> readings(Map<PartitionId, List<Integer>> placed, Workload later) {
    return loads.keySet().stream()
        .map(
            p ->
                new Reading(
                    placed.get(p).get(0),
                    loads.get(p).bytesPerSecond(),
                    later.loads.get(p).bytesPerSecond()))
        .toList();
  }

  Map<PartitionId, List<Integer>> byCount() {
    return cluster.place(Map.of());
  }

  Map<PartitionId, List<Integer>> byLoad(Map<PartitionId, List<Integer>> current) {
    return LoadPlacement.place(cluster.ring(), cluster.counts(), current, loads, Map.of());
  }

  double share(Member member) {
    return loads.values().stream().mapToDouble(Load::bytesPerSecond).sum()
        * member.weight()
        / cluster.ring().members().stream().mapToDouble(Member::weight).sum();
  }

  /** The busiest broker's traffic over its share. */
  double peak(Map<PartitionId, List<Integer>> placed) {
    Map<Integer, Long> led = new HashMap<>();
    loads.forEach((p, load) -> led.merge(placed.get(p).get(0), load.bytesPerSecond(), Long::sum));
    return cluster.ring().members().stream()
        .mapToDouble(member -> led.getOrDefault(member.id(), 0L) / share(member))
        .max()
        .orElseThrow();
  }

  long copied(Map<PartitionId, List<Integer>> before, Map<PartitionId, List<Integer>> after) {
    return loads.keySet().stream()
        .mapToLong(
            p ->
                loads.get(p).logBytes()
                    * after.get(p).stream().filter(id -> !before.get(p).contains(id)).count())
        .sum();
  }
}
