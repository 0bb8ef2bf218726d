package dev.gyre.broker.recovery;

import dev.gyre.broker.store.Inventory;
import dev.gyre.protocol.ErrorCode;
import dev.gyre.protocol.GyreException;
import dev.gyre.protocol.message.PartitionRef;
import dev.gyre.zookeeper.FormatVersion;
import dev.gyre.zookeeper.IdentityNode;
import dev.gyre.zookeeper.KeptNode;
import dev.gyre.zookeeper.Node;
import dev.gyre.zookeeper.RingNode;
import dev.gyre.zookeeper.SettingsNode;
import dev.gyre.zookeeper.Snapshot;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.UUID;
import java.util.function.BinaryOperator;
import java.util.function.Function;
import java.util.function.ToLongFunction;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** The reports and what is left in ZooKeeper, found to be of one cluster, and ranked. */
final class Evidence {
  final UUID cluster;
  final Snapshot zookeeper;
  final SortedMap<Integer, Report> reports = new TreeMap<>();

  /** The latest of the snapshots. All that operators have declared is taken from it. */
  final Snapshot latest;

  /**
   * Those with changes that never reached the latest, because both went on from one backup. The
   * others are only older.
   */
  final List<Snapshot> diverged;

  private final Map<PartitionRef, SortedMap<Integer, Inventory.Copy>> copies = new HashMap<>();

  Evidence(Snapshot zookeeper, List<Report> given) {
    this.zookeeper = zookeeper;
    cluster = given.get(0).inventory().identity().clusterId();
    given.forEach(this::add);
    UUID found = zookeeper.only(IdentityNode.class).map(IdentityNode::cluster).orElse(cluster);
    if (!found.equals(cluster)) {
      throw refuse(
          "ZooKeeper holds cluster %s, and the directories are of %s. Name an empty ZooKeeper, or another chroot"
              .formatted(found, cluster));
    }
    if (!reports.keySet().containsAll(zookeeper.rebuildingFrom())) {
      throw refuse(
          "A rebuild from brokers %s was cut short. Name all of those again"
              .formatted(zookeeper.rebuildingFrom()));
    }
    latest = chooseLatest();
    int version =
        IntStream.concat(
                snapshots().mapToInt(Report::formatVersionOf),
                given.stream().mapToInt(report -> report.inventory().identity().format()))
            .max()
            .orElseThrow();
    if (version > FormatVersion.newest()) {
      throw refuse(
          "The cluster has format-version %d, and this Gyre supports up to %d. Run a newer Gyre"
              .formatted(version, FormatVersion.newest()));
    }
    // Half rebuilt, ZooKeeper has marks of no history, and nothing that the directories lack.
    diverged =
        Stream.concat(
                given.stream().map(Report::snapshot),
                Stream.of(zookeeper).filter(own -> own.rebuildingFrom().isEmpty()))
            .filter(other -> !latest.includes(other) && !latest.declared().equals(other.declared()))
            .toList();
  }

  /** The directories' first, so that they win a tie. */
  Stream<Snapshot> snapshots() {
    return Stream.concat(reports.values().stream().map(Report::snapshot), Stream.of(zookeeper));
  }

  /** The nodes of a kind in all snapshots, and of each the one that ranks highest. */
  <K, T extends Node> Map<K, T> highest(Class<T> kind, Function<T, K> key, ToLongFunction<T> rank) {
    return snapshots()
        .flatMap(snapshot -> snapshot.all(kind))
        .collect(
            Collectors.toMap(
                key, node -> node, BinaryOperator.maxBy(Comparator.comparingLong(rank))));
  }

  /** By broker. */
  SortedMap<Integer, Inventory.Copy> copiesOf(PartitionRef partition) {
    return copies.getOrDefault(partition, Collections.emptySortedMap());
  }

  Stream<Inventory.Copy> copies() {
    return copies.values().stream().flatMap(byBroker -> byBroker.values().stream());
  }

  static GyreException refuse(String reason) {
    return new GyreException(ErrorCode.CLUSTER_MISMATCH, reason + ". Nothing was changed.");
  }

  private void add(Report report) {
    UUID other = report.inventory().identity().clusterId();
    if (!other.equals(cluster)) {
      throw refuse("The directories are of two clusters, %s and %s".formatted(cluster, other));
    }
    if (reports.put(report.broker(), report) != null) {
      throw refuse(
          "Broker %d is named twice. Name only the directory that it will start on"
              .formatted(report.broker()));
    }
    for (Inventory.Copy copy : report.inventory().copies()) {
      copies
          .computeIfAbsent(copy.name().partition(), any -> new TreeMap<>())
          .put(report.broker(), copy);
    }
  }

  private Snapshot chooseLatest() {
    // Of two with one stamp, a broker has had the time to read all of the one that it has marked.
    Comparator<Snapshot> byAge =
        Comparator.comparing(Snapshot::stamp)
            .thenComparing(snapshot -> !snapshot.equals(zookeeper))
            .thenComparingLong(
                snapshot ->
                    snapshot
                        .all(KeptNode.class)
                        .filter(kept -> kept.stamp().equals(snapshot.stamp()))
                        .count());
    return snapshots()
        .filter(
            snapshot ->
                snapshot.only(RingNode.class).isPresent()
                    && snapshot.only(SettingsNode.class).isPresent())
        .max(byAge)
        .orElseThrow(
            () ->
                refuse(
                    "Neither ZooKeeper nor any of the directories has a copy of the cluster's state"));
  }
}
