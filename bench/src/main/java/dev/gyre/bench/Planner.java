package dev.gyre.bench;

import static java.util.Objects.requireNonNull;

import dev.gyre.ring.Member;
import dev.gyre.ring.PartitionId;
import dev.gyre.ring.Placement;
import dev.gyre.ring.Ring;
import dev.gyre.ring.Share;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/**
 * The process that plans one change of a large ring several times, and prints the nanoseconds of
 * each. It reads the placement before the change from a file, so that its first plan is a cold one.
 */
public final class Planner {
  private static final int BROKERS = 200;
  private static final int RACKS = 5;
  private static final List<Double> WEIGHTS = List.of(1.0, 1.0, 2.0);

  /** The partitions of each topic, in turn. */
  private static final List<Integer> TOPIC_SIZES = List.of(12, 12, 12, 64, 100, 800);

  private static final int PLANS = 4;

  enum Change {
    /** Places the partitions, and writes the file. */
    NONE(BROKERS),
    JOIN(BROKERS + 1),
    LEAVE(BROKERS - 1),
    DOUBLING(2 * BROKERS);

    final int brokers;

    Change(int brokers) {
      this.brokers = brokers;
    }
  }

  private Planner() {}

  /** The last arguments are the change, the counts of partitions and replicas, and the file. */
  public static void main(String[] line) throws IOException {
    String[] args = Arrays.copyOfRange(line, line.length - 4, line.length);
    Change change = Change.valueOf(args[0]);
    int replicas = Integer.parseInt(args[2]);
    Map<PartitionId, Integer> counts = partitions(Integer.parseInt(args[1]), replicas);
    Path file = Path.of(args[3]);
    if (change == Change.NONE) {
      write(file, counts, Placement.place(ring(change), counts, Map.of()));
      return;
    }
    Map<PartitionId, List<Integer>> current = read(file, counts);
    for (int plan = 0; plan < PLANS; plan++) {
      long start = System.nanoTime();
      Ring ring = ring(change);
      Map<PartitionId, List<Integer>> placed = Placement.place(ring, counts, current);
      System.out.println(System.nanoTime() - start);
      checkShares(Placement.shares(ring, Map.of(replicas, counts.size())), placed);
    }
  }

  private static Ring ring(Change change) {
    return Ring.of(
        0,
        Ring.DEFAULT_VNODES,
        IntStream.range(0, change.brokers)
            .mapToObj(id -> new Member(id, "rack-" + id % RACKS, WEIGHTS.get(id % WEIGHTS.size())))
            .toList());
  }

  private static Map<PartitionId, Integer> partitions(int total, int replicas) {
    Map<PartitionId, Integer> counts = new LinkedHashMap<>();
    for (int topic = 0; counts.size() < total; topic++) {
      String name = "topic-" + topic;
      int size = Math.min(TOPIC_SIZES.get(topic % TOPIC_SIZES.size()), total - counts.size());
      IntStream.range(0, size).forEach(index -> counts.put(new PartitionId(name, index), replicas));
    }
    return counts;
  }

  private static void checkShares(List<Share> shares, Map<PartitionId, List<Integer>> placed) {
    Map<Integer, Integer> held = new HashMap<>();
    placed.values().forEach(brokers -> brokers.forEach(id -> held.merge(id, 1, Integer::sum)));
    for (Share share : shares) {
      int count = held.getOrDefault(share.broker(), 0);
      if (Math.abs(count - share.replicas()) >= 1) {
        throw new IllegalStateException(
            "The plan gives %d replicas to %s.".formatted(count, share));
      }
    }
  }

  /** One line of brokers for each partition, in the order of {@code counts}. */
  private static void write(
      Path file, Map<PartitionId, Integer> counts, Map<PartitionId, List<Integer>> placed)
      throws IOException {
    Files.write(
        file,
        counts.keySet().stream()
            .map(
                id ->
                    requireNonNull(placed.get(id)).stream()
                        .map(String::valueOf)
                        .collect(Collectors.joining(" ")))
            .toList());
  }

  private static Map<PartitionId, List<Integer>> read(Path file, Map<PartitionId, Integer> counts)
      throws IOException {
    Map<PartitionId, List<Integer>> placed = new HashMap<>();
    var lines = Files.readAllLines(file).iterator();
    for (PartitionId id : counts.keySet()) {
      placed.put(id, Arrays.stream(lines.next().split(" ")).map(Integer::valueOf).toList());
    }
    return placed;
  }
}
