package dev.gyre.ring;

import static dev.gyre.ring.FlowNetwork.NONE;

import java.util.Arrays;
import java.util.function.IntUnaryOperator;

/**
 * The choice of brokers for partitions, drawn as a flow. A unit of flow is a pick: one replica, or
 * one leadership.
 *
 * <pre>
 * partition ──► gate ─────────────► cell ──────────► broker ─────────► sink
 *          rack's spread   0 or 1        group's bounds     total bounds
 * </pre>
 *
 * A gate is a (partition, rack) and a cell is a (group, broker). Each is made when it first gets a
 * pick or has a floor. Until then it constrains nothing, and its partition or broker stands in for
 * it, so the network's size follows the replicas and not partitions × brokers.
 */
final class PickNetwork {
  private static final Bounds ZERO_OR_ONE = new Bounds(0, 1);

  /** A group gets its own table of cells if that takes at most this many slots for each pick. */
  private static final int SPARSEST_TABLE = 8;

  final FlowNetwork flow;

  private final Problem problem;
  private final Quota quota;
  private final Racks racks;
  private final Shares.Rule[] rules;

  // Nodes are numbered: brokers, the sink, partitions, then gates and cells as they are made.
  private final int firstPartition;

  /** By node: the partition of a partition or a gate, else NONE. */
  private final IntList partitionOf;

  /** By node: the broker of a broker or a cell, the rack of a gate, else NONE. */
  private final IntList placeOf;

  /** By node: the next cell of the same group, or the next gate of the same partition. */
  private final IntList sibling;

  private final int[] firstCell;
  private final int[] firstGate;

  /** By group: where the look for a cell under its floor goes on. */
  private final int[] uncheckedCell;

  // The answers of entrances(). A small group has no table of its own, and loads the shared one.
  private final int[][] entrancesOf;
  private final int[] entrance;

  private int loadedGroup = NONE;

  PickNetwork(Problem problem, Quota quota) {
    this.problem = problem;
    this.quota = quota;
    racks = problem.shares.racks();
    rules = problem.groups.stream().map(quota.rule).toArray(Shares.Rule[]::new);
    int nodes = expectedNodes();
    flow = new FlowNetwork(nodes, nodes + problem.replicas());
    partitionOf = new IntList(nodes);
    placeOf = new IntList(nodes);
    sibling = new IntList(nodes);
    firstCell = new int[rules.length];
    firstGate = new int[problem.size()];
    Arrays.fill(firstCell, NONE);
    Arrays.fill(firstGate, NONE);
    entrance = new int[problem.brokers];
    Arrays.setAll(entrance, broker -> addNode(0, NONE, broker, NONE));
    entrancesOf = new int[rules.length][];
    Arrays.setAll(
        entrancesOf,
        group ->
            problem.groups.get(group).size() * rules[group].picks * SPARSEST_TABLE < entrance.length
                ? entrance
                : entrance.clone());
    int picks = Arrays.stream(problem.groupOf).map(group -> rules[group].picks).sum();
    int sink = addNode(-picks, NONE, NONE, NONE);
    firstPartition = sink + 1;
    for (int broker = 0; broker < problem.brokers; broker++) {
      flow.addOutlet(broker, sink, quota.total[broker], quota.cost[broker]);
    }
    for (int p = 0; p < problem.size(); p++) {
      addNode(rule(p).picks, p, NONE, NONE);
    }
    addCellFloors();
    uncheckedCell = firstCell.clone();
  }

  /** Growing by copies would leave the collector as much garbage as the network is large. */
  private int expectedNodes() {
    int nodes = problem.brokers + 1 + problem.size();
    for (int g = 0; g < rules.length; g++) {
      Group group = problem.groups.get(g);
      boolean gated = rules[g].picks > 1 && racks.count() < problem.brokers;
      int replicas = group.size() * group.replicas();
      nodes += (gated ? replicas : 0) + Math.min(replicas, problem.brokers);
    }
    return nodes + nodes / 8;
  }

  private void addCellFloors() {
    for (int group = 0; group < rules.length; group++) {
      if (Bounds.around(problem.groups.get(group).size() * rules[group].largestShare).floor() > 0) {
        for (int broker = 0; broker < problem.brokers; broker++) {
          if (bounds(group, broker).floor() > 0) {
            cell(group, broker);
          }
        }
      }
    }
  }

  /**
   * Gives the partition its first brokers to choose from, each at a cost. Those with a reward start
   * out picked, unless there are too many: that would make the partition a deficit, which searches
   * take long to find.
   *
   * @param favourite a broker that starts out picked if no other is cheaper, or NONE
   */
  void offer(int partition, int[] brokers, int favourite, IntUnaryOperator costOf) {
    int picks = rule(partition).picks;
    int bar = 0;
    if (brokers.length > picks) {
      int[] costs = new int[brokers.length];
      Arrays.setAll(costs, i -> costOf.applyAsInt(brokers[i]));
      Arrays.sort(costs);
      bar = Math.min(0, costs[picks]);
    }
    flow.addPotential(firstPartition + partition, -bar);
    if (picks > racks.count()) {
      int nearest = racks.rackOf(problem.ring.circle().memberAt(problem.start[partition]));
      for (int i = 0; i < racks.count(); i++) {
        gate(partition, (nearest + i) % racks.count());
      }
    }
    for (int broker : brokers) {
      int arc = connect(partition, broker, costOf.applyAsInt(broker));
      if (broker == favourite) {
        flow.prefill(arc, 1);
      }
    }
  }

  /** Lets the partition pick the broker. */
  int connect(int partition, int broker, int cost) {
    int gate = gate(partition, racks.rackOf(broker));
    return flow.addArc(gate, cell(problem.groupOf[partition], broker), ZERO_OR_ONE, cost);
  }

  /** Carries the picks made so far as far as the bounds allow. What is left over has to move. */
  void prefill() {
    for (int node = flow.nodes() - 1; node >= 0; node--) {
      if (flow.outlet(node) != NONE) {
        flow.prefill(flow.outlet(node), flow.excess(node));
      } else if (isGate(node)) {
        flow.prefill(inlet(node), -flow.excess(node));
      }
    }
  }

  /** The arc from a gate's partition to the gate. */
  int inlet(int gate) {
    int edge = flow.lastEdge(gate);
    while (FlowNetwork.isArc(edge)) {
      edge = flow.nextEdge(edge);
    }
    return edge ^ 1;
  }

  /** The brokers that the partition has picked. */
  int[] picks(int partition) {
    int[] picks = new int[rule(partition).picks];
    int count = collect(firstPartition + partition, picks, 0);
    if (count != picks.length) {
      throw new IllegalStateException(problem.partitions.get(partition) + " is not fully placed");
    }
    return picks;
  }

  private int collect(int node, int[] picks, int found) {
    int count = found;
    for (int edge = flow.lastEdge(node); edge != NONE; edge = flow.edgeAfter(node, edge)) {
      if (FlowNetwork.isArc(edge) && flow.flow(edge) > 0) {
        int target = flow.target(edge);
        if (isGate(target)) {
          count = collect(target, picks, count);
        } else {
          picks[count++] = placeOf(target);
        }
      }
    }
    return count;
  }

  /** For each broker, the node where a pick by this group arrives. Valid until the next call. */
  int[] entrances(int group) {
    if (entrancesOf[group] == entrance && group != loadedGroup) {
      if (loadedGroup != NONE) {
        for (int cell = firstCell[loadedGroup]; cell != NONE; cell = sibling.get(cell)) {
          entrance[placeOf(cell)] = placeOf(cell);
        }
      }
      for (int cell = firstCell[group]; cell != NONE; cell = sibling.get(cell)) {
        entrance[placeOf(cell)] = cell;
      }
      loadedGroup = group;
    }
    return entrancesOf[group];
  }

  /** A cell that reaches its floor stays there, so none is checked again. */
  boolean hasCellUnderFloor(int group) {
    while (uncheckedCell[group] != NONE && flow.excess(uncheckedCell[group]) >= 0) {
      uncheckedCell[group] = sibling.get(uncheckedCell[group]);
    }
    return uncheckedCell[group] != NONE;
  }

  int partitionOf(int node) {
    return partitionOf.get(node);
  }

  int placeOf(int node) {
    return placeOf.get(node);
  }

  boolean isGate(int node) {
    return node >= firstPartition + firstGate.length && partitionOf(node) != NONE;
  }

  private int cell(int group, int broker) {
    int[] entrances = entrances(group);
    if (entrances[broker] == broker) {
      int cell = addNode(0, NONE, broker, firstCell[group]);
      flow.addPotential(cell, flow.potential(broker));
      flow.addOutlet(cell, broker, bounds(group, broker), 0);
      firstCell[group] = cell;
      entrances[broker] = cell;
    }
    return entrances[broker];
  }

  /** The gate, or the partition's own node where the rack cannot limit it. */
  private int gate(int partition, int rack) {
    int node = firstPartition + partition;
    Shares.Rule rule = rule(partition);
    Bounds spread = rule.spread[rack];
    if (spread.floor() == 0
        && spread.ceiling() >= Math.min(rule.picks, racks.brokersIn(rack).length)) {
      return node;
    }
    for (int gate = firstGate[partition]; gate != NONE; gate = sibling.get(gate)) {
      if (placeOf(gate) == rack) {
        return gate;
      }
    }
    int gate = addNode(0, partition, rack, firstGate[partition]);
    flow.addPotential(gate, flow.potential(node));
    flow.addArc(node, gate, spread, 0);
    firstGate[partition] = gate;
    return gate;
  }

  private int addNode(int supply, int partition, int place, int next) {
    partitionOf.add(partition);
    placeOf.add(place);
    sibling.add(next);
    return flow.addNode(supply);
  }

  private Shares.Rule rule(int partition) {
    return rules[problem.groupOf[partition]];
  }

  private Bounds bounds(int group, int broker) {
    return quota.perGroup.of(problem.groups.get(group), rules[group], broker);
  }
}
