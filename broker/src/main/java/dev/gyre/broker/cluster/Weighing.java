package dev.gyre.broker.cluster;

import static java.util.Objects.requireNonNull;

import dev.gyre.broker.controller.Footing;
import dev.gyre.broker.controller.Footing.Kind;
import dev.gyre.broker.controller.Standing;
import dev.gyre.protocol.ErrorCode;
import dev.gyre.protocol.GyreException;
import dev.gyre.protocol.message.LoadInfo;
import dev.gyre.protocol.message.PartitionRef;
import dev.gyre.protocol.message.PartitionTraffic;
import dev.gyre.protocol.message.RingChange;
import dev.gyre.ring.Load;
import dev.gyre.ring.LoadPlacement;
import dev.gyre.ring.Member;
import dev.gyre.ring.Reading;
import dev.gyre.zookeeper.PartitionNode;
import dev.gyre.zookeeper.Pins;
import dev.gyre.zookeeper.RingNode;
import dev.gyre.zookeeper.Stored;
import dev.gyre.zookeeper.TopicNode;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Turns a measurement into pins, and says what a plan does to the traffic. */
final class Weighing {
  /** The rest is left to counts, so that a trickle does not pin a partition. */
  private static final double PINNED_PART = 0.99;

  /** Less than this in the whole cluster, in bytes a second, is nothing to go by. */
  private static final long LEAST_TRAFFIC = 1024;

  /** A leader that has measured for less is trusted less than the partition's pin. */
  private static final Duration TRUSTED_AFTER = Duration.ofSeconds(5);

  private final Standing standing;
  private final Pins stored;
  private final Footing footing;

  /** All but the sealed partitions, hottest first. */
  private final List<Weighed> partitions = new ArrayList<>();

  private final long total;

  private record Weighed(PartitionNode node, Load load) {
    long rate() {
      return load.bytesPerSecond();
    }

    int leader() {
      return node.assignment().goal().get(0);
    }

    Pins.Pin pinnedAt(long rate) {
      return new Pins.Pin(node.topic(), node.index(), new Load(rate, load.logBytes()));
    }
  }

  /** Throws {@link GyreException} if a leader is silent. */
  Weighing(Standing standing, Measurement measured) {
    this.standing = standing;
    stored = standing.state().rebalance().node().pins();
    footing = new Footing(standing.state(), stored);
    List<PartitionNode> open =
        standing
            .state()
            .partitionsAt(TopicNode.Stage.IN_USE)
            .map(Stored::node)
            .filter(node -> footing.of(node) != Kind.SEALED)
            .toList();
    Function<PartitionNode, @Nullable PartitionTraffic> wordOn =
        node -> measured.partitions().get(new PartitionRef(node.topic(), node.index()));
    double growth = growth(open, wordOn);
    for (PartitionNode node : open) {
      if (measured.silent().contains(standing.servingLeader(node))) {
        throw new GyreException(
            ErrorCode.UNAVAILABLE,
            "Broker %d leads %s/%d, and does not tell its traffic. Nothing was changed. Try again when `gyre health` passes."
                .formatted(node.leader(), standing.topicOf(node).name(), node.index()));
      }
      partitions.add(new Weighed(node, loadOf(node, wordOn.apply(node), growth)));
    }
    partitions.sort(Comparator.comparingLong(Weighed::rate).reversed());
    total = partitions.stream().mapToLong(Weighed::rate).sum();
  }

  /** The pins that an order leaves stored. */
  static Pins pinsAfter(Standing standing, RingChange change, Measurement measured) {
    return switch (change.basis()) {
      case AS_BEFORE -> standing.state().rebalance().node().pins();
      case LOAD -> new Weighing(standing, measured).pins();
      case COUNT -> Pins.NONE;
    };
  }

  /** Rates that differ by noise alone stay as they are stored, and so does the plan. */
  private Pins pins() {
    if (total < LEAST_TRAFFIC) {
      return stored;
    }
    if (Reading.isNoise(
        partitions.stream().map(p -> new Reading(p.leader(), storedRate(p), p.rate())).toList())) {
      List<Pins.Pin> same =
          partitions.stream()
              .filter(partition -> footing.of(partition.node) == Kind.PINNED)
              .map(partition -> partition.pinnedAt(footing.load(partition.node).bytesPerSecond()))
              .toList();
      if (!same.isEmpty() && same.size() <= Pins.MAX) {
        return new Pins(same, stored.meanRate(), stored.surplus());
      }
    }
    var pins = new ArrayList<Pins.Pin>();
    long covered = 0;
    while (pins.size() < Pins.MAX && covered < PINNED_PART * total) {
      Weighed next = partitions.get(pins.size());
      pins.add(next.pinnedAt(next.rate()));
      covered += next.rate();
    }
    List<Weighed> rest = partitions.subList(pins.size(), partitions.size());
    double mean = (double) (total - covered) / Math.max(1, rest.size());
    return new Pins(
        pins,
        mean,
        rest.stream()
            .collect(
                Collectors.groupingBy(
                    Weighed::leader,
                    Collectors.collectingAndThen(
                        Collectors.summingDouble(other -> other.rate() - mean), Math::round))));
  }

  /** The traffic now, and once every partition has reached its goal on this ring. */
  LoadInfo report(RingNode ring, Function<PartitionNode, List<Integer>> goals) {
    if (total < LEAST_TRAFFIC) {
      return LoadInfo.NONE;
    }
    Map<Integer, Long> before = new HashMap<>();
    Map<Integer, Long> after = new HashMap<>();
    for (Weighed partition : partitions) {
      before.merge(partition.node.leader(), partition.rate(), Long::sum);
      after.merge(goals.apply(partition.node).get(0), partition.rate(), Long::sum);
    }
    double weights = ring.active().stream().mapToDouble(Member::weight).sum();
    Map<Integer, Long> shares = new TreeMap<>();
    before.keySet().stream()
        .filter(broker -> broker != PartitionNode.NO_LEADER)
        .forEach(broker -> shares.put(broker, 0L));
    ring.active().forEach(m -> shares.put(m.id(), Math.round(total * m.weight() / weights)));
    long largest = shares.values().stream().reduce(0L, Math::max);
    return new LoadInfo(
        shares.keySet().stream()
            .map(
                id ->
                    new LoadInfo.BrokerLoad(
                        id,
                        before.getOrDefault(id, 0L),
                        after.getOrDefault(id, 0L),
                        requireNonNull(shares.get(id))))
            .toList(),
        partitions.stream()
            .takeWhile(partition -> partition.rate() > LoadPlacement.TOLERANCE * largest)
            .map(
                hot ->
                    new LoadInfo.HotPartition(
                        standing.topicOf(hot.node).name(), hot.node.index(), hot.rate()))
            .toList());
  }

  private double storedRate(Weighed partition) {
    return footing.of(partition.node) == Kind.PINNED
        ? footing.load(partition.node).bytesPerSecond()
        : stored.meanRate();
  }

  private Load loadOf(PartitionNode node, @Nullable PartitionTraffic word, double growth) {
    if (!isTrusted(word) && footing.of(node) == Kind.PINNED) {
      Load pin = footing.load(node);
      return new Load(
          Math.round(growth * pin.bytesPerSecond()),
          word == null ? pin.logBytes() : word.logBytes());
    }
    return word == null ? new Load(0, 0) : new Load(word.bytesPerSecond(), word.logBytes());
  }

  /** The traffic of the pinned partitions over what is stored, as far as it is known. */
  private double growth(
      List<PartitionNode> open, Function<PartitionNode, @Nullable PartitionTraffic> wordOn) {
    double then = 0;
    double now = 0;
    for (PartitionNode node : open) {
      PartitionTraffic word = wordOn.apply(node);
      if (word != null && isTrusted(word) && footing.of(node) == Kind.PINNED) {
        then += footing.load(node).bytesPerSecond();
        now += word.bytesPerSecond();
      }
    }
    return then == 0 ? 1 : now / then;
  }

  private static boolean isTrusted(@Nullable PartitionTraffic word) {
    return word != null && word.measuredMillis() >= TRUSTED_AFTER.toMillis();
  }
}
