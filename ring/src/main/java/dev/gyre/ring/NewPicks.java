package dev.gyre.ring;

import static dev.gyre.ring.FlowNetwork.NONE;

import java.util.stream.IntStream;

/**
 * The arcs from each partition to every broker that it is not yet connected to. They are tried
 * clockwise, which is how the ring decides between picks that cost the same.
 */
final class NewPicks implements PathSearch.ImplicitArcs {
  /** Meeting every broker can take a walk round the whole circle, so the rest follow by index. */
  private static final int VNODES_WALKED = 32;

  private static final int BROKERS_PROBED = 8;

  private final Problem problem;
  private final PickNetwork network;
  private final FlowNetwork flow;
  private final Racks racks;
  private final int cost;
  private final int[] everyBroker;

  // A broker or rack is marked with the number of the expansion whose node already has an arc to
  // it.
  private int expansion;
  private final int[] connectedBroker;
  private final int[] connectedRack;

  // The brokers that one search has yet to reach in one group, listed at the group's second
  // expansion in a row. The list soon runs dry, and then the others cost next to nothing.
  private final int[] open;
  private int openCount;
  private int openRound;
  private int openGroup;

  // The brokers that were under their floors when last seen.
  private final int[] underFloor;
  private int underFloorCount;

  NewPicks(Problem problem, PickNetwork network, int cost) {
    this.problem = problem;
    this.network = network;
    this.cost = cost;
    flow = network.flow;
    racks = problem.shares.racks();
    connectedBroker = new int[problem.brokers];
    connectedRack = new int[racks.count()];
    everyBroker = IntStream.range(0, problem.brokers).toArray();
    open = new int[problem.brokers];
    underFloor = IntStream.of(everyBroker).filter(b -> flow.excess(b) < 0).toArray();
    underFloorCount = underFloor.length;
  }

  @Override
  public boolean probe(int node, PathSearch search) {
    int partition = network.partitionOf(node);
    if (partition == NONE || markConnected(node) == racks.count()) {
      return false;
    }
    if (cost + flow.potential(node) > 0) {
      return true; // None of its arcs is free, since no broker or cell has a potential above 0.
    }
    int rack = network.placeOf(node);
    int group = problem.groupOf[partition];
    int[] entrances = network.entrances(group);
    if (network.hasCellUnderFloor(group)) {
      walk(node, entrances, true, search);
    }
    if (partition == network.partitionOf(search.source())) {
      return true; // Its expansion comes at once, and follows the ring.
    }
    int count = Math.min(underFloorCount, BROKERS_PROBED);
    for (int i = 0; i < count && !search.found(); i++) {
      int slot = (problem.start[partition] + i) % underFloorCount;
      int broker = underFloor[slot];
      if (flow.excess(broker) >= 0) {
        underFloor[slot] = underFloor[--underFloorCount];
        count = Math.min(count, underFloorCount);
      } else if (mayPick(broker, rack)) {
        search.reach(node, entrances[broker], cost);
      }
    }
    return true;
  }

  @Override
  public void expand(int node, PathSearch search) {
    int partition = network.partitionOf(node);
    markConnected(node);
    int rack = network.placeOf(node);
    int group = problem.groupOf[partition];
    int[] entrances = network.entrances(group);
    if (openRound != search.round() || openGroup != group) {
      walk(node, entrances, false, search);
      openRound = search.round();
      openGroup = group;
      openCount = NONE;
      return;
    }
    if (openCount == NONE) {
      System.arraycopy(everyBroker, 0, open, 0, open.length);
      openCount = open.length;
    }
    int stillOpen = 0;
    for (int i = 0; i < openCount && !search.found(); i++) {
      int broker = open[i];
      if (mayPick(broker, rack)) {
        search.reach(node, entrances[broker], cost);
      }
      if (!search.isSettled(entrances[broker])) {
        open[stillOpen++] = broker;
      }
    }
    openCount = stillOpen;
  }

  @Override
  public void use(int from, int to) {
    int arc = network.connect(network.partitionOf(from), network.placeOf(to), cost);
    flow.push(arc, 1);
    // Where a partition or a broker stood in, the new gate or cell carries the unit too.
    if (flow.source(arc) != from) {
      flow.push(network.inlet(flow.source(arc)), 1);
    }
    if (flow.target(arc) != to) {
      flow.push(flow.outlet(flow.target(arc)), 1);
    }
  }

  private void walk(int node, int[] entrances, boolean underFloorOnly, PathSearch search) {
    int start = problem.start[network.partitionOf(node)];
    int rack = network.placeOf(node);
    int[] rest = rack == NONE ? everyBroker : racks.brokersIn(rack);
    int next = start % rest.length;
    for (int step = 0; step < VNODES_WALKED + rest.length && !search.found(); step++) {
      int broker;
      if (step < VNODES_WALKED) {
        broker = problem.ring.circle().memberAt(start + step);
      } else {
        broker = rest[next];
        next = next + 1 == rest.length ? 0 : next + 1;
      }
      int entrance = entrances[broker];
      if ((!underFloorOnly || (entrance != broker && flow.excess(entrance) < 0))
          && mayPick(broker, rack)) {
        search.reach(node, entrance, cost);
      }
    }
  }

  /** Returns the number of gates that the node leads to. */
  private int markConnected(int node) {
    expansion++;
    int gates = 0;
    for (int edge = flow.lastEdge(node); edge != NONE; edge = flow.edgeAfter(node, edge)) {
      if (FlowNetwork.isArc(edge)) {
        int target = flow.target(edge);
        if (network.isGate(target)) {
          connectedRack[network.placeOf(target)] = expansion;
          gates++;
        } else {
          connectedBroker[network.placeOf(target)] = expansion;
        }
      }
    }
    return gates;
  }

  /** A gate picks within its rack, and a partition within the racks that it has no gate for. */
  private boolean mayPick(int broker, int gateRack) {
    int rack = racks.rackOf(broker);
    return connectedBroker[broker] != expansion
        && (gateRack == NONE ? connectedRack[rack] != expansion : rack == gateRack);
  }
}
