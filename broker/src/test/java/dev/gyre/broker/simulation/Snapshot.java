package dev.gyre.broker.simulation;

import dev.gyre.zookeeper.ClusterState;
import dev.gyre.zookeeper.NodeTable;
import dev.gyre.zookeeper.RegistrationNode;
import dev.gyre.zookeeper.Stored;
import java.util.HashMap;
import java.util.Map;

/** ZooKeeper's nodes by path, as one read found them. Immutable. */
final class Snapshot {
  final Map<String, Stored<?>> nodes;

  /** Shared by its readers, since building it is the dearest step of a run. */
  private ClusterState built;

  Snapshot(Map<String, Stored<?>> nodes) {
    this.nodes = nodes;
  }

  ClusterState state(long generation, long session) {
    if (built == null) {
      built = build(generation, session);
    }
    for (Stored<?> stored : nodes.values()) {
      if (stored.node() instanceof RegistrationNode own
          && own.session() == session
          && built.alive().get(own.member().id()) != own) {
        // A broker with two registrations sees its own.
        return build(generation, session);
      }
    }
    return new ClusterState(
        generation,
        session,
        built.clusterId(),
        built.ring(),
        built.settings(),
        built.rebalance(),
        built.controller(),
        built.catalog(),
        built.bindings(),
        built.alive(),
        built.topics(),
        built.partitions(),
        built.drops(),
        built.users());
  }

  /** What a read can find that began here and ended at the other: each node from either. */
  Snapshot mixedWith(Snapshot later, Dice dice) {
    var mixed = new HashMap<>(nodes);
    mixed.keySet().removeIf(path -> !later.nodes.containsKey(path) && dice.chance(0.5));
    later.nodes.forEach(
        (path, stored) -> {
          if (stored != nodes.get(path) && dice.chance(0.5)) {
            mixed.put(path, stored);
          }
        });
    return new Snapshot(mixed);
  }

  private ClusterState build(long generation, long session) {
    var table = new NodeTable();
    nodes.values().forEach(table::put);
    return table.state(generation, session);
  }
}
